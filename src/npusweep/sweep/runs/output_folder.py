"""Work out which of the runs in an output folder belong to which sweep."""

from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from npusweep.sweep.config.identity import Series
from npusweep.sweep.runs.history import History
from npusweep.sweep.runs.manifest import Manifest, readable_identity
from npusweep.sweep.runs.run_index import IndexedRun
from npusweep.sweep.runs.run_listing import is_run, runs_newest_first, start_of
from npusweep.sweep.runs.run_reader import RunReader
from npusweep.sweep.runs.store import LATEST
from npusweep.sweep.runs.stored_run import run_folder


class OutputFolder:
    """The runs in an output folder, newest first.

    A run that is dated after `now` comes last, because the clock was probably wrong when it was made.
    """

    def __init__(self, path: Path, now: datetime | None = None) -> None:
        self.path = path
        self.reader = RunReader(path)
        self.folders = sorted(
            runs_newest_first(path), key=lambda folder: bool(now and start_of(folder) > now)
        )

    def runs(self) -> Iterator[tuple[Path, IndexedRun]]:
        """Return the folder and the index entry of each run that can be read."""
        return ((folder, run) for folder in self.folders if (run := self.reader.indexed(folder)))

    def runs_of(self, series: Series) -> list[tuple[Path, IndexedRun]]:
        return [(folder, run) for folder, run in self.runs() if run.series == series]

    def newest_runs(self) -> dict[Series, tuple[Path, IndexedRun]]:
        return {run.series: (folder, run) for folder, run in reversed(list(self.runs())) if run.series}

    def unreadable_runs(self, sweep_name: str) -> list[Path]:
        """Return the unreadable runs that may belong to this sweep, because they name no other sweep."""
        return [
            folder
            for folder in self.folders
            if not self.reader.indexed(folder)
            and readable_identity(folder).get("sweep_name") in (sweep_name, None)
        ]

    def history_of(self, series: Series, run: Manifest | None = None) -> History:
        """Return the runs that a run of `series` may be compared with, in order of preference.

        First come the series' own runs, then the sweep's runs without overrides, then its runs with other
        overrides. Last come runs whose sweep is uncertain, but only if they share a pair with `run`.
        """
        keys = [row.key for row in run.results] if run else []
        ranks = dict.fromkeys(self.unreadable_runs(series.sweep_name), 0)
        for folder, earlier in self.runs():
            if earlier.series and earlier.series.sweep_name == series.sweep_name:
                ranks[folder] = 0 if earlier.series == series else 2 if earlier.series.overrides else 1
            elif earlier.may_be_any_sweeps and any(self.reader.index.status(earlier, key) for key in keys):
                # A run that is unnamed only because its run.json is lost ranks with the series' own runs.
                ranks[folder] = 0 if earlier.series is None and earlier.is_bare else 3
        folders = sorted((folder for folder in self.folders if folder in ranks), key=ranks.__getitem__)
        return History(folders, self.reader, self._vanished_run())

    def add(self, folder: Path, run: Manifest) -> None:
        """Add a run that was just stored, so that it need not be read back for the index."""
        self.folders.insert(0, folder)
        self.reader.index.add(folder, run)

    def save_index(self) -> None:
        """Write the index of runs to disk. The output folder must be locked."""
        self.reader.index.save(self.folders)

    def _vanished_run(self) -> str | None:
        latest = self.path / LATEST
        return latest.readlink().name if not self.folders and latest.is_symlink() else None


def pinned_run(baseline: str | None, out: Path, series: Series, now: datetime) -> Path | None:
    """Return the folder of the run that `baseline` pins, or None if it pins no run.

    If `baseline` is another output folder, the pinned run is that folder's newest run of this sweep.
    """
    if not baseline or is_the_output_folder(path := Path(baseline), out):
        return None
    if not is_run(parent := _without_latest(path)):
        other = OutputFolder(parent, now)
        if runs := other.runs_of(series) or other.runs_of(series.without_overrides):
            return runs[0][0].resolve()
    return run_folder(path)


def is_the_output_folder(baseline: Path, out: Path) -> bool:
    """Return whether `baseline` is the output folder or its `latest`, which change with every run."""
    return _without_latest(baseline).resolve() == out.resolve()


def _without_latest(path: Path) -> Path:
    return path.parent if path.name == LATEST else path
