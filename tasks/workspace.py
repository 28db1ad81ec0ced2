"""A run's scratch folder, which also tells its tasks whether they are still wanted."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

_OPEN_MARKER = "open"


@dataclass(frozen=True)
class Workspace:
    root: Path

    def is_open(self) -> bool:
        return (self.root / _OPEN_MARKER).exists()

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.root))


@contextmanager
def open_workspace() -> Iterator[Workspace]:
    """Leaving the block, as on Ctrl-C, stops the child processes that work in it."""
    with TemporaryDirectory(prefix="npusweep-", ignore_cleanup_errors=True) as root:
        marker = Path(root) / _OPEN_MARKER
        marker.touch()
        try:
            yield Workspace(Path(root))
        finally:
            marker.unlink(missing_ok=True)
