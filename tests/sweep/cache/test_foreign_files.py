"""The cache's folder may hold the user's files, even a file with the same name as the cache's database."""

import sqlite3
from contextlib import closing

import diskcache
import pytest

from npusweep.cli.cache import cache as cache_command
from npusweep.sweep.cache.database import CacheDatabase
from npusweep.sweep.cache.database_files import DATABASE, MARKER

KEY = f"pair/{'0' * 64}"


def write_text_file(folder):
    (folder / DATABASE).write_text("the user's notes")


def write_sqlite_file(folder):
    with closing(sqlite3.connect(folder / DATABASE)) as database, database:
        database.execute("CREATE TABLE boards (name)")


def write_another_programs_cache(folder):
    with diskcache.Cache(str(folder)) as other:
        other["key"] = "value"


def write_side_file(folder):
    (folder / f"{DATABASE}-wal").write_text("the user's notes")


def replace_our_database(folder):
    store_entry(folder)
    (folder / DATABASE).unlink()
    write_sqlite_file(folder)


def store_entry(folder):
    with closing(CacheDatabase(folder, max_mib=1)) as store:
        store.put(KEY, b"value")


@pytest.mark.parametrize(
    "write",
    [write_text_file, write_sqlite_file, write_another_programs_cache, write_side_file, replace_our_database],
)
def test_a_file_that_npusweep_did_not_write_is_left_as_it_is(tmp_path, capsys, write):
    write(tmp_path)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}

    with pytest.warns(UserWarning, match=r"without the cache: npusweep did not write the cache\.db there"):
        store_entry(tmp_path)
    cache_command(folder=tmp_path, clear=True)

    assert capsys.readouterr().out.startswith(f"No cache in {tmp_path}")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_database_without_its_marker_is_known_by_its_content(tmp_path):
    store_entry(tmp_path)
    (tmp_path / MARKER).unlink()
    with closing(CacheDatabase(tmp_path, max_mib=1)) as store:
        assert store.get(KEY) == b"value"
