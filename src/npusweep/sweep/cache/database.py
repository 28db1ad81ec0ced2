"""The cache's storage: compressed bytes by key, in one SQLite database.

A fault here never fails a run. A damaged entry is a miss, and an unusable database is done without.
"""

import os
import sqlite3
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import diskcache

from npusweep.sweep.cache.database_files import DATABASE, MIN_FILE_BYTES, claim_database, remove_database
from npusweep.sweep.config.run_options import Caching
from npusweep.sweep.processes.machine import MIB

# SQLite's codes for trouble around the database. Any other failure, of whatever type, comes of damage in it.
_OUTSIDE_FAULTS = {
    sqlite3.SQLITE_BUSY,
    sqlite3.SQLITE_CANTOPEN,
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_LOCKED,
    sqlite3.SQLITE_PERM,
    sqlite3.SQLITE_PROTOCOL,
}
_PRIMARY_CODE_BITS = 0xFF


def cache_folder(caching: Caching, out: Path) -> Path:
    return Path(caching.folder) if caching.folder else out / ".cache"


class _BytesOnly(diskcache.Disk):  # type: ignore[misc]
    """Takes a value as it is. diskcache would unpickle it, or read or delete a file, if its row said so."""

    def fetch(self, mode: object, filename: object, value: object, read: object) -> object:
        return value

    def remove(self, file_path: object) -> None:
        pass


class CacheDatabase:
    """Opened on first use. After a fault that it can't mend, it warns once and acts as if empty."""

    def __init__(self, folder: Path, max_mib: float) -> None:
        self._folder = folder
        self._max_bytes = int(max_mib * MIB)
        self._database: diskcache.Cache | None = None
        self._usable = True
        self._replaced = False

    def get(self, key: str) -> bytes | None:
        if self._usable:
            with self._tolerating_faults():
                row = self._opened().get(key)
                with suppress(zlib.error, TypeError):  # zlib checks its own checksum
                    stored_key, _, content = zlib.decompress(row).partition(b"\0")
                    if stored_key != key.encode():
                        raise sqlite3.DatabaseError("its index leads to another key's row")
                    return content
        return None

    def put(self, key: str, content: bytes) -> None:
        if self._usable:
            with self._tolerating_faults():
                self._opened().set(key, zlib.compress(key.encode() + b"\0" + content, 1))

    def close(self) -> None:
        """Also evicts down to the size limit. Doing so earlier could drop entries that this run needs."""
        if self._database is not None:
            with self._tolerating_faults():
                self._database.cull()
            self._disconnect()

    def _opened(self) -> diskcache.Cache:
        if self._database is None:
            claim_database(self._folder)
            self._database = diskcache.Cache(
                str(self._folder),
                disk=_BytesOnly,
                size_limit=self._max_bytes,
                eviction_policy="least-recently-used",
                cull_limit=0,
                # Every value goes in the database, so a killed run leaves no file that nothing counts.
                disk_min_file_size=MIN_FILE_BYTES,
                # A mapped file that is cut short ends the process with SIGBUS.
                sqlite_mmap_size=0,
            )
            # This counts bytes outside the database. Damaged, it would have every entry evicted on every run.
            self._database.reset("size", 0)
        return self._database

    def _disconnect(self) -> None:
        if self._database is not None:
            with suppress(sqlite3.Error):
                self._database.close()
        self._database = None

    @contextmanager
    def _tolerating_faults(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self._disconnect()
            if not self._replaced and self._is_damage(error):
                self._replaced = True
                with suppress(OSError):
                    remove_database(self._folder)
            else:
                self._usable = False
                cause = str(error) or "it stays locked"
                warnings.warn(f"{self._folder}: going on without the cache: {cause}", stacklevel=1)

    def _is_damage(self, error: Exception) -> bool:
        code = (getattr(error, "sqlite_errorcode", None) or 0) & _PRIMARY_CODE_BITS
        if isinstance(error, OSError | MemoryError | diskcache.Timeout) or code in _OUTSIDE_FAULTS:
            return False
        # A damaged header can make a database read-only too.
        return os.access(self._folder / DATABASE, os.W_OK)
