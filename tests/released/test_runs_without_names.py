"""Runs stored by commit 8e02ed6 are given their sweeps' names, and still serve as history and baselines."""

import json
import shutil
from datetime import datetime
from pathlib import Path

import pytest
from local_runs import run_locally
from sample_run import stored_runs

from npusweep.report.run_files import store_run
from npusweep.sweep.config.identity import NO_SWEEP_FILE
from npusweep.sweep.config.resolved_sweep import read_sweep, sweep_of_models
from npusweep.sweep.gates.acceptance import mark_accepted
from npusweep.sweep.runs.manifest import read_manifest

RELEASED = Path(__file__).resolve().parent / "v1_8e02ed6"


@pytest.fixture
def project(tmp_path, monkeypatch):
    shutil.copytree(RELEASED, tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def old_runs(project):
    """Return the folders of the four stored runs.

    They come from nightly.yaml, other.yaml, a manual run of the slow model, and a manual run with
    `--level basic`.
    """
    return stored_runs(project / "reports")


def tonight(project, sweep=None, **changes):
    sweep = (sweep or read_sweep(project / "nightly.yaml")).model_copy(update=changes)
    return read_manifest(store_run(run_locally(sweep), project / "reports"))


def slow_down(project):
    shutil.copy(project / "slow/net.onnx", project / "models/net.onnx")


def test_runs_without_a_sweep_file_have_their_name_and_their_options_at_once(old_runs):
    found = [(run.sweep_name, run.overrides) for run in map(read_manifest, old_runs)]
    assert found == [(None, ()), (None, ()), (NO_SWEEP_FILE, ()), (NO_SWEEP_FILE, ("level: basic",))]


def test_a_sweep_takes_its_own_runs_and_no_stored_file_changes(project, old_runs):
    manifest = tonight(project)
    assert [read_manifest(folder).sweep_name for folder in old_runs[:2]] == ["nightly", None]
    assert (manifest.compared_with, manifest.broken_gates, manifest.unchecked_gates) == (
        old_runs[0].name,
        (),
        (),
    )
    for file in RELEASED.glob("reports/*/*"):
        assert (project / file.relative_to(RELEASED)).read_bytes() == file.read_bytes()
    assert (project / "reports/index.html").read_bytes() != (RELEASED / "reports/index.html").read_bytes()
    assert not (project / "reports/npusweep-index.html").exists()


@pytest.mark.parametrize("pinned", [False, True])
def test_a_slowdown_is_held_against_the_sweeps_old_run_and_not_the_one_by_hand(project, old_runs, pinned):
    slow_down(project)
    sweep = read_sweep(project / "nightly.yaml").against(old_runs[0] if pinned else None)
    for _ in range(2):
        manifest = tonight(project, sweep)
        assert (manifest.compared_with, len(manifest.broken_gates)) == (old_runs[0].name, 2)
        assert all(change.cause == ("model", "npusweep") and change.layers for change in manifest.changes)


def test_a_sweep_that_has_gained_a_model_still_has_its_history(project, old_runs):
    slow_down(project)
    file = project / "nightly.yaml"
    file.write_text(file.read_text().replace("models/net.onnx", "models/*.onnx"))
    manifest = tonight(project, keep_runs=1)
    assert [text.split(" on ")[0] for text in manifest.broken_gates] == ["net", "net"]
    assert all(folder.exists() for folder in old_runs)


def test_runs_without_a_sweep_file_go_on_from_their_old_ones(project, old_runs):
    sweep = sweep_of_models(["slow/net.onnx"]).on_devices(["ethos-u55-128"])
    assert tonight(project, sweep).compared_with == old_runs[2].name


def test_pruning_deletes_only_the_sweeps_own_old_runs(project, old_runs):
    tonight(project, keep_runs=1)
    assert [folder.exists() for folder in old_runs] == [False, True, True, True]


@pytest.mark.parametrize("pinned", [False, True])
def test_a_catalogue_device_that_the_upgrade_slowed_breaks_no_gate(project, old_runs, pinned):
    """The old run is edited so that its catalogue devices had other values and were twice as fast."""
    path = old_runs[0] / "run.json"
    stored = json.loads(path.read_bytes())
    for name, device in stored["devices"].items():
        device["dram_bandwidth_gb_s"] *= 2
        stored["device_hashes"][name] = "another"
    for row in stored["results"]:
        row |= {"latency_ms": row["latency_ms"] / 2, "fps": row["fps"] * 2}
    path.write_text(json.dumps(stored))
    manifest = tonight(project, read_sweep(project / "nightly.yaml").against(old_runs[0] if pinned else None))
    assert [(change.verdict, change.cause) for change in manifest.changes] == [("slower", ("npusweep",))] * 2
    assert manifest.broken_gates == ()


def test_a_device_that_the_user_slowed_with_the_upgrade_breaks_the_gate(project):
    file = project / "nightly.yaml"
    file.write_text(file.read_text().replace("clock_mhz: 500", "clock_mhz: 5"))
    (broken,) = tonight(project).broken_gates
    assert broken.startswith("net on slow-board: ")


def edited_copy(run, name, *, times_slower, dims=None):
    """Copy a stored run into a slower run of the same commit, which started at the time given by `name`."""
    folder = shutil.copytree(run, run.with_name(name))
    stored = json.loads((folder / "run.json").read_bytes())
    stored["started"] = datetime.fromisoformat(name).isoformat()
    stored["model_hashes"]["net"] = "retrained"
    stored["configuration"]["models"][0]["dims"] = dims or {}
    for row in stored["results"]:
        row |= {"latency_ms": row["latency_ms"] * times_slower, "fps": row["fps"] / times_slower}
    (folder / "run.json").write_text(json.dumps(stored))
    return folder


@pytest.mark.parametrize("by_hand", ["without a file", "with an option", "from a copy of the file"])
def test_a_run_by_hand_just_after_the_upgrade_does_not_take_the_sweeps_history(project, by_hand):
    slow_down(project)
    sweep = read_sweep(project / "nightly.yaml")
    changes = {
        "without a file": {"name": NO_SWEEP_FILE, "fixed_keys": {}},
        "with an option": {"overrides": ("level: all",)},
        "from a copy of the file": {"name": "copy"},
    }[by_hand]
    tonight(project, sweep, **changes)
    assert len(tonight(project, sweep).broken_gates) == 2


def test_the_best_old_result_counts_though_the_sweep_has_gained_a_model(project, old_runs):
    edited_copy(old_runs[0], "20270103T000000Z", times_slower=1000)
    slow_down(project)
    file = project / "nightly.yaml"
    file.write_text(file.read_text().replace("models/net.onnx", "models/*.onnx"))
    assert len(tonight(project).broken_gates) == 2


@pytest.mark.parametrize(("dims", "broken"), [(None, 0), ({"side": 512}, 2)])
def test_an_accepted_old_run_counts_only_where_it_had_the_same_settings(project, old_runs, dims, broken):
    mark_accepted(edited_copy(old_runs[0], "20270101T000000Z", times_slower=1000, dims=dims))
    slow_down(project)
    assert len(tonight(project).broken_gates) == broken
