import errno
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from npusweep.errors import ConfigError, NpusweepError
from npusweep.sweep.runs.store import add_run, check_output_folder

NOON = datetime(2026, 1, 2, 12, tzinfo=UTC)


def write_run(out, text):
    with add_run(out, NOON) as (files, folder):
        (files / "results.csv").write_text(text)
    return folder


def folders(out):
    return sorted(path.name for path in out.iterdir() if path.is_dir() and path.name != ".npusweep")


def test_latest_follows_the_newest_run_and_survives_a_move(tmp_path):
    out = tmp_path / "out"
    check_output_folder(out)
    write_run(out, "first")
    write_run(out, "second")
    moved = out.rename(tmp_path / "moved")
    assert folders(moved) == ["20260102T120000Z", "20260102T120000Z-2", "latest"]
    assert (moved / "20260102T120000Z/results.csv").read_text() == "first"
    assert (moved / "latest/results.csv").read_text() == "second"


def test_a_full_disk_leaves_the_earlier_run_and_nothing_else(tmp_path):
    def fill_the_disk():
        with add_run(tmp_path, NOON) as (files, _):
            (files / "results.csv").write_text("half")
            assert folders(tmp_path) == ["20260102T120000Z", "latest"]
            raise OSError(errno.ENOSPC, "No space left on device")

    write_run(tmp_path, "first")
    with pytest.raises(NpusweepError, match="No space left"):
        fill_the_disk()
    assert not (tmp_path / ".npusweep/incomplete").exists()
    assert folders(tmp_path) == ["20260102T120000Z", "latest"]
    assert (tmp_path / "latest/results.csv").read_text() == "first"


def test_what_a_killed_run_left_does_not_reach_the_next(tmp_path):
    (tmp_path / ".npusweep/incomplete/run").mkdir(parents=True)
    (tmp_path / ".npusweep/incomplete/run/stale.csv").touch()
    folder = write_run(tmp_path, "new")
    assert [path.name for path in folder.iterdir()] == ["results.csv"]


def test_simultaneous_runs_each_keep_their_own_files(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda text: write_run(tmp_path, text), "abcd"))
    assert [(folder / "results.csv").read_text() for folder in added] == list("abcd")


def test_an_unusable_output_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ConfigError, match="can't be used as the output folder"):
        check_output_folder(tmp_path / "file")
    (tmp_path / "latest").mkdir()
    with pytest.raises(ConfigError, match="in the way"):
        check_output_folder(tmp_path)
