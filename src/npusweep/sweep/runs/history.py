"""The earlier runs that a run is compared with, and where among them each pair's last good result lies."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import takewhile
from pathlib import Path
from typing import Self

from npusweep.sweep.comparison.renames import Rename, find_renames
from npusweep.sweep.gates.reference import Reference, with_figures_of
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import PairKey
from npusweep.sweep.runs.run_index import IndexedRun
from npusweep.sweep.runs.run_reader import RunReader
from npusweep.sweep.runs.schema import ResultRow
from npusweep.sweep.runs.stored_run import StoredRun


@dataclass
class _Trace:
    """The newest run in which a pair worked, and the newest after that in which it failed."""

    good: Path | None = None
    failed: Path | None = None


@dataclass(frozen=True)
class EarlierResult:
    """What a pair is compared with. It is a failure only if the pair has never worked."""

    run: StoredRun
    row: ResultRow
    # The name of a later run that was passed over, because the pair failed in it.
    failed_in: str | None = None
    rename: Rename | None = None
    # The row as the run stores it, if `row` is a reference whose figures have moved since.
    stored_row: ResultRow | None = None
    # Whether the pair has worked under its new name too.
    has_own_results: bool = False
    # See `Manifest.inputs_of`. Set for a reference, whose run may be gone.
    inputs: str | None = None

    @property
    def is_guess(self) -> bool:
        """Whether it may be the result of an unrelated model. It can then break a gate, but not pass it."""
        return self.rename is not None and self.rename.is_guess and not self.has_own_results

    def at(self, reference: Reference) -> Self:
        """With a reference's figures in place of the stored ones."""
        row = with_figures_of(reference.row, self.row)
        return replace(self, row=row, stored_row=self.row, inputs=reference.inputs)


class History:
    """Runs are searched in the order given, and each is read only if it is needed."""

    def __init__(
        self, folders: Sequence[Path], reader: RunReader | None = None, vanished_run: str | None = None
    ) -> None:
        self._folders = list(folders)
        self._reader = reader or RunReader()
        # The run that `latest` names in an output folder that has no runs left, and so is not a new one.
        self.vanished_run = vanished_run

    @classmethod
    def pinned(cls, folder: Path) -> Self:
        return cls([folder])

    def before(self, folder: Path) -> "History":
        """The runs that are searched after this one."""
        return History(self._folders[self._folders.index(folder) + 1 :], self._reader)

    def by_npusweep(self, code_hash: str) -> "History":
        """The runs that one version of npusweep made."""
        return History([folder for folder, run in self._runs() if run.code_hash == code_hash], self._reader)

    @property
    def newest_name(self) -> str | None:
        return self._folders[0].name if self._folders else None

    def folders_by_name(self) -> dict[str, Path]:
        return {folder.name: folder for folder in self._folders}

    def newest(self) -> StoredRun | None:
        """The newest run that can be read."""
        return next(filter(None, map(self._reader.read, self._folders)), None)

    def run_with_id(self, run_id: str) -> StoredRun | None:
        folders = (folder for folder, run in self._runs() if run.run_id == run_id)
        return next(filter(None, map(self._reader.read, folders)), None)

    def unreadable_since(self, used: Collection[str]) -> list[str]:
        """Why each run that was passed over can't be read, back to the oldest of those named `used`."""
        unreadable = self._reader.unreadable
        places = [place for place, folder in enumerate(self._folders) if folder.name in used]
        passed = [*takewhile(unreadable.__contains__, self._folders), *self._folders[: max(places or [0])]]
        return [unreadable[folder] for folder in dict.fromkeys(passed) if folder in unreadable]

    def last_results(self, run: Manifest, *, follow_renames: bool) -> dict[PairKey, EarlierResult]:
        """For each of the run's pairs that any earlier run has."""
        keys = [row.key for row in run.results]
        found = self._results_of(keys)
        orphans = [key for key in keys if key not in found or found[key].row.status == "failed"]
        renames = self.renames(run, orphans if follow_renames else (), look_further=True)
        old_keys = {key: rename.old_key(key) for key, rename in renames.items()}
        renamed = self._results_of(set(old_keys.values()))
        for key, old_key in old_keys.items():
            if earlier := renamed.get(old_key):
                # Runs may have been passed over under either name.
                failed_in = found[key].failed_in if key in found else earlier.failed_in
                found[key] = replace(earlier, failed_in=failed_in, rename=renames[key])
        return found

    def runs_with_last_good_results(self, keys: Collection[PairKey]) -> set[Path]:
        """The runs that have these pairs' last good results."""
        return {trace.good for trace in self._traces(keys).values() if trace.good}

    def renames(
        self, run: Manifest, keys: Collection[PairKey], *, look_further: bool
    ) -> dict[PairKey, Rename]:
        """Which of these pairs' models replace one of the newest run that had their device and variant.

        With `look_further`, a run that already has the pairs is passed over, as when they only failed in it.
        """
        pending: dict[tuple[str, str], list[PairKey]] = defaultdict(list)
        for key in keys:
            pending[key[1:]].append(key)
        found: dict[PairKey, Rename] = {}
        for folder, indexed in self._runs() if pending else ():
            lacking: list[PairKey] = []
            for target in pending.keys() & {key[1:] for key in self._reader.index.pairs(indexed)}:
                absent = [key for key in pending[target] if self._reader.index.status(indexed, key) is None]
                if absent or not look_further:
                    lacking += absent
                    del pending[target]
            if lacking and (before := self._reader.read(folder)):
                by_model = find_renames(before.manifest, run)
                found |= {key: by_model[key[0]] for key in lacking if key[0] in by_model}
            if not pending:
                break
        return found

    def _results_of(self, keys: Collection[PairKey]) -> dict[PairKey, EarlierResult]:
        by_folder: dict[Path, dict[PairKey, _Trace]] = defaultdict(dict)
        for key, trace in self._traces(keys).items():
            if folder := trace.good or trace.failed:
                by_folder[folder][key] = trace
        found: dict[PairKey, EarlierResult] = {}
        for folder, traces in by_folder.items():
            # An indexed run may have become unreadable. A new search leaves it out, and goes further back.
            run = self._reader.read(folder)
            found |= _results_in(run, traces) if run else self._results_of(traces)
        return found

    def _traces(self, keys: Collection[PairKey]) -> dict[PairKey, _Trace]:
        traces = {key: _Trace() for key in keys}
        pending = list(traces)
        for folder, run in self._runs() if pending else ():
            for key in pending:
                trace, status = traces[key], self._reader.index.status(run, key)
                if status == "failed":
                    trace.failed = trace.failed or folder
                elif status == "ok":
                    trace.good = folder
            if not (pending := [key for key in pending if traces[key].good is None]):
                break
        return traces

    def _runs(self) -> Iterator[tuple[Path, IndexedRun]]:
        return ((folder, run) for folder in self._folders if (run := self._reader.indexed(folder)))


def _results_in(run: StoredRun, traces: Mapping[PairKey, _Trace]) -> dict[PairKey, EarlierResult]:
    run = run.with_only(traces)
    failures = {key: trace.failed.name for key, trace in traces.items() if trace.failed}
    return {row.key: EarlierResult(run, row, failures.get(row.key)) for row in run.manifest.results}
