"""Read stored runs as they are needed, and remember which of them can't be read."""

from functools import lru_cache
from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.sweep.runs.run_index import IndexedRun, RunIndex
from npusweep.sweep.runs.stored_run import StoredRun, read_run


class RunReader:
    """A reader that caches only the last two runs, because a large sweep's run.json has tens of megabytes."""

    def __init__(self, out: Path | None = None) -> None:
        self.index = RunIndex(out)
        # The error message of each run that can't be read, by folder.
        self.unreadable: dict[Path, str] = {}
        self._read_run = lru_cache(maxsize=2)(read_run)

    def read(self, folder: Path) -> StoredRun | None:
        if folder not in self.unreadable:
            try:
                return self._read_run(folder)
            except ConfigError as failure:
                self.unreadable[folder] = str(failure)
        return None

    def indexed(self, folder: Path) -> IndexedRun | None:
        """Return a run's index entry. The run is parsed only if it is not in the index or has changed."""
        if folder not in self.unreadable and (indexed := self.index.find(folder)):
            return indexed
        run = self.read(folder)
        return self.index.add(folder, run.manifest) if run else None

    def forget_parsed_runs(self) -> None:
        self._read_run.cache_clear()
