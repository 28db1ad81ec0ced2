"""Find and remove the cache's files. The folder may hold a user's files, which must never be touched."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

DATABASE = "cache.db"
# An empty file beside the database, which shows that npusweep made the database even if that is damaged.
MARKER = f"{DATABASE}.npusweep"
# diskcache puts values of at least this size in separate files, so with this setting none is. No other
# program is likely to use the same setting, so it also identifies a database whose marker is missing.
MIN_FILE_BYTES = 2**31
_DISKCACHE_TABLES = {"Cache", "Settings"}
_IS_LAID_OUT_AS_OURS = f"""
    SELECT 1 FROM Settings WHERE key = 'disk_min_file_size' AND value = {MIN_FILE_BYTES}
    AND NOT EXISTS (SELECT 1 FROM Cache WHERE key NOT GLOB '*/{"[0-9a-f]" * 64}')
"""


def database_files(folder: Path) -> list[Path]:
    """Return the database file and SQLite's side files, as far as they exist."""
    paths = (folder / f"{DATABASE}{end}" for end in ("", "-wal", "-shm", "-journal"))
    return list(filter(os.path.lexists, paths))


def has_foreign_database(folder: Path) -> bool:
    """Return whether the folder has a file with the database's name that npusweep apparently didn't write."""
    if not database_files(folder):
        return False
    if not (folder / MARKER).exists():
        return not _query(folder, _IS_LAID_OUT_AS_OURS)
    tables = _query(folder, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return bool(tables) and tables.isdisjoint(_DISKCACHE_TABLES)


def claim_database(folder: Path) -> None:
    """Mark the folder's database as npusweep's before it is opened. Raise `OSError` if it is foreign."""
    if has_foreign_database(folder):
        raise FileExistsError(
            f"npusweep did not write the {DATABASE} there. Move that file, or set `cache.folder`."
        )
    folder.mkdir(parents=True, exist_ok=True)
    if not (folder / MARKER).exists():
        (folder / MARKER).touch()


def remove_database(folder: Path) -> None:
    if not has_foreign_database(folder):
        for path in database_files(folder):
            path.unlink(missing_ok=True)


def _query(folder: Path, query: str) -> set[object]:
    """Return the values in a query's first column, or an empty set if the database can't be read.

    The file is opened as immutable, so that SQLite writes nothing and creates no side file.
    """
    address = f"{(folder / DATABASE).absolute().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as file:
            return {row[0] for row in file.execute(query)}
    except (sqlite3.Error, UnicodeError):
        return set()
