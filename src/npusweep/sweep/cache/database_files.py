"""The cache's files. The folder may be the user's own, so a database counts only if npusweep made it."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

DATABASE = "cache.db"
# An empty file beside the database. It shows whose the database is, however badly that is damaged.
MARKER = f"{DATABASE}.npusweep"
# Every value is smaller, and so goes in the database. No other user of diskcache is likely to set this.
MIN_FILE_BYTES = 2**31
_DISKCACHE_TABLES = {"Cache", "Settings"}
_IS_LAID_OUT_AS_OURS = f"""
    SELECT 1 FROM Settings WHERE key = 'disk_min_file_size' AND value = {MIN_FILE_BYTES}
    AND NOT EXISTS (SELECT 1 FROM Cache WHERE key NOT GLOB '*/{"[0-9a-f]" * 64}')
"""


def database_files(folder: Path) -> list[Path]:
    """SQLite's own files only, since the user may keep others in the folder."""
    paths = (folder / f"{DATABASE}{end}" for end in ("", "-wal", "-shm", "-journal"))
    return list(filter(os.path.lexists, paths))


def has_foreign_database(folder: Path) -> bool:
    """Whether a file has the database's name, and nothing shows that npusweep wrote it."""
    if not database_files(folder):
        return False
    if not (folder / MARKER).exists():
        return not _query(folder, _IS_LAID_OUT_AS_OURS)
    tables = _query(folder, "SELECT name FROM sqlite_master WHERE type = 'table'")
    return bool(tables) and tables.isdisjoint(_DISKCACHE_TABLES)


def claim_database(folder: Path) -> None:
    """Call it before the database is opened. Raises `OSError`."""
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
    """The first column, or nothing if the file can't answer. No byte is written, and no side file is made."""
    address = f"{(folder / DATABASE).absolute().as_uri()}?mode=ro&immutable=1"
    try:
        with closing(sqlite3.connect(address, uri=True)) as file:
            return {row[0] for row in file.execute(query)}
    except (sqlite3.Error, UnicodeError):
        return set()
