"""The earlier runs that a run is compared with, and where among them each pair's last good result lies.

A result is good if the pair worked, unless it broke the slowdown gate and nobody was told.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from itertools import takewhile
from pathlib import Path
from typing import Self

from npusweep.errors import ConfigError
from npusweep.results.baseline import StoredRun, read_run, run_folder
from npusweep.results.records import PairKey
from npusweep.results.run_index import IndexedRun, RunIndex
from npusweep.results.run_listing import runs_newest_first, start_of
from npusweep.results.schema import ResultRow
from npusweep.results.store import LATEST, unreported_pairs


@dataclass
class _Trace:
    """The runs that matter to one pair."""

    good: Path | None = None
    # The newest run, of those after `good`, in which it failed; and in which it broke the gate unreported.
    failed: Path | None = None
    unreported: Path | None = None


@dataclass(frozen=True)
class Reference:
    """What a pair is compared with: its last good result or, if it never had one, its last failure."""

    run: StoredRun
    row: ResultRow
    # The names of later runs that were passed over, because the pair failed or its verdict was not delivered.
    failed_in: str | None
    unreported_in: str | None


class History:
    """Runs are newest first, and each is read only if it is needed."""

    def __init__(self, folders: Sequence[Path], out: Path | None = None) -> None:
        self._folders = list(folders)
        self._out = out
        self._pinned = out is None
        self._index = RunIndex(out)
        self._read_run = lru_cache(maxsize=2)(read_run)
        self._unreadable: dict[Path, str] = {}

    @classmethod
    def pinned(cls, baseline: Path) -> Self:
        return cls([run_folder(baseline)])

    @classmethod
    def of_folder(cls, out: Path, now: datetime) -> Self:
        """Runs dated after `now` come last, so that one from a wrong clock isn't the newest for ever."""
        return cls(sorted(runs_newest_first(out), key=lambda folder: start_of(folder) > now), out)

    @property
    def newest_name(self) -> str | None:
        return self._folders[0].name if self._folders else None

    @property
    def vanished_run(self) -> str | None:
        """The run that `latest` names in an output folder that has no runs left, and so is not a new one."""
        if self._out is None or self._folders or not (self._out / LATEST).is_symlink():
            return None
        return (self._out / LATEST).readlink().name

    def folders_by_name(self) -> dict[str, Path]:
        return {folder.name: folder for folder in self._folders}

    def newest(self) -> StoredRun | None:
        """The newest run that can be read."""
        return next(filter(None, map(self._read, self._folders)), None)

    def newest_lacking(self, keys: Collection[PairKey]) -> StoredRun | None:
        """The newest run that lacks any of these pairs."""
        for folder, run in self._runs():
            if any(self._index.status(run, key) is None for key in keys):
                return self._read(folder)
        return None

    def unreadable_since(self, used: Collection[str]) -> list[str]:
        """Why each run that was passed over can't be read, back to the oldest of those named `used`."""
        places = [place for place, folder in enumerate(self._folders) if folder.name in used]
        passed = [
            *takewhile(self._unreadable.__contains__, self._folders),
            *self._folders[: max(places or [0])],
        ]
        return [self._unreadable[folder] for folder in dict.fromkeys(passed) if folder in self._unreadable]

    def references(self, keys: Collection[PairKey]) -> dict[PairKey, Reference]:
        """For each of these pairs that any run has."""
        by_folder: dict[Path, dict[PairKey, _Trace]] = defaultdict(dict)
        for key, trace in self._traces(keys).items():
            if folder := trace.good or trace.failed:
                by_folder[folder][key] = trace
        found: dict[PairKey, Reference] = {}
        for folder, traces in by_folder.items():
            # An indexed run may have become unreadable. A new search leaves it out, and goes further back.
            run = self._read(folder)
            found |= _references_in(run, traces) if run else self.references(traces)
        return found

    def references_by_old_name(self, old_keys: Mapping[PairKey, PairKey]) -> dict[PairKey, Reference]:
        """For renamed pairs, by their new keys. Runs may have been passed over under either name."""
        found, since = self.references(set(old_keys.values())), self._traces(old_keys)
        return {
            key: replace(
                found[old_key],
                failed_in=_name(since[key].failed) or found[old_key].failed_in,
                unreported_in=_name(since[key].unreported) or found[old_key].unreported_in,
            )
            for key, old_key in old_keys.items()
            if old_key in found
        }

    def needed_by(self, folders: Collection[Path]) -> set[Path]:
        """The runs that these depend on: their baselines, and those with their pairs' last good results."""
        keys: set[PairKey] = set()
        baselines: set[str] = set()
        for run in filter(None, map(self._indexed, folders)):
            keys.update(self._index.pairs(run))
            baselines.update(run.baselines)
        holders = {trace.good.resolve() for trace in self._traces(keys).values() if trace.good}
        return holders | {run_folder(Path(baseline)) for baseline in baselines}

    def save_index(self) -> None:
        self._index.save(self._folders)

    def _traces(self, keys: Collection[PairKey]) -> dict[PairKey, _Trace]:
        traces = {key: _Trace() for key in keys}
        pending = list(traces)
        for folder, run in self._runs() if pending else ():
            unreported = () if self._pinned else unreported_pairs(folder, pending)
            for key in pending:
                trace, status = traces[key], self._index.status(run, key)
                if status == "failed":
                    trace.failed = trace.failed or folder
                elif status == "ok" and key in unreported:
                    trace.unreported = trace.unreported or folder
                elif status == "ok":
                    trace.good = folder
            if not (pending := [key for key in pending if traces[key].good is None]):
                break
        return traces

    def _runs(self) -> Iterator[tuple[Path, IndexedRun]]:
        return ((folder, run) for folder in self._folders if (run := self._indexed(folder)))

    def _indexed(self, folder: Path) -> IndexedRun | None:
        if folder not in self._unreadable and (indexed := self._index.find(folder)):
            return indexed
        run = self._read(folder)
        return self._index.add(folder, run.manifest) if run else None

    def _read(self, folder: Path) -> StoredRun | None:
        if folder not in self._unreadable:
            try:
                return self._read_run(folder)
            except ConfigError as failure:
                self._unreadable[folder] = str(failure)
        return None


def _references_in(run: StoredRun, traces: Mapping[PairKey, _Trace]) -> dict[PairKey, Reference]:
    rows = [row for row in run.manifest.results if row.key in traces]
    # Pairs may draw on many runs, so each keeps only the rows that are used.
    run = replace(run, manifest=run.manifest.model_copy(update={"results": tuple(rows), "changes": ()}))
    return {
        row.key: Reference(run, row, _name(traces[row.key].failed), _name(traces[row.key].unreported))
        for row in rows
    }


def _name(folder: Path | None) -> str | None:
    return folder.name if folder else None
