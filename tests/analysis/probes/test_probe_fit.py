"""Calibrate boards whose true rates are known, because the simulator stands behind their command."""

import re
import shutil
from math import exp
from random import Random

import numpy as np
import onnx
import pandas as pd
import pytest
from graphs import device
from in_process import npusweep_in_process
from onnx_text import run
from repository import ROOT
from simulated_board import board_command, latency_ms, script

from npusweep import ConfigError
from npusweep.analysis.calibration.fit import calibrate
from npusweep.analysis.probes.builder import ProbeBuilder
from npusweep.analysis.probes.check_networks import CHECK_NETWORKS
from npusweep.analysis.probes.folder import ProbeFolder
from npusweep.analysis.probes.layer_probes import HOST_PROBES, LAYER_PROBES
from npusweep.analysis.probes.timers import Timer
from npusweep.devices.catalogue import load_device
from npusweep.devices.work_kinds import WORK_KINDS

RECIPES = LAYER_PROBES | HOST_PROBES | CHECK_NETWORKS
OTHER_NETWORKS = ["mobilenet_v2_100_224", "encoder_2x256_128", "silu_detector_192", "unet_transposed_128"]


@pytest.fixture
def folder(tmp_path):
    """Yield a folder, and delete it afterwards, because each set of probes takes hundreds of megabytes."""
    yield tmp_path
    shutil.rmtree(tmp_path)


def probes_of(chip, folder):
    return ProbeFolder(folder / "probes", chip, chip.hardware.precision, lambda *_: None)


def assert_predicts(fitted, board):
    for name in OTHER_NETWORKS:
        path = ROOT / f"reference/networks/{name}.onnx"
        assert latency_ms(path, fitted) == pytest.approx(latency_ms(path, board), rel=0.04), name


@pytest.mark.parametrize("name", RECIPES)
def test_a_probe_is_a_valid_model_with_finite_outputs(name):
    builder = ProbeBuilder(0.125)
    RECIPES[name](builder)
    model = builder.model(name)
    onnx.checker.check_model(model, full_check=True)
    shape = [one.dim_value for one in model.graph.input[0].type.tensor_type.shape.dim]
    [output] = run(model, {"input": np.random.default_rng(0).random(shape, np.float32)})
    assert np.isfinite(output).all()
    assert output.any()


@pytest.mark.slow
def test_the_command_recovers_a_boards_rates_despite_a_failing_probe(folder):
    chip, random = load_device("qcs8550"), Random(0)
    rates = {
        kind: chip.hardware.work_rate(kind, "int8") * exp(random.uniform(-1.2, 0)) for kind in WORK_KINDS
    }
    board = chip.with_values({"work_rates": rates})
    run_model = board_command(folder / "tools", [one.path for one in probes_of(chip, folder).probes], board)
    command = script(folder / "time", f'case "$1" in *conv_7*) exit 9;; esac\n{run_model} "$1"')

    done = npusweep_in_process(
        "calibrate", "qcs8550", "--measure", f"{command} {{model}}", "--probes", "probes", cwd=folder
    )

    assert done.returncode == 0, done.stderr
    assert "probe_conv_7.onnx could not be timed: the command ended with status 9" in " ".join(
        done.stderr.split()
    )
    assert "Timing probes, round 2" in done.stderr
    fitted = load_device(folder / "qcs8550-calibrated.yaml")
    constrained = {kind for kind, work in fitted.evidence.work.items() if work.max_share >= 0.1}
    # This chip has no link, no SRAM port, no fixed cost of products, and no product on its host. It
    # multiplies a single row faster than the weights arrive.
    lacking = {
        "link",
        "sram",
        "product-overhead",
        "host-products",
        "matrix-vector",
        *chip.hardware.ABSENT_WORK,
    }
    assert constrained == set(WORK_KINDS) - lacking
    found = {kind: fitted.hardware.work_rate(kind, "int8") / rates[kind] for kind in constrained}
    assert found == pytest.approx(dict.fromkeys(constrained, 1), rel=0.15)
    assert_predicts(fitted, board)
    assert (fitted.evidence.kind, fitted.evidence.networks) == ("measured", len(CHECK_NETWORKS))
    assert not (folder / "probes/unfinished.json").exists()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "changes", "adjusted"),
    [
        ("generic-cpu", {"vector_bits": 256, "winograd": True}, {"vector_bits", "winograd"}),
        ("rk3568", {"dram_bandwidth_gb_s": 60}, {"dram_bandwidth_gb_s"}),
        ("orin-nano", {"clock_mhz": 1400}, {"clock_mhz"}),
        ("rk3568", {"clock_mhz": 400}, set()),
        ("generic-cpu", {"clock_mhz": 250, "dram_bandwidth_gb_s": 2}, set()),
        ("ethos-u55-128", {"inference_overhead_us": 80}, {"inference_overhead_us"}),
    ],
)
def test_a_key_is_changed_where_no_rate_explains_the_board(name, changes, adjusted, folder):
    chip, board = load_device(name), device(name, **changes)
    probes = probes_of(chip, folder)
    times_ms = {one.path: latency_ms(one.path, board) for one in probes.probes}
    probes.measure(Timer("simulator", times_ms.get, 2))
    result = calibrate(chip, probes.path / "timed.csv", probes.path)
    assert adjusted <= set(result.adjusted) <= {*adjusted, "sram_bytes_per_cycle"}
    assert_predicts(result.device, board)


@pytest.mark.slow
def test_probes_shrink_to_fit_and_those_that_are_refused_are_named(folder):
    chip = device("ethos-u55-128", sram_kib=256, flash_mib=2, fallback="none")
    probes = probes_of(chip, folder)
    assert "refuse" in probes.unsuitable["probe_volume"]
    listed = set(pd.read_csv(probes.write_form()).network)
    assert (
        {"probe_conv_56", "probe_weights", "check_inverted"}
        <= listed
        == {one.stem for one in probes.path.glob("*.onnx")}
    )
    assert listed.isdisjoint(probes.unsuitable)
    assert (probes.path / "probe_weights.onnx").stat().st_size <= 4 * 2 * 2**20


@pytest.mark.slow
def test_a_form_keeps_its_probes_and_a_mistyped_time_is_named(folder):
    chip = load_device("rpi5")
    form = probes_of(chip, folder).write_form()
    with pytest.raises(ConfigError, match="is for other probes"):
        probes_of(device("ethos-u55-128", flash_mib=1), folder)
    table = pd.read_csv(form).query("graph == 'probe'")
    table["latency_ms"] = [
        latency_ms(form.with_name(f"{name}.onnx"), chip) / (1000 if name == "probe_conv_14" else 1)
        for name in table.network
    ]
    table.to_csv(form, index=False)
    done = npusweep_in_process("calibrate", "rpi5", form, cwd=folder)
    assert re.search(r"explain these probes: probe_conv_14 \([^()]*\)\. ", " ".join(done.stdout.split()))
    assert "time the `check_` models too" in " ".join(done.stderr.split())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "give either a CSV file"),
        (["m.csv", "--measure", "onnxruntime"], "give either a CSV file"),
        (["--measure", "onnxruntime", "--models", "."], "--models: is only for a CSV"),
        (["--measure", "echo {model}", "--time-limit", "0"], "must be a number above 0"),
        (["--measure", "echo {model}"], "generic-cpu-calibrated.yaml: exists already"),
        (["--probes", "."], "measurements.csv: exists already"),
        (["--probes", "measurements.csv"], "measurements.csv: can't be written"),
        (["--probes", "new", "--precision", "int8"], "generic-cpu has no int8"),
    ],
)
def test_a_wrong_use_is_refused_and_loses_nothing(arguments, message, tmp_path):
    kept = [tmp_path / "measurements.csv", tmp_path / "generic-cpu-calibrated.yaml"]
    for path in kept:
        path.write_text("mine")
    done = npusweep_in_process("calibrate", "generic-cpu", *arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert message in " ".join(done.stderr.split())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine", "mine"]
