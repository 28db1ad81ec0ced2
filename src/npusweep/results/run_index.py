"""Which pairs worked and which failed in each run of an output folder.

A pair that is new, or has never worked, is looked for in every run. This index spares parsing them all each
night. It is derived from the runs, so it is rebuilt if it is lost or damaged.
"""

import zlib
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from npusweep.results.manifest import MANIFEST_FILE, Manifest
from npusweep.results.records import PairKey
from npusweep.results.stored_tables import RESULTS_FILE

# JSON, compressed for the sake of the checksum: one wrong letter would hide a result.
INDEX_FILE = ".pairs"

Status = Literal["ok", "failed"]
_STATUSES: dict[str, Status] = {"o": "ok", "f": "failed"}


class IndexedRun(BaseModel):
    # The size and time of its files when it was indexed.
    signature: str
    # A letter for each of the index's pairs: `o`, `f`, or `-` for one that the run lacks.
    statuses: str
    baselines: tuple[str, ...]


class _Content(BaseModel):
    pairs: list[PairKey] = []
    runs: dict[str, IndexedRun] = {}


class RunIndex:
    def __init__(self, out: Path | None = None) -> None:
        """Without an output folder, the index is kept only in memory."""
        self._path = out and out / INDEX_FILE
        content = _Content()
        with suppress(OSError, zlib.error, ValidationError):
            if self._path:
                content = _Content.model_validate_json(zlib.decompress(self._path.read_bytes()))
        self._places = {key: place for place, key in enumerate(content.pairs)}
        self._runs = content.runs

    def find(self, folder: Path) -> IndexedRun | None:
        run = self._runs.get(folder.name)
        return run if run and run.signature == _signature(folder) else None

    def add(self, folder: Path, manifest: Manifest) -> IndexedRun:
        letters = {row.key: row.status[0] for row in manifest.results}
        for key in letters:
            self._places.setdefault(key, len(self._places))
        statuses = "".join(letters.get(key, "-") for key in self._places)
        run = IndexedRun(signature=_signature(folder), statuses=statuses, baselines=manifest.baselines)
        self._runs[folder.name] = run
        return run

    def status(self, run: IndexedRun, key: PairKey) -> Status | None:
        place = self._places.get(key)
        return None if place is None else _STATUSES.get(run.statuses[place : place + 1])

    def pairs(self, run: IndexedRun) -> list[PairKey]:
        return [key for key, letter in zip(self._places, run.statuses, strict=False) if letter in _STATUSES]

    def save(self, folders: Collection[Path]) -> None:
        """Keeps only these runs. Call it with the output folder locked."""
        runs = {folder.name: self._runs[folder.name] for folder in folders if folder.name in self._runs}
        with suppress(OSError, ValueError):  # ValueError: a folder's name is not valid Unicode
            if self._path and runs:
                content = _Content(pairs=list(self._places), runs=runs)
                self._path.write_bytes(zlib.compress(content.model_dump_json().encode()))


def _signature(folder: Path) -> str:
    parts = []
    for name in (MANIFEST_FILE, RESULTS_FILE):
        with suppress(OSError):
            file = (folder / name).stat()
            parts.append(f"{name} {file.st_size} {file.st_mtime_ns}")
    return ", ".join(parts)
