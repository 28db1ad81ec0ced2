"""The cache's storage: a key-value store of compressed bytes in one SQLite database.

A fault here never fails a run. A damaged entry is a cache miss, and if the database is unusable, the run goes
on without a cache.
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

# SQLite's error codes for problems outside the database, such as a full disk or a lock. Other errors are
# taken to mean that the database is damaged; see `_is_damage`.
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
    """A diskcache backend that returns stored values as raw bytes.

    The default backend would unpickle a value, or read or delete a file, if a damaged or forged row said so.
    """

    def fetch(self, mode: object, filename: object, value: object, read: object) -> object:
        return value

    def remove(self, file_path: object) -> None:
        pass


class CacheDatabase:
    """A key-value store that is opened on first use.

    A damaged database is replaced once. After any other fault, the store warns once and acts as if empty.
    """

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
                with suppress(zlib.error, TypeError):  # a damaged entry fails zlib's checksum
                    stored_key, _, content = zlib.decompress(row).partition(b"\0")
                    if stored_key != key.encode():
                        raise sqlite3.DatabaseError("the database's index points to another key's row")
                    return content
        return None

    def put(self, key: str, content: bytes) -> None:
        if self._usable:
            with self._tolerating_faults():
                self._opened().set(key, zlib.compress(key.encode() + b"\0" + content, 1))

    def close(self) -> None:
        """Evict entries down to the size limit, and close the database.

        Eviction waits until now, because it could otherwise drop entries that this run needs.
        """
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
                # Store every value inside the database, so that a killed run leaves no orphaned file.
                disk_min_file_size=MIN_FILE_BYTES,
                # Don't memory-map the file: if it is truncated, reading the map raises SIGBUS.
                sqlite_mmap_size=0,
            )
            # diskcache's `size` counts the bytes stored outside the database, which is always 0 here. If the
            # counter were damaged, every entry would be evicted on every run.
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
                cause = str(error) or "the database stays locked"
                warnings.warn(f"{self._folder}: going on without the cache: {cause}", stacklevel=1)

    def _is_damage(self, error: Exception) -> bool:
        code = (getattr(error, "sqlite_errorcode", None) or 0) & _PRIMARY_CODE_BITS
        if isinstance(error, OSError | MemoryError | diskcache.Timeout) or code in _OUTSIDE_FAULTS:
            return False
        # SQLite also reports a database with a damaged header as read-only. So the error means damage unless
        # the file really is read-only.
        return os.access(self._folder / DATABASE, os.W_OK)
