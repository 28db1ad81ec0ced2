"""The current code opens what version 0.1.0 wrote. No test here depends on a newly simulated figure."""

import csv
import json
import shutil
from pathlib import Path

import pytest
from local_runs import run_locally
from typer.testing import CliRunner

from npusweep.cli.app import app
from npusweep.devices.catalogue import load_device
from npusweep.report.html.index_page import render_index
from npusweep.report.run_files import store_run
from npusweep.sweep.comparison.causes import Causes
from npusweep.sweep.config.device_entries import load_devices
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.runs.manifest import read_manifest
from npusweep.sweep.runs.stored_run import read_run

V1 = Path(__file__).resolve().parent / "v1"
EARLIER, LATER = V1 / "runs/20261226T044449Z", V1 / "runs/20261226T044521Z"
# The sweep takes this device from the catalogue, whose values may be corrected in later versions.
CATALOGUE_DEVICE = "eyeriss"


def read_json(path):
    return json.loads(path.read_bytes())


def read_csv(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def pair_of(row):
    return row["model"], row["device"], row["variant"]


def assert_kept(released, today, place="$"):
    """Assert that every released value is present and equal. A mapping may have gained keys."""
    if isinstance(released, dict):
        for key, value in released.items():
            assert key in today, f"{place}.{key} was dropped"
            assert_kept(value, today[key], f"{place}.{key}")
    elif isinstance(released, list):
        assert len(today) == len(released), place
        for index, (value, now) in enumerate(zip(released, today, strict=True)):
            assert_kept(value, now, f"{place}[{index}]")
    else:
        assert today == released, place


@pytest.fixture(scope="module")
def sweep():
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(V1)
        return read_sweep(V1 / "sweep.yaml")


@pytest.fixture(scope="module")
def todays_run(sweep, tmp_path_factory):
    """Run the sweep's two valid model files without Prefect, with the released run as the baseline."""
    specs = tuple(spec for spec in sweep.models if spec.name in ("small", "=détecteur"))
    compare = sweep.compare.model_copy(update={"baseline": str(LATER)})
    today = sweep.model_copy(update={"models": specs, "compare": compare})
    return store_run(run_locally(today), tmp_path_factory.mktemp("out"))


@pytest.mark.parametrize("path", sorted(V1.glob("devices/*.yaml")), ids=lambda path: path.stem)
def test_a_device_file_resolves_to_the_released_values(path):
    assert_kept(read_json(V1 / f"resolved/{path.stem}.json"), load_device(path).model_dump(mode="json"))


def test_the_sweep_file_resolves_to_the_released_values(sweep):
    released = read_json(LATER / "run.json")["configuration"]
    del released["verify"]  # this is a command-line flag, and not a key of the sweep
    today = sweep.model_dump_json().replace(str(V1), "/srv/project")
    assert_kept(released, json.loads(today))


def test_the_sweeps_devices_load_with_the_released_values(sweep):
    released = read_json(LATER / "run.json")["devices"]
    today = {device.name: device.model_dump(mode="json") for device in load_devices(sweep.devices)}
    assert list(today) == list(released)
    del released[CATALOGUE_DEVICE]
    assert_kept(released, today)


@pytest.mark.parametrize("folder", [EARLIER, LATER], ids=lambda folder: folder.name)
def test_a_stored_run_opens_whole(folder):
    stored = read_run(folder)
    assert_kept(read_json(folder / "run.json"), stored.manifest.model_dump(mode="json"))
    today = [layer for layers in stored.layers.values() for layer in layers]
    for row, layer in zip(read_csv(folder / "layers.csv"), today, strict=True):
        for column in row.keys() - {"model", "device", "variant"}:
            value = getattr(layer, column)
            text = " | ".join(value) if isinstance(value, tuple) else "" if value is None else str(value)
            assert text == row[column]
    for result in stored.manifest.results:
        layers = stored.layers.get((result.model, result.device, result.variant), ())
        assert sum(layer.latency_ms for layer in layers) == pytest.approx(result.latency_ms or 0)


def compare(*arguments):
    return CliRunner().invoke(app, ["compare", *map(str, arguments)], catch_exceptions=False)


def test_compare_finds_the_changes_that_the_release_found():
    assert_kept(
        read_json(LATER / "run.json")["changes"], json.loads(compare(EARLIER, LATER, "--json").stdout)
    )


def test_compare_finds_no_change_within_one_run():
    expected = [
        "unchanged" if row["status"] == "ok" else "not comparable" for row in read_csv(LATER / "results.csv")
    ]
    assert [change["verdict"] for change in json.loads(compare(LATER, LATER, "--json").stdout)] == expected


def test_compare_gates_on_a_slowdown_and_names_the_layer():
    shown = compare(LATER, EARLIER, "--max-slowdown", 1)
    assert shown.exit_code == 3
    assert "small (as_exported) on typed[sram_kib=64]: slower" in shown.stdout
    assert "hand-over for y +" in shown.stdout


def test_as_a_baseline_it_blames_no_model_device_or_setting_that_stayed_the_same(todays_run):
    manifest = read_manifest(todays_run)
    assert (manifest.compared_with, len(manifest.changes)) == (LATER.name, 40)
    compared = [change for change in manifest.changes if change.verdict != "removed"]
    assert len(compared) == 16
    before_ms = {pair_of(row): row["latency_ms"] for row in read_json(LATER / "run.json")["results"]}
    for change in compared:
        assert change.verdict in ("unchanged", "slower", "faster")
        assert change.before_ms == before_ms[change.model, change.device, change.variant]
    # An unchanged pair lists no cause, so the hashes that causes come from are compared directly.
    released = read_manifest(LATER)
    assert_kept(manifest.model_hashes, released.model_hashes)
    assert_kept(manifest.settings_hashes, released.settings_hashes)
    causes, earlier = Causes(released, manifest), {row.key: row for row in released.results}
    own_devices = [row for row in manifest.results if row.device != CATALOGUE_DEVICE]
    assert own_devices
    for row in own_devices:
        assert not any(note.startswith("device ") for note in causes.notes(earlier[row.key], row))
        assert "device" not in causes.of(earlier[row.key], row)


def test_the_index_page_has_released_runs_in_its_trends(todays_run, tmp_path):
    for folder in (EARLIER, LATER, todays_run):
        shutil.copytree(folder, tmp_path / folder.name)
    page = render_index(tmp_path)
    assert "Latency over the last 3 runs" in page
    assert "2 newly failing, 2 faster, 2 removed, 36 new" in page
    assert "retired (as_exported)" in page


@pytest.mark.parametrize("name", ["results.csv", "layers.csv", "passes.csv", "changes.csv"])
def test_todays_csv_files_start_with_the_released_columns(todays_run, name):
    released = list(read_csv(LATER / name)[0])
    assert list(read_csv(todays_run / name)[0])[: len(released)] == released
