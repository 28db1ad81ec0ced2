"""A run's scratch folder, under `.work` in the output folder.

It holds a marker file while the run lasts. Tasks poll for that, also from other machines, and stop their
child processes when it is gone.
"""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import mkdtemp
from uuid import uuid4

from filelock import FileLock

from npusweep.errors import ConfigError

_FOLDER = ".work"
_OPEN_MARKER = "open"


@dataclass(frozen=True)
class Workspace:
    root: Path

    def is_open(self) -> bool:
        return (self.root / _OPEN_MARKER).exists()

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.root))


@contextmanager
def open_workspace(out: Path) -> Iterator[Workspace]:
    """Leaving the block, as on Ctrl-C, stops the child processes that work in it.

    It lies in the output folder, which workers on other machines share anyway.
    """
    root = out.absolute() / _FOLDER / uuid4().hex
    with ExitStack() as stack:
        try:
            root.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(root.parent)
            # Locked before it exists, so that no other run can take it for abandoned.
            stack.enter_context(FileLock(root.with_suffix(".lock")))
            stack.callback(_remove, root)
            root.mkdir()
            (root / _OPEN_MARKER).touch()
        except OSError as error:
            raise ConfigError(f"{out}: can't write to the output folder: {error.strerror}.") from None
        yield Workspace(root)


def _remove_abandoned(folder: Path) -> None:
    """Remove the workspaces of killed runs. Theirs are the locks that can be taken."""
    for root in folder.iterdir():
        if root.is_dir():
            with suppress(OSError), FileLock(root.with_suffix(".lock"), blocking=False):
                _remove(root)


def _remove(root: Path) -> None:
    with suppress(OSError):
        (root / _OPEN_MARKER).unlink()
    shutil.rmtree(root, ignore_errors=True)
    with suppress(OSError):
        root.with_suffix(".lock").unlink()
