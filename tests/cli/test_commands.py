import json
from dataclasses import fields

import onnx
import pytest
from command_line import TINY_MACS, npusweep, write_tiny_model
from in_process import npusweep_in_process

from npusweep.compiler.timing.layer import Layer
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.sweep.runs.schema import RESULT_COLUMNS


@pytest.fixture
def folder(tmp_path):
    write_tiny_model(tmp_path / "tiny.onnx")
    return tmp_path


def test_inspect_json_is_the_csv_rows(folder):
    done = npusweep(
        "inspect", "tiny.onnx", "--device", "eyeriss", "--input", "x=2,3,8,8", "--json", cwd=folder
    )
    assert (done.returncode, done.stderr) == (0, "")
    result = json.loads(done.stdout)
    layers = result.pop("layers")
    assert list(result.pop("advice")[0]) == [
        "action",
        "saving_ms",
        "scope",
        "entry",
        "caveat",
        "mends",
        "after_ms",
    ]
    assert list(result.pop("attempts")[0]) == ["action", "outcome", "scope"]
    assert list(result.pop("plan")) == ["groups", "partitions", "cascades", "peak_layer", "peak_buffers"]
    assert list(result) == list(RESULT_COLUMNS)
    assert list(layers[0]) == ["model", "device", "variant", *(field.name for field in fields(Layer))]
    assert (result["macs"], result["verified"]) == (2 * TINY_MACS, "equal")
    assert sum(layer["latency_ms"] for layer in layers) == pytest.approx(result["latency_ms"])


def test_inspect_lists_fallbacks_and_assumptions(folder):
    text = npusweep_in_process("inspect", "tiny.onnx", "--device", "ethos-u55-128", cwd=folder).stdout
    assert "Atan" in text.rpartition("Host fallbacks")[2].partition("\n\n")[0]
    assert "batch" in text.partition("Notes and assumptions")[2]


@pytest.mark.slow
def test_a_name_that_the_terminal_cannot_encode_is_escaped(folder):
    write_tiny_model(folder / "模型.onnx")
    done = npusweep("inspect", "模型.onnx", "--device", "eyeriss", cwd=folder, PYTHONIOENCODING="latin-1")
    assert (done.returncode, done.stdout.splitlines()[0]) == (0, r"\u6a21\u578b on eyeriss")


def test_a_bad_model_exits_1_with_a_failed_row(folder):
    (folder / "[red]junk.onnx").write_text("not a model")
    done = npusweep("inspect", "[red]junk.onnx", "--device", "eyeriss", "--json", cwd=folder)
    result = json.loads(done.stdout)
    assert (done.returncode, result["status"], result["latency_ms"]) == (1, "failed", None)
    assert done.stderr == f"error: {result['error']}\n"
    assert "[red]junk.onnx" in done.stderr


def test_freeze_writes_a_smaller_model_that_stays_dynamic(folder):
    done = npusweep_in_process(
        "freeze", "tiny.onnx", "-o", "new/frozen.onnx", "--level", "-1", "--json", cwd=folder
    )
    result = json.loads(done.stdout)
    assert (result["nodes_before"], result["nodes_after"], result["verified"]) == (3, 2, "equal")
    assert sum(row["nodes_removed"] for row in result["passes"]) == 1
    graph = onnx.load(folder / "new/frozen.onnx").graph
    assert [node.op_type for node in graph.node] == ["Conv", "Atan"]
    assert graph.input[0].type.tensor_type.shape.dim[0].dim_param == "N"


def test_devices_lists_the_catalogue_and_prints_a_file_to_start_from(tmp_path):
    assert set(catalogue_names()) <= set(npusweep_in_process("devices", cwd=tmp_path).stdout.split())
    (tmp_path / "mine.yaml").write_text(
        npusweep_in_process("devices", "eyeriss", cwd=tmp_path).stdout, encoding="utf-8"
    )
    assert load_device(tmp_path / "mine.yaml") == load_device("eyeriss")


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["devices", "inspect tiny.onnx --device eyeriss", "freeze tiny.onnx -o frozen.onnx"]
)
def test_single_model_commands_import_neither_prefect_nor_pandas(folder, command):
    done = npusweep(*command.split(), cwd=folder, PYTHONPROFILEIMPORTTIME=1)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == 0
    assert imported & {"typer", "prefect", "pandas"} == {"typer"}


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("run --device eyeris", "'eyeriss'"),
        ("run absent.yaml", "absent.yaml"),
        ("run sweep.yaml tiny.onnx", "either one sweep file or models"),
        ("run --time-limit 0", "above 0"),
        ("run --out tiny.onnx", "output folder"),
        ("run --device eyeriss --device twin.yaml", "both named 'eyeriss'"),
        ("inspect tiny.onnx", "--device"),
        ("inspect tiny.onnx --device eyeriss --input x", "NAME=SHAPE"),
        ("freeze tiny.onnx -o tiny.onnx", "is the model itself"),
        ("freeze tiny.onnx -o out.tflite", "is ONNX, not TFLite"),
        ("freeze tiny.onnx -o out.onnx --level -2", "level"),
    ],
)
def test_bad_usage_exits_2_before_anything_runs(folder, command, cause):
    (folder / "twin.yaml").write_text("extends: eyeriss\nname: eyeriss\nclock_mhz: 1\n")
    done = npusweep_in_process(*command.split(), cwd=folder)
    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr
    assert "Traceback" not in done.stderr
    assert sorted(path.name for path in folder.iterdir()) == ["tiny.onnx", "twin.yaml"]


def test_devices_lists_and_describes_only_what_a_glob_matches(tmp_path):
    text = npusweep_in_process("devices", "RK35?8", cwd=tmp_path).stdout
    assert set(catalogue_names()) & set(text.split()) == {"rk3568", "rk3588"}
    assert load_device("rk3588").description in text
