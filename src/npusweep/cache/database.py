"""The cache's storage: compressed bytes by key, in one SQLite database.

A fault here never fails a run. A damaged entry is a miss, and an unusable database is done without.
"""

import sqlite3
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import diskcache

from npusweep.config.sweep_operation import Caching
from npusweep.processes.machine import MIB

DATABASE = "cache.db"
FAULTS = (OSError, sqlite3.Error, diskcache.Timeout)


def cache_folder(caching: Caching, out: Path) -> Path:
    return Path(caching.folder) if caching.folder else out / ".cache"


def database_files(folder: Path) -> list[Path]:
    """SQLite's own files only, since the user may keep others in the folder."""
    return [path for end in ("", "-wal", "-shm") if (path := folder / f"{DATABASE}{end}").exists()]


def remove_database(folder: Path) -> None:
    for path in database_files(folder):
        path.unlink(missing_ok=True)


class Store:
    """Opened on first use. After a fault that it can't mend, it warns once and acts as if empty."""

    def __init__(self, folder: Path, max_mib: float) -> None:
        self._folder = folder
        self._max_bytes = int(max_mib * MIB)
        self._database: diskcache.Cache | None = None
        self._usable = True
        self._replaced = False

    def get(self, key: str) -> bytes | None:
        if self._usable:
            with self._tolerating_faults(), suppress(zlib.error, TypeError):  # zlib checks its own checksum
                return zlib.decompress(self._opened().get(key, b""))
        return None

    def put(self, key: str, content: bytes) -> None:
        if self._usable:
            with self._tolerating_faults():
                self._opened().set(key, zlib.compress(content, 1))

    def close(self) -> None:
        """Also evicts down to the size limit. Doing so earlier could drop entries that this run needs."""
        if self._database is not None:
            with self._tolerating_faults():
                self._database.cull()
            self._disconnect()

    def _opened(self) -> diskcache.Cache:
        if self._database is None:
            self._database = diskcache.Cache(
                str(self._folder),
                size_limit=self._max_bytes,
                eviction_policy="least-recently-used",
                cull_limit=0,
                # Every value goes in the database, so a killed run leaves no file that nothing counts.
                disk_min_file_size=2**31,
                # A mapped file that is cut short ends the process with SIGBUS.
                sqlite_mmap_size=0,
            )
        return self._database

    def _disconnect(self) -> None:
        if self._database is not None:
            with suppress(*FAULTS):
                self._database.close()
        self._database = None

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except FAULTS as error:
            self._disconnect()
            # DatabaseError itself means corruption. Its subclasses mean a full disk, a lock or no permission.
            if type(error) is sqlite3.DatabaseError and not self._replaced:
                self._replaced = True
                with suppress(OSError):
                    remove_database(self._folder)
            else:
                self._usable = False
                cause = str(error) or "it stays locked"
                warnings.warn(f"{self._folder}: going on without the cache: {cause}", stacklevel=1)
