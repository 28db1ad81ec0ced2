import errno
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from npusweep.errors import ConfigError, NpusweepError
from npusweep.results.store import add_run, check_output_folder

NOON = datetime(2026, 1, 2, 12, tzinfo=UTC)


def writing(text):
    return lambda folder: (folder / "results.csv").write_text(text)


def folders(out):
    return sorted(path.name for path in out.iterdir() if path.is_dir())


def test_latest_follows_the_newest_run_and_survives_a_move(tmp_path):
    out = tmp_path / "out"
    check_output_folder(out)
    add_run(out, NOON, writing("first"))
    add_run(out, NOON, writing("second"))
    moved = out.rename(tmp_path / "moved")
    assert folders(moved) == ["20260102T120000Z", "20260102T120000Z-2", "latest"]
    assert (moved / "20260102T120000Z/results.csv").read_text() == "first"
    assert (moved / "latest/results.csv").read_text() == "second"


def test_a_full_disk_leaves_the_earlier_run_and_nothing_else(tmp_path):
    def fill_the_disk(folder):
        writing("half")(folder)
        assert folders(tmp_path) == [".incomplete", "20260102T120000Z", "latest"]
        raise OSError(errno.ENOSPC, "No space left on device")

    add_run(tmp_path, NOON, writing("first"))
    with pytest.raises(NpusweepError, match="No space left"):
        add_run(tmp_path, NOON, fill_the_disk)
    assert folders(tmp_path) == ["20260102T120000Z", "latest"]
    assert (tmp_path / "latest/results.csv").read_text() == "first"


def test_what_a_killed_run_left_does_not_reach_the_next(tmp_path):
    (tmp_path / ".incomplete/run").mkdir(parents=True)
    (tmp_path / ".incomplete/run/stale.csv").touch()
    folder = add_run(tmp_path, NOON, writing("new"))
    assert [path.name for path in folder.iterdir()] == ["results.csv"]


def test_simultaneous_runs_each_keep_their_own_files(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        added = list(pool.map(lambda text: add_run(tmp_path, NOON, writing(text)), "abcd"))
    assert [(folder / "results.csv").read_text() for folder in added] == list("abcd")


def test_an_unusable_output_folder_is_refused(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ConfigError, match="can't be used as the output folder"):
        check_output_folder(tmp_path / "file")
    (tmp_path / "latest").mkdir()
    with pytest.raises(ConfigError, match="in the way"):
        check_output_folder(tmp_path)
