"""Apply `keep_runs`: delete a sweep's old runs, except those that a comparison still needs."""

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from npusweep.sweep.config.identity import Series
from npusweep.sweep.gates.acceptance import accepted_at
from npusweep.sweep.gates.reference_tracker import ReferenceTracker
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.run_index import IndexedRun
from npusweep.sweep.runs.store import LATEST, RUN_NAME, delete_run
from npusweep.sweep.runs.stored_run import run_folder


def prune(out: OutputFolder, sweep_name: str, keep: int) -> set[str]:
    """Delete the sweep's old runs and return their names. The output folder must be locked."""
    own = {folder: run for folder, run in out.runs() if run.series and run.series.sweep_name == sweep_name}
    old = list(_old_runs(own, keep))
    # The pairs of one extra run are protected too. Otherwise, a single run of only a few pairs could cause
    # the last results of all the other pairs to be deleted.
    recent = list(own.values())[: keep + 1]
    spared = {folder.resolve() for folder in _needed(out, sweep_name, recent)} if old else set()
    deleted = set()
    try:
        for folder in old:
            if folder.resolve() not in spared:
                delete_run(folder)
                deleted.add(folder.name)
    except OSError as error:
        warnings.warn(f"{out.path}: old runs could not be pruned: {error.strerror}", stacklevel=2)
    return deleted


def _old_runs(own: Mapping[Path, IndexedRun], keep: int) -> Iterator[Path]:
    """Yield the runs that have at least `keep` newer runs.

    A newer run counts only if it has no overrides or the same ones, so experiments push out no nightly run.
    """
    newer: Counter[tuple[str, ...]] = Counter()
    for folder, run in own.items():
        # A run whose folder the user has renamed is never deleted.
        if run.series and RUN_NAME.fullmatch(folder.name):
            if sum(newer[overrides] for overrides in {(), run.series.overrides}) >= keep:
                yield folder
            newer[run.series.overrides] += 1


def _needed(out: OutputFolder, sweep_name: str, recent: Sequence[IndexedRun]) -> Iterator[Path]:
    """Yield the runs to keep: the newest, pinned baselines, and those that pairs are compared with."""
    newest_by_series = {series: run for series, (_, run) in out.newest_runs().items()}
    yield out.path / LATEST
    for run in (*recent, *newest_by_series.values()):
        for baseline in map(Path, run.baselines):
            # The output folder may have moved since the path was stored.
            yield from (run_folder(baseline), out.path / baseline.name)
    by_series: dict[Series, list[IndexedRun]] = defaultdict(list)
    # The sweep's last run without overrides always counts, however many runs with overrides followed it.
    for run in filter(None, (*recent, newest_by_series.get(Series(sweep_name)))):
        if run.series:
            by_series[run.series].append(run)
    for series, runs in by_series.items():
        yield from _compared_with(out, series, runs)


def _compared_with(out: OutputFolder, series: Series, runs: Sequence[IndexedRun]) -> Iterator[Path]:
    """Yield the runs that hold the last successful results of the pairs in `runs`.

    If there is a slowdown gate, also yield the runs that the pairs' references came from.
    """
    history = out.history_of(series)
    keys = {key for run in runs for key in out.reader.index.pairs(run)}
    yield from history.runs_with_last_good_results(keys)
    if any(run.has_slowdown_gate for run in runs):
        run_ids = ReferenceTracker(out, series).source_run_ids(keys)
        yield from (folder for folder, run in out.runs() if run.run_id in run_ids)
        # Keep the last accepted run. If the references were rebuilt without it, an older and faster run would
        # become the reference again.
        accepted = {folder: time for folder, _ in out.runs_of(series) if (time := accepted_at(folder))}
        yield from sorted(accepted, key=accepted.__getitem__)[-1:]
