"""Device files, a sweep file and a program that were written from the manual of commit 8e02ed6 still work.

The catalogue may be refitted, so no test here compares one of its devices with a released figure.
"""

import csv
import re
import runpy
import shutil
from pathlib import Path

import pytest
import yaml
from typer.testing import CliRunner

from npusweep import freeze, load, lower, simulate
from npusweep.analysis.preparation.steps import lower_model
from npusweep.cli.app import app
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep

FIXTURES = Path(__file__).resolve().parent / "v1_8e02ed6_docs"
DEVICES = FIXTURES / "devices"
DEVICE_FILES = sorted(path.relative_to(DEVICES).as_posix() for path in DEVICES.glob("*/*.yaml"))
EXTENDS_CATALOGUE = re.compile(r"^extends: ([\w-]+)$", re.MULTILINE)
IGNORED_KEYS = yaml.safe_load((FIXTURES / "expected/ignored_keys.yaml").read_bytes())
LABELS = ("device", "evidence", "precision", "fits")
FIGURES = (
    "latency_ms",
    "fps",
    "energy_mj",
    "fallback_ops",
    "contexts",
    "peak_sram_bytes",
    "weight_bytes",
)


def released_rows(name):
    with (FIXTURES / "expected" / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def values_in_row(row):
    labels = {column: row[column] or "None" for column in LABELS}
    return labels | {column: float(row[column]) if row[column] else None for column in FIGURES}


def values_in_result(result):
    labels = {column: str(getattr(result, column)) for column in LABELS}
    return labels | {column: getattr(result, column) for column in FIGURES}


def assert_same(result, expected, case):
    # The released figures were stored with twelve digits.
    close = {
        key: pytest.approx(value, rel=1e-10) for key, value in expected.items() if isinstance(value, float)
    }
    found = values_in_result(result)
    if expected["evidence"] == "unvalidated" and keeps_its_evidence(result):
        close["evidence"] = found["evidence"]
    assert found == expected | close, case
    # Ranges follow the present method, so only their presence is that of the release.
    if result.evidence != "unvalidated" and result.device_error_percent is not None:
        assert result.latency_low_ms < result.latency_ms < result.latency_high_ms, case


def keeps_its_evidence(result):
    """Return whether the device has evidence although the release dropped it."""
    return has_only_ignored_keys(result) or any("checked board" in one for one in result.outside_evidence)


def has_only_ignored_keys(result):
    """Return whether the result's device file changes only keys that have no effect.

    The release dropped the evidence of such a file, but the current version keeps it.
    """
    return result.device.endswith("_with_ignored_keys")


def print_device(device):
    shown = CliRunner().invoke(app, ["devices", str(device)], catch_exceptions=False)
    assert shown.exit_code == 0, shown.output
    return shown.stdout


def copy_devices(folder):
    """Copy the device files. A file that extends a catalogue device is made to extend its printed copy."""
    shutil.copytree(DEVICES, folder, dirs_exist_ok=True)
    for path in folder.glob("extending/*.yaml"):
        text = EXTENDS_CATALOGUE.sub(r"extends: ../printed/\1.yaml", path.read_text("utf-8"))
        path.write_text(text, "utf-8")
    return folder


@pytest.fixture(scope="module")
def graphs():
    vision = load(FIXTURES / "models/vision.onnx", dims={"batch": 1, "side": 64})
    sequence = load(FIXTURES / "models/sequence.onnx")
    return {model.name: lower(freeze(model, verify=False)) for model in (vision, sequence)}


@pytest.fixture(scope="module")
def on_released_catalogue(tmp_path_factory):
    """Return a folder of the device files, with the catalogue's devices as the release printed them."""
    return copy_devices(tmp_path_factory.mktemp("released"))


@pytest.fixture(scope="module")
def on_current_catalogue(tmp_path_factory):
    """Return a folder of the device files, with the catalogue's devices as this version prints them."""
    folder = copy_devices(tmp_path_factory.mktemp("current"))
    texts = (path.read_text("utf-8") for path in DEVICES.glob("extending/*.yaml"))
    for name in {name for text in texts for name in EXTENDS_CATALOGUE.findall(text)}:
        (folder / f"printed/{name}.yaml").write_text(print_device(name), "utf-8")
    return folder


@pytest.mark.parametrize("file", DEVICE_FILES)
def test_a_device_file_gives_the_released_figures_evidence_and_range(file, graphs, on_released_catalogue):
    rows = [row for row in released_rows("devices.csv") if row["file"] == file]
    assert rows
    for row in rows:
        precision = row["costed_as"] or None
        result = simulate(graphs[row["model"]], on_released_catalogue / file, precision=precision)
        assert_same(result, values_in_row(row), (row["model"], precision))


@pytest.mark.parametrize("file", [file for file in DEVICE_FILES if file.startswith("extending/")])
def test_extending_a_catalogue_device_is_like_extending_its_printed_copy(file, graphs, on_current_catalogue):
    result = simulate(graphs["sequence"], DEVICES / file)
    on_copy = simulate(graphs["sequence"], on_current_catalogue / file)
    assert_same(result, values_in_result(on_copy), file)
    released = next(row for row in released_rows("devices.csv") if row["file"] == file)
    assert result.device == released["device"]
    if has_only_ignored_keys(result):
        assert result.evidence == on_copy.evidence != "unvalidated"
    else:
        assert result.evidence == released["evidence"]


@pytest.mark.parametrize("file", [file for file in DEVICE_FILES if not file.startswith("printed/")])
def test_a_typed_file_can_be_printed_whole_and_used_again(file, graphs, on_released_catalogue, tmp_path):
    copy = tmp_path / "copy.yaml"
    copy.write_text(print_device(on_released_catalogue / file), "utf-8")
    row = next(row for row in released_rows("devices.csv") if row["file"] == file)
    assert_same(simulate(graphs[row["model"]], copy), values_in_row(row), file)


@pytest.mark.parametrize("file", IGNORED_KEYS)
def test_the_notes_name_each_key_that_has_no_effect(file, graphs, on_released_catalogue):
    notes = simulate(graphs["sequence"], on_released_catalogue / file).notes
    named = " ".join(note for note in notes if "no effect" in note)
    assert [key for key in IGNORED_KEYS[file] if key not in named] == []


@pytest.mark.parametrize(
    "file", ["printed/stm32n6_edited.yaml", "printed/evidence_lost.yaml", "extending/our_board_revised.yaml"]
)
def test_the_notes_say_that_other_hardware_lost_the_evidence(file, graphs):
    notes = simulate(graphs["sequence"], DEVICES / file).notes
    assert any("evidence" in note and "hardware" in note for note in notes)


@pytest.fixture(scope="module")
def sweep():
    return read_sweep(FIXTURES / "sweep.yaml")


def simulate_in_sweep(sweep, model, variant):
    """Return the model's result on each of its devices, by the device's name, without using Prefect."""
    (spec,) = [spec for spec in sweep.models if spec.name == model]
    settings = sweep.settings_of(spec, variant)
    record, graph = lower_model(spec, variant, settings, verify=False)
    assert graph is not None, record.error
    return {
        device.name: simulate(graph, device, plan_layouts=settings.optimization.plans_layouts)
        for device in load_devices(sweep.devices)
        if spec.is_meant_for(device.name)
    }


def released_pairs(model, variant):
    rows = released_rows("sweep.csv")
    return {row["device"]: row for row in rows if (row["model"], row["variant"]) == (model, variant)}


def test_the_sweep_file_has_the_released_pairs(sweep):
    devices = [device.name for device in load_devices(sweep.devices)]
    pairs = [
        (spec.name, variant, device)
        for spec in sweep.models
        for variant in sweep.variants
        for device in devices
        if spec.is_meant_for(device)
    ]
    assert pairs == [(row["model"], row["variant"], row["device"]) for row in released_rows("sweep.csv")]


@pytest.mark.parametrize("variant", ["full", "logits"])
@pytest.mark.parametrize("model", ["vision", "backbone", "sequence"])
def test_the_sweeps_model_files_give_the_released_figures(sweep, model, variant, monkeypatch):
    monkeypatch.syspath_prepend(FIXTURES)  # A sweep's own processes look for plug-ins beside the sweep file.
    results = simulate_in_sweep(sweep, model, variant)
    for device, row in released_pairs(model, variant).items():
        assert_same(results[device], values_in_row(row), device)


@pytest.mark.parametrize(
    ("model", "tokens"), [("keyword_spotter", None), ("small_llm/prefill", 8), ("small_llm/decode", 1)]
)
def test_the_sweeps_built_in_models_run_with_the_released_evidence(sweep, model, tokens):
    results = simulate_in_sweep(sweep, model, "full")
    for device, row in released_pairs(model, "full").items():
        result = results[device]
        assert result.precision == row["precision"], device
        assert result.evidence == row["evidence"] or keeps_its_evidence(result), device
        assert result.tokens_per_s == (tokens and pytest.approx(tokens * 1000 / result.latency_ms))


@pytest.mark.parametrize(
    ("model", "device", "own_limits"),
    [
        ("vision", "small[sram_kib=64]", {"latency_ms": 0.01, "energy_mj": 5}),
        ("vision", "wide[array.pixels=[2,4],host.clock_mhz=600]", {"latency_ms": 50}),
        ("sequence", "dataflow[pipeline.controllers=8]", {"latency_ms": 100, "weights_kib": 1, "fits": True}),
        ("sequence", "tall", {"latency_ms": 100, "weights_kib": 1}),
        ("keyword_spotter", "stm32n6", {"latency_ms": 100, "no_fallback": True}),
        ("small_llm/decode", "rk3588-3core", {}),
    ],
)
def test_the_sweep_file_gives_each_pair_its_budget(sweep, model, device, own_limits):
    (spec,) = [spec for spec in sweep.models if spec.name == model]
    limits = {key: limit for key, limit in spec.budget.on(device) if limit}
    assert limits == {"peak_sram_kib": 4096} | own_limits


def test_the_program_runs(monkeypatch):
    monkeypatch.chdir(FIXTURES)
    runpy.run_path("program.py", run_name="__main__")
