"""The notes of changes.csv say what changed in a model, a device, the settings or npusweep."""

import json
from dataclasses import replace

import numpy as np
import onnx
import pytest
from graphs import device
from rich.console import Console
from sample_run import night

from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import Settings
from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.simulate import simulate
from npusweep.frontend.loading.fingerprint import fingerprint
from npusweep.report.content.changes import details_of
from npusweep.report.run_files import store_run
from npusweep.report.terminal.run import show_run
from npusweep.sweep.comparison.key_changes import changed_keys
from npusweep.sweep.runs.manifest import read_manifest
from npusweep.sweep.runs.records import PairRecord

pytestmark = pytest.mark.usefixtures("no_pages")

CHIP = device("ethos-u55-128")
DETECTOR = """
<ir_version: 8, opset_import: ["" : 17]>
detector ({dtype}[1, 3, {side}, {side}] image) => ({dtype}[1, {width}, ?, ?] boxes) {{
    [stem] a = Conv<strides = [8, 8]>(image, w)
    [act] b = {activation}(a)
    [bins] boxes = Softmax<axis = 1>(b)
}}
"""


@pytest.fixture
def detector(tmp_path):
    """Return a function that simulates one night's run of a small detector.

    Its keywords change the model file, the sweep entry, the settings or the device.
    """

    def run(day, side=256, width=16, dtype="float", activation="Relu", chip=CHIP, entry=None, **settings):
        model = onnx.parser.parse_model(
            DETECTOR.format(side=side, width=width, dtype=dtype, activation=activation)
        )
        weights = np.ones((width, 3, 8, 8), np.float32 if dtype == "float" else np.float16)
        model.graph.initializer.append(onnx.numpy_helper.from_array(weights, "w"))
        onnx.save(model, tmp_path / "net.onnx")
        spec = ModelSpec(name="net", source=str(tmp_path / "net.onnx"), **entry or {})
        record, graph = lower_model(spec, "default", Settings(**settings), verify=False)
        record = replace(record, fingerprint=fingerprint(spec.source).sha256)
        base = night(day, {"net": 1})
        return replace(
            base,
            sweep=base.sweep.model_copy(
                update={"models": (spec,), "variants": {"default": Settings(**settings)}}
            ),
            devices=(chip,),
            models=(record,),
            pairs=(PairRecord(record, chip.name, simulate(graph, chip)),),
        )

    return run


@pytest.fixture
def change(tmp_path):
    """Return a function that stores two runs and returns the second run's row of changes.csv.

    Its `edit` argument modifies the first run's run.json before the second run is stored.
    """

    def between(before, after, edit=None):
        path = store_run(before, tmp_path / "out") / "run.json"
        if edit:
            stored = json.loads(path.read_bytes())
            edit(stored)
            path.write_text(json.dumps(stored))
        return read_manifest(store_run(after, tmp_path / "out")).changes[0]

    return between


@pytest.mark.slow
def test_a_larger_input_is_named_before_any_layer(detector, change):
    found = change(detector(0), detector(1, side=320))
    # Each of the 16 output channels reads the 3 channels of every pixel once.
    assert details_of(found)[:2] == [
        "input 'image': 1×3×256×256 → 1×3×320×320",
        f"MACs: {16 * 3 * 256**2:,} → {16 * 3 * 320**2:,} (+56.2%)",
    ]
    assert (found.cause, details_of(found)[2].split()[0]) == (("model",), found.layers[0].split()[0])


def test_weights_precision_and_operators_are_named(detector, change):
    found = change(detector(0), detector(1, width=32, dtype="float16", activation="Tanh"))
    assert found.notes[1:4] == (
        "weights: 3,072 → 6,144 (+100.0%)",
        "precision: float32 → float16",
        "operators: Relu 1 → 0, Tanh 0 → 1",
    )


def test_a_run_without_model_facts_tells_what_its_results_and_layers_do(detector, change):
    found = change(detector(0), detector(1, side=320, activation="Sin"), lambda run: run.pop("model_facts"))
    assert found.notes[0] == "MACs: 3,145,728 → 4,915,200 (+56.2%)"
    assert any(note.startswith("layers: ") and "Sin 0 → 1" in note for note in found.notes)


def test_a_devices_keys_are_named_but_not_one_that_the_earlier_run_lacked(detector, change):
    def as_an_older_release(run):
        unset = [key for key, value in run["devices"][CHIP.name].items() if value is None]
        assert unset
        for key in unset:
            del run["devices"][CHIP.name][key]

    slow = device(CHIP, clock_mhz=50, description="slow", host={"clock_mhz": 12.5})
    assert change(detector(0), detector(1, chip=slow), as_an_older_release).notes == (
        f"device clock_mhz: {CHIP.hardware.clock_mhz:g} → 50",
        f"device host.clock_mhz: {CHIP.hardware.host.clock_mhz:g} → 12.5",
    )


def test_settings_are_named_but_not_one_that_the_earlier_run_lacked(detector, change):
    def as_an_older_release(run):
        del run["configuration"]["variants"]["default"]["fold_constants"]
        del run["configuration"]["models"][0]["io_layouts"]

    before = detector(0, side="S", entry={"dims": {"S": 256}})
    after = detector(1, side="S", entry={"dims": {"S": 320}}, level="basic", precision="int16")
    found = change(before, after, as_an_older_release)
    assert found.cause == ("settings",)
    assert [note for note in found.notes if note.startswith(("setting", "input"))] == [
        "setting dims.S: 256 → 320",
        "setting precision: unset → int16",
        "setting level: all → basic",
        "input 'image': 1×3×256×256 → 1×3×320×320",
    ]


def test_versions_that_bear_on_results_are_named(change):
    def as_an_older_release(run):
        run["code_hash"] = "older"
        run["versions"] |= {"onnx": "1.0", "prefect": "1.0"}

    found = change(night(0, {"net": 1}), night(1, {"net": 2}), as_an_older_release)
    assert found.notes == (f"versions: onnx 1.0 → {onnx.__version__}",)


def test_a_plug_ins_code_is_named_when_no_key_differs(change):
    def with_plug_in(run, code):
        variants = {"default": Settings(custom_optimizers=["mine:go"])}
        models = (replace(run.models[0], plugin_hash=code),)
        return replace(run, sweep=run.sweep.model_copy(update={"variants": variants}), models=models)

    found = change(with_plug_in(night(0, {"net": 1}), "older"), with_plug_in(night(1, {"net": 2}), "newer"))
    assert found.notes == ("the code or the data of a custom optimiser changed",)


def test_a_hub_models_commits_and_its_cached_copy_are_named(change, tmp_path, capsys):
    def from_hub(run, **fields):
        model = replace(run.models[0], **fields)
        return replace(run, models=(model,), pairs=(replace(run.pairs[0], model=model),))

    note = "a cached copy was used, because the Hub refused"
    before = from_hub(night(0, {"net": 1}), hub_commit="a" * 40)
    found = change(before, from_hub(night(1, {"net": 2}), hub_commit="b" * 40, hub_note=note))
    assert found.notes == (f"Hub commit: {'a' * 12} → {'b' * 12}",)
    manifest = read_manifest(tmp_path / "out/latest")
    assert (manifest.hub_commits, manifest.results[0].notes[0]) == ({"net": "b" * 40}, note)
    assert f"`net: {note}`" in (tmp_path / "out/latest/summary.md").read_text("utf-8")
    show_run(Console(), Console(stderr=True), manifest)
    assert f"net: {note}" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (["Add", "Conv"], ["Conv", "Erf"], "key: added [Erf], removed [Add]"),
        (["NCHW", "NHWC"], ["NHWC", "NCHW"], "key: [NCHW, NHWC] → [NHWC, NCHW]"),
        ([1, 3, 8], [1, 3, 16], "key: [1, 3, 8] → [1, 3, 16]"),
        ([{"to": "Relu"}], [{"to": "Elu"}], "key[0].to: Relu → Elu"),
        (None, {"on": True}, "key.on: unset → true"),
    ],
)
def test_lists_and_missing_keys_are_worded(old, new, expected):
    assert list(changed_keys({"key": old, "same": 1}, {"key": new, "same": 1.0})) == [expected]
