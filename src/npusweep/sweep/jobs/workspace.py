"""A run's scratch folder, under `.work` in the output folder.

The folder holds a marker file for as long as the run lasts. Tasks poll for the marker, even from other
machines, and stop their child processes when it is gone.
"""

import os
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
# This file contains its folder's name. That proves that npusweep made the folder and that the folder is not a
# user's copy, so it is safe to delete.
_OWNER_MARKER = "npusweep-workspace"


@dataclass(frozen=True)
class Workspace:
    root: Path

    def is_open(self) -> bool:
        return (self.root / _OPEN_MARKER).exists()

    def new_folder(self) -> Path:
        return Path(mkdtemp(dir=self.root))


@contextmanager
def open_workspace(out: Path) -> Iterator[Workspace]:
    """Create a workspace for the duration of the block. Leaving the block stops its child processes.

    The workspace lies in the output folder, because workers on other machines share that folder anyway.
    """
    root = out.absolute() / _FOLDER / uuid4().hex
    with ExitStack() as stack:
        try:
            root.parent.mkdir(parents=True, exist_ok=True)
            _remove_abandoned(root.parent)
            # The lock is taken before the folder exists, so that no other run can think the folder abandoned.
            stack.enter_context(FileLock(root.with_suffix(".lock")))
            stack.callback(_remove, root)
            root.mkdir()
            (root / _OWNER_MARKER).write_bytes(os.fsencode(root.name))
            (root / _OPEN_MARKER).touch()
        except OSError as error:
            raise ConfigError(
                f"{out}: can't write to {_FOLDER} in the output folder: {error.strerror}."
            ) from None
        yield Workspace(root)


def _remove_abandoned(folder: Path) -> None:
    """Remove the workspaces of killed runs, which are the ones whose locks are free."""
    for root in folder.iterdir():
        with suppress(OSError):
            if _is_workspace(root):
                with FileLock(root.with_suffix(".lock"), blocking=False):
                    _remove(root)


def _is_workspace(root: Path) -> bool:
    marker = root / _OWNER_MARKER
    return not root.is_symlink() and marker.is_file() and marker.read_bytes() == os.fsencode(root.name)


def _remove(root: Path) -> None:
    with suppress(OSError):
        (root / _OPEN_MARKER).unlink()
    # The jobs' folders are removed first. If the run is killed meanwhile, the owner's marker is still there,
    # and a later run can finish the removal.
    for folder in (*root.glob("*/"), root):
        shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        root.with_suffix(".lock").unlink()
