"""Which of the runs in an output folder belong to which sweep."""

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
    """Runs are newest first. Any that is dated after `now` comes last, in case its clock was wrong."""

    def __init__(self, path: Path, now: datetime | None = None) -> None:
        self.path = path
        self.reader = RunReader(path)
        self.folders = sorted(
            runs_newest_first(path), key=lambda folder: bool(now and start_of(folder) > now)
        )

    def runs(self) -> Iterator[tuple[Path, IndexedRun]]:
        """Those that can be read."""
        return ((folder, run) for folder in self.folders if (run := self.reader.indexed(folder)))

    def runs_of(self, series: Series) -> list[tuple[Path, IndexedRun]]:
        return [(folder, run) for folder, run in self.runs() if run.series == series]

    def newest_runs(self) -> dict[Series, tuple[Path, IndexedRun]]:
        return {run.series: (folder, run) for folder, run in reversed(list(self.runs())) if run.series}

    def unreadable_runs(self, sweep_name: str) -> list[Path]:
        """Those that may be this sweep's, because what is left of them names no other."""
        return [
            folder
            for folder in self.folders
            if not self.reader.indexed(folder)
            and readable_identity(folder).get("sweep_name") in (sweep_name, None)
        ]

    def history_of(self, series: Series, run: Manifest | None = None) -> History:
        """The series' own runs come first, then the sweep's other runs, then runs that may be any sweep's.

        One of the last kind is left out unless it has a pair in common with `run`.
        """
        keys = [row.key for row in run.results] if run else []
        ranks = dict.fromkeys(self.unreadable_runs(series.sweep_name), 0)
        for folder, earlier in self.runs():
            if earlier.series and earlier.series.sweep_name == series.sweep_name:
                ranks[folder] = 0 if earlier.series == series else 2 if earlier.series.overrides else 1
            elif earlier.may_be_any_sweeps and any(self.reader.index.status(earlier, key) for key in keys):
                # A run that has only lost its run.json keeps its place in time.
                ranks[folder] = 0 if earlier.series is None and earlier.is_bare else 3
        folders = sorted((folder for folder in self.folders if folder in ranks), key=ranks.__getitem__)
        return History(folders, self.reader, self._vanished_run())

    def add(self, folder: Path, run: Manifest) -> None:
        """Take note of a run that was just stored, so that it need not be parsed for the index."""
        self.folders.insert(0, folder)
        self.reader.index.add(folder, run)

    def save_index(self) -> None:
        """Call it with the output folder locked."""
        self.reader.index.save(self.folders)

    def _vanished_run(self) -> str | None:
        latest = self.path / LATEST
        return latest.readlink().name if not self.folders and latest.is_symlink() else None


def pinned_run(baseline: str | None, out: Path, series: Series, now: datetime) -> Path | None:
    """The folder of a pinned baseline. Another output folder stands for its newest run of this sweep."""
    if not baseline or is_the_output_folder(path := Path(baseline), out):
        return None
    if not is_run(parent := _without_latest(path)):
        other = OutputFolder(parent, now)
        if runs := other.runs_of(series) or other.runs_of(series.without_overrides):
            return runs[0][0].resolve()
    return run_folder(path)


def is_the_output_folder(baseline: Path, out: Path) -> bool:
    """The output folder and its `latest` move on with every run, so as a baseline they pin nothing."""
    return _without_latest(baseline).resolve() == out.resolve()


def _without_latest(path: Path) -> Path:
    return path.parent if path.name == LATEST else path
