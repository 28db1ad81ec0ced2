"""`keep_runs`: delete a sweep's old runs, but for those that a comparison still needs."""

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
    """Return the names of the runs that were deleted. Call it with the output folder locked."""
    own = {folder: run for folder, run in out.runs() if run.series and run.series.sweep_name == sweep_name}
    old = list(_old_runs(own, keep))
    # One more run counts than is kept, so that a run of a few pairs can't cost the rest their results.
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
    """A run with overrides counts only against runs with the same, so what-ifs push no nightly run out."""
    newer: Counter[tuple[str, ...]] = Counter()
    for folder, run in own.items():
        # A folder that was renamed is the user's own.
        if run.series and RUN_NAME.fullmatch(folder.name):
            if sum(newer[overrides] for overrides in {(), run.series.overrides}) >= keep:
                yield folder
            newer[run.series.overrides] += 1


def _needed(out: OutputFolder, sweep_name: str, recent: Sequence[IndexedRun]) -> Iterator[Path]:
    newest_by_series = {series: run for series, (_, run) in out.newest_runs().items()}
    yield out.path / LATEST
    for run in (*recent, *newest_by_series.values()):
        for baseline in map(Path, run.baselines):
            # The output folder may have moved since the path was stored.
            yield from (run_folder(baseline), out.path / baseline.name)
    by_series: dict[Series, list[IndexedRun]] = defaultdict(list)
    # However many runs with overrides there have been, the sweep's last run without any counts.
    for run in filter(None, (*recent, newest_by_series.get(Series(sweep_name)))):
        if run.series:
            by_series[run.series].append(run)
    for series, runs in by_series.items():
        yield from _compared_with(out, series, runs)


def _compared_with(out: OutputFolder, series: Series, runs: Sequence[IndexedRun]) -> Iterator[Path]:
    """The runs with the last good results of these runs' pairs, and under a gate with their references."""
    history = out.history_of(series)
    keys = {key for run in runs for key in out.reader.index.pairs(run)}
    yield from history.runs_with_last_good_results(keys)
    if any(run.has_slowdown_gate for run in runs):
        run_ids = ReferenceTracker(out, series).source_run_ids(keys)
        yield from (folder for folder, run in out.runs() if run.run_id in run_ids)
        # If the references are ever rebuilt, this keeps an older and faster run from taking their place.
        accepted = {folder: time for folder, _ in out.runs_of(series) if (time := accepted_at(folder))}
        yield from sorted(accepted, key=accepted.__getitem__)[-1:]
