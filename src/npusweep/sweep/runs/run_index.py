"""An index of an output folder's runs: the series of each run, and which of its pairs succeeded or failed.

The index saves parsing every run each night. It is derived from the runs, so it is rebuilt if it is lost or
damaged.
"""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import BaseModel

from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.manifest import MANIFEST_FILE, Manifest
from npusweep.sweep.runs.migrations.name_file import NAME_FILE, is_adopted
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.state_files import read_state, write_state
from npusweep.sweep.runs.stored_tables import RESULTS_FILE

_INDEX_FILE = "index"

PairStatus = Literal["ok", "failed"]
_STATUSES: dict[str, PairStatus] = {"o": "ok", "f": "failed"}


class IndexedRun(BaseModel):
    """The index's summary of one stored run."""

    # The sizes and modification times of the run's files when it was indexed, to detect a later change.
    signature: str
    run_id: str
    # None if the run doesn't say which sweep it belongs to.
    series: Series | None
    sweep_file: str | None
    # Whether run.json is unreadable, so that only the results are known.
    is_bare: bool
    has_slowdown_gate: bool
    # Whether the run's sweep is uncertain: the run names none, or a sweep has only adopted it.
    may_be_any_sweeps: bool
    code_hash: str
    # One letter for each pair in the index: `o` for ok, `f` for failed, or `-` if the run lacks the pair.
    statuses: str
    baselines: tuple[str, ...]


class _StoredIndex(BaseModel):
    pairs: list[PairKey] = []
    runs: dict[str, IndexedRun] = {}


class RunIndex:
    def __init__(self, out: Path | None = None) -> None:
        """Load the index of the output folder `out`. If that is None, the index is kept only in memory."""
        self._out = out
        content = read_state(out, _INDEX_FILE, _StoredIndex) if out else _StoredIndex()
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
        run = IndexedRun(
            signature=_signature(folder),
            run_id=manifest.run_id,
            series=manifest.series if manifest.sweep_name else None,
            sweep_file=manifest.sweep_file,
            is_bare=manifest.is_bare,
            has_slowdown_gate=manifest.max_slowdown_percent is not None,
            may_be_any_sweeps=not manifest.sweep_name or is_adopted(folder),
            code_hash=manifest.code_hash,
            statuses=statuses,
            baselines=manifest.baselines,
        )
        self._runs[folder.name] = run
        return run

    def status(self, run: IndexedRun, key: PairKey) -> PairStatus | None:
        place = self._places.get(key)
        return None if place is None else _STATUSES.get(run.statuses[place : place + 1])

    def pairs(self, run: IndexedRun) -> list[PairKey]:
        return [key for key, letter in zip(self._places, run.statuses, strict=False) if letter in _STATUSES]

    def save(self, folders: Collection[Path]) -> None:
        """Write the index, dropping every run that is not in `folders`. The output folder must be locked."""
        runs = {folder.name: self._runs[folder.name] for folder in folders if folder.name in self._runs}
        if self._out and runs:
            write_state(self._out, _INDEX_FILE, _StoredIndex(pairs=list(self._places), runs=runs))


def _signature(folder: Path) -> str:
    parts = []
    for name in (MANIFEST_FILE, RESULTS_FILE, NAME_FILE):
        with suppress(OSError):
            file = (folder / name).stat()
            parts.append(f"{name} {file.st_size} {file.st_mtime_ns}")
    return ", ".join(parts)
