"""Keep the references of one series up to date, and say what each pair of a new run is held against."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path

from npusweep.config.sweep_identity import NO_SWEEP_FILE, Series
from npusweep.results.acceptance import accepted_at
from npusweep.results.baseline import StoredRun
from npusweep.results.history import EarlierResult, History
from npusweep.results.manifest import Manifest, bare_manifest
from npusweep.results.output_folder import OutputFolder
from npusweep.results.records import PairKey
from npusweep.results.reference import Reference
from npusweep.results.reference_file import ReferenceFile
from npusweep.results.renames import find_renames
from npusweep.results.run_listing import start_of
from npusweep.results.upgrade import Upgrade


@dataclass(frozen=True)
class Held:
    """What the pairs of a run are held against."""

    earlier: Mapping[PairKey, EarlierResult]
    # By pair, a run that can't be read and may have had a faster result than the reference.
    lost_runs: Mapping[PairKey, str] = field(default_factory=dict)


class ReferenceKeeper:
    """The references of a series. Creating it takes in every run and acceptance that they lack."""

    def __init__(self, out: OutputFolder, series: Series, history: History) -> None:
        self._out, self._series, self._history = out, series, history
        self._file = ReferenceFile(out.path, series)
        self._references = self._file.references
        self._catch_up()

    def hold(self, run: Manifest) -> Held:
        """Take in a new run, which is not in the output folder yet."""
        last = self._history.last_results(run, follow_renames=self._follows_renames(run))
        references = self._take_in(run, self._history, last)
        lost = {key: folder.name for key, one in references.items() if (folder := self._lost_run_after(one))}
        return Held(self._results_at(run, references, last), lost)

    def runs_behind(self, keys: Collection[PairKey]) -> set[str]:
        """The IDs of the runs that these pairs' references came from."""
        return {self._references[key].run_id for key in keys if key in self._references}

    def save(self) -> None:
        self._file.save()

    def _catch_up(self) -> None:
        seen = self._file.seen
        own = dict(self._out.runs_of(self._series))
        events = [
            (start_of(folder), False, folder) for folder in reversed(own) if own[folder].run_id not in seen
        ]
        searched = set(self._history.folders_by_name().values())
        for folder, run in self._out.runs():
            counts = folder in own or (run.series is None and folder in searched)
            if counts and (time := accepted_at(folder)) and (event := f"{run.run_id} {time}") not in seen:
                events.append((time, True, folder))
                seen.add(event)
        for _, is_acceptance, folder in sorted(events, key=lambda event: event[:2]):
            if (stored := self._out.reader.read(folder)) is None:
                continue
            manifest, before = stored.manifest, self._history.before(folder)
            if is_acceptance:
                accepted = (row for row in manifest.results if row.status == "ok")
                self._references.update({row.key: Reference.of(manifest, row) for row in accepted})
            else:
                last = before.last_results(manifest, follow_renames=self._follows_renames(manifest))
                self._take_in(manifest, before, last)
        # If one of these is damaged later, it is known to hide nothing.
        seen.update(folder.name for folder, _ in self._out.runs())

    def _take_in(
        self, run: Manifest, history: History, last: Mapping[PairKey, EarlierResult]
    ) -> dict[PairKey, Reference]:
        """Move the references past this run, and return those that its pairs are held against."""
        found = dict(self._references_for(run, history, last))
        # A pair that fails keeps the reference that it took over, for when it works again.
        self._references.update(found)
        upgrade = Upgrade(run, history, last)
        held = {}
        for row in (row for row in run.results if row.status == "ok"):
            reference = found.get(row.key)
            if reference is None or upgrade.is_only_cause(reference, row):
                self._references[row.key] = Reference.of(run, row)
            else:
                self._references[row.key] = reference = upgrade.carried_over(reference, row)
                if not self._lost_run_after(reference):
                    self._references[row.key] = reference.after(run, row, run.max_slowdown_percent or 0)
            if reference:
                held[row.key] = reference
        self._file.seen.add(run.run_id)
        return held

    def _references_for(
        self, run: Manifest, history: History, last: Mapping[PairKey, EarlierResult]
    ) -> Iterator[tuple[PairKey, Reference]]:
        # A name that returns, as in a rollback, has a reference of its own, yet replaces last night's model.
        previous = history.newest() if self._series.sweep_name != NO_SWEEP_FILE else None
        replacements = find_renames(previous.manifest, run) if previous else {}
        for key in (row.key for row in run.results):
            earlier = last.get(key)
            candidates = [self._known(key)]
            if rename := (earlier and earlier.rename) or replacements.get(key[0]):
                inherited = self._known(rename.old_key(key))
                candidates.append(inherited and replace(inherited, rename=rename))
            if known := list(filter(None, candidates)):
                yield key, min(known, key=lambda one: one.latency_ms)
            elif earlier and earlier.row.status == "ok" and self._may_start_from(earlier.run.manifest):
                yield key, replace(Reference.of(earlier.run.manifest, earlier.row), rename=earlier.rename)

    def _results_at(
        self, run: Manifest, references: Mapping[PairKey, Reference], last: Mapping[PairKey, EarlierResult]
    ) -> dict[PairKey, EarlierResult]:
        """A pair that fails, or has only ever failed, is compared with its last result instead."""
        failed = {row.key for row in run.results if row.status == "failed"}
        results = {key: one for key, one in last.items() if key in failed or one.row.status == "failed"}
        by_run: dict[str, dict[PairKey, Reference]] = defaultdict(dict)
        for key, reference in references.items():
            by_run[reference.run_id][key] = reference
        for run_id, group in by_run.items():
            rows = tuple(one.row for one in group.values())
            stored = self._history.run_with_id(run_id) or StoredRun(
                self._out.path / run_id, bare_manifest(run_id, run.started, rows)
            )
            stored = stored.with_only({row.key for row in rows})
            stored_rows = {row.key: row for row in (*rows, *stored.manifest.results)}
            for key, reference in group.items():
                newest = last.get(key)
                result = EarlierResult(
                    stored,
                    stored_rows[reference.row.key],
                    failed_in=newest.failed_in if newest else None,
                    rename=reference.rename,
                    has_own_results=bool(newest and newest.row.key == key and newest.row.status == "ok"),
                )
                results[key] = result.at(reference.row)
        return results

    def _known(self, key: PairKey) -> Reference | None:
        return self._references.get(key) or self._without_overrides.get(key)

    @cached_property
    def _without_overrides(self) -> Mapping[PairKey, Reference]:
        """A run with overrides starts from the sweep's own references, and never moves them."""
        if not self._series.overrides:
            return {}
        plain = self._series.without_overrides
        return ReferenceKeeper(self._out, plain, self._out.history_of(plain))._references

    def _may_start_from(self, earlier: Manifest) -> bool:
        return bool(self._series.overrides) or not earlier.overrides

    def _follows_renames(self, run: Manifest) -> bool:
        """Runs without a sweep file or a gate are often of unrelated models."""
        return run.max_slowdown_percent is not None or self._series.sweep_name != NO_SWEEP_FILE

    def _lost_run_after(self, reference: Reference) -> Path | None:
        return next((folder for folder, start in self._lost_runs.items() if start > reference.started), None)

    @cached_property
    def _lost_runs(self) -> dict[Path, datetime]:
        unreadable = self._out.unreadable_runs(self._series.sweep_name)
        return {folder: start_of(folder) for folder in unreadable if folder.name not in self._file.seen}
