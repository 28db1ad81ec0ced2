"""An output folder may hold several sweeps and the user's own files. A sweep changes only its own runs."""

from dataclasses import replace

import pytest
from sample_run import night, stored_runs

from npusweep.errors import ConfigError
from npusweep.report.run_files import store_run
from npusweep.sweep.config.resolved_sweep import read_sweep
from npusweep.sweep.jobs.preflight import check_sweep
from npusweep.sweep.runs.manifest import read_manifest
from npusweep.sweep.runs.store import RUN_FILES, check_output_folder

USERS_FILES = [
    "index.html",
    ".index.html",
    ".lock",
    ".pairs",
    ".incomplete/notes.txt",
    "20250301T101500Z/uart.log",
    "20250302T101500Z/results.csv",
    "20250303T101500Z/run.json",
    "20260102T030405Z",
]


def test_the_users_own_files_are_never_touched(nightly, tmp_path):
    for name in USERS_FILES:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("mine")
    for _ in range(3):
        last = nightly({"net": 1}, keep_runs=1)
    assert [(tmp_path / name).read_text() for name in USERS_FILES] == ["mine"] * len(USERS_FILES)
    assert (last / "summary.md").read_text().startswith("## npusweep: passed\n")
    assert "npusweep runs" in (tmp_path / "npusweep-index.html").read_text("utf-8")
    assert 'href="../npusweep-index.html"' in (last / "report.html").read_text("utf-8")


def test_no_index_is_written_if_both_of_its_names_are_taken(nightly, tmp_path):
    for name in ("index.html", "npusweep-index.html"):
        (tmp_path / name).write_text("mine")
    with pytest.warns(UserWarning, match="no index is written"):
        nightly({"net": 1})
    assert (tmp_path / "npusweep-index.html").read_text() == "mine"


def test_a_file_that_was_added_to_a_run_outlasts_its_pruning(nightly, tmp_path):
    first = nightly({"net": 1})
    assert {path.name for path in first.iterdir()} <= set(RUN_FILES)
    (first / "uart.log").write_text("mine")
    last = nightly({"net": 1}, keep_runs=1)
    assert ([path.name for path in first.iterdir()], stored_runs(tmp_path)) == (["uart.log"], [last])


def test_the_users_own_link_named_latest_is_refused(tmp_path):
    (tmp_path / "firmware").mkdir()
    (tmp_path / "latest").symlink_to("firmware")
    with pytest.raises(ConfigError, match="latest: is in the way"):
        check_output_folder(tmp_path)


@pytest.mark.usefixtures("no_pages")
def test_a_sweep_prunes_and_is_compared_with_only_its_own_runs(nightly, tmp_path):
    cameras = [nightly({"detector": 9}, name="cameras") for _ in range(2)]
    first = read_manifest(nightly({"wake_word": 1}, name="audio", keep_runs=1))
    assert (first.compared_with, [change.verdict for change in first.changes]) == (None, ["new"])
    audio = nightly({"wake_word": 1}, name="audio", keep_runs=1)
    assert stored_runs(tmp_path) == [*cameras, audio]
    again = read_manifest(nightly({"detector": 9}, name="cameras"))
    assert (again.compared_with, [change.verdict for change in again.changes]) == (
        cameras[1].name,
        ["unchanged"],
    )


@pytest.mark.usefixtures("no_pages")
def test_pruning_spares_another_sweeps_baseline(nightly):
    pinned = nightly({"net": 1})
    nightly({"net": 1}, name="release", baseline=pinned)
    for _ in range(3):
        nightly({"net": 1}, keep_runs=1)
    assert pinned.exists()


@pytest.mark.usefixtures("no_pages")
def test_pruning_keeps_a_run_that_started_later_and_finished_first(tmp_path):
    folders = [store_run(night(day, {"net": 1}, keep_runs=2), tmp_path) for day in (0, 1, 3, 2)]
    assert stored_runs(tmp_path) == [folders[3], folders[2]]


@pytest.mark.usefixtures("no_pages")
@pytest.mark.parametrize("baseline", [".", "latest"])
def test_another_output_folder_stands_for_its_newest_run_of_this_sweep(nightly, tmp_path, baseline):
    good, _ = nightly({"net": 1}), nightly({"net": 9}, name="by hand")
    run = night(5, {"net": 9}, baseline=tmp_path / baseline, max_slowdown_percent=2)
    manifest = read_manifest(store_run(run, tmp_path / "pull-request"))
    assert (manifest.compared_with, len(manifest.broken_gates)) == (good.name, 1)


@pytest.mark.usefixtures("no_pages")
def test_two_sweep_files_with_one_stem_must_be_told_apart(tmp_path):
    def sweep_in(folder, text):
        (tmp_path / folder).mkdir(exist_ok=True)
        (tmp_path / folder / "sweep.yaml").write_text(text)
        return read_sweep(tmp_path / folder / "sweep.yaml")

    out, run = tmp_path / "reports", night(0, {"model": 1})
    cameras = sweep_in("cameras", "models: model.onnx")
    keys = {"name": "sweep", "file": cameras.file, "models": cameras.models}
    store_run(replace(run, sweep=run.sweep.model_copy(update=keys)), out)
    with pytest.raises(ConfigError, match=r"another sweep named 'sweep', from .*cameras.*`name: "):
        check_sweep(sweep_in("audio", "models: model.onnx\nkeep_runs: 1"), out)
    assert check_sweep(sweep_in("audio", "name: audio\nmodels: model.onnx"), out)
    assert check_sweep(sweep_in("second-checkout", "models: model.onnx"), out)
    assert check_sweep(sweep_in("cameras", "models: new_model.onnx"), out)


@pytest.mark.usefixtures("no_pages")
def test_the_users_folders_are_not_taken_for_damaged_runs(nightly, tmp_path):
    nightly({"net": 1})
    for name in ("bench", "20260102T120000Z"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "run.json").write_text('{"board": "a"}')
        (tmp_path / name / "results.csv").write_text("board,ms\na,1\n")
    manifest = read_manifest(nightly({"net": 1}))
    assert (manifest.broken_gates, manifest.comparison_notes) == ((), ())


@pytest.mark.usefixtures("no_pages")
def test_pruning_spares_another_sweeps_baseline_after_the_folder_has_moved(tmp_path):
    pinned = store_run(night(0, {"net": 1}), tmp_path / "old")
    store_run(night(1, {"net": 1}, name="release", baseline=pinned), tmp_path / "old")
    out = (tmp_path / "old").rename(tmp_path / "new")
    store_run(night(2, {"net": 1}, keep_runs=1), out)
    assert (out / pinned.name).exists()


@pytest.mark.usefixtures("no_pages")
def test_runs_with_overrides_displace_no_nightly_run_and_are_pruned_in_their_turn(nightly, tmp_path):
    nights = [nightly({"net": 1}, keep_runs=2) for _ in range(2)]
    what_ifs = [nightly({"net": 1}, keep_runs=2, overrides=(f"level: {at}",)) for at in range(3)]
    assert stored_runs(tmp_path) == nights + what_ifs
    nights = [nightly({"net": 1}, keep_runs=2) for _ in range(3)]
    assert stored_runs(tmp_path) == nights[1:]
