"""Add runs to the output folder atomically, and keep the link `latest` pointing at the newest run.

The folder may hold the user's own files too, so nothing is replaced or deleted unless npusweep wrote it.
"""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import FileLock

from npusweep.errors import ConfigError, NpusweepError
from npusweep.sweep.runs.migrations.name_file import NAME_FILE

LATEST = "latest"
RUN_NAME = re.compile(r"(\d{8}T\d{6}Z)(?:-(\d+))?")
# The hidden folder for the lock, for files that are still being written, and for state derived from the runs.
STATE_FOLDER = ".npusweep"
# Every file that npusweep puts into a run's folder, in the order of deletion. run.json goes last, so that a
# partly deleted run still shows which sweep it belongs to.
RUN_FILES = (
    "report.html",
    "summary.md",
    "layers.csv",
    "advice.csv",
    "passes.csv",
    "changes.csv",
    "results.csv",
    "npusweep-accepted.txt",
    NAME_FILE,
    "run.json",
)
_STAGING = "incomplete"


def check_output_folder(out: Path) -> None:
    """Create the output folder, or raise `ConfigError` now if storing a run there would fail later."""
    try:
        (out / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"{out}: can't be used as the output folder: {error.strerror}") from error
    latest = out / LATEST
    if os.path.lexists(latest) and not _is_link_to_a_run(latest):
        raise ConfigError(f"{latest}: is in the way of the link to the newest run. Move or rename it.")


@contextmanager
def locked(out: Path) -> Iterator[None]:
    """Hold the lock that every change to the output folder needs. The lock is re-entrant."""
    try:
        (out / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(out.resolve() / STATE_FOLDER / "lock", is_singleton=True):
            yield
    except OSError as error:
        raise NpusweepError(f"{out}: the run could not be written: {error.strerror}") from error


@contextmanager
def add_run(out: Path, started: datetime) -> Iterator[tuple[Path, Path]]:
    """Yield a hidden staging folder to fill, and the run's folder, which it becomes after the block."""
    staging = out / STATE_FOLDER / _STAGING
    # Only the lock's holder uses the staging folder, so anything found there was left by a killed run.
    with locked(out):
        shutil.rmtree(staging, ignore_errors=True)
        try:
            files, folder = staging / "run", _unused_folder(out, started)
            files.mkdir(parents=True)
            yield files, folder
            _publish(files, folder)
        finally:
            shutil.rmtree(staging, ignore_errors=True)


def delete_run(folder: Path) -> None:
    """Delete a run's files. Any file that the user added is kept, and then so is the folder."""
    for name in RUN_FILES:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def write_whole(out: Path, path: Path, content: bytes) -> None:
    """Replace a file in or below the output folder atomically. The output folder must be locked."""
    draft = out / STATE_FOLDER / "draft"
    draft.write_bytes(content)
    draft.replace(path)


def _is_link_to_a_run(path: Path) -> bool:
    """Return whether `path` links to a run beside it. That run may have been deleted or renamed."""
    if not path.is_symlink():
        return False
    target = path.resolve()
    is_run = RUN_NAME.fullmatch(target.name) or (target / "run.json").is_file()
    return bool(is_run) and target.parent == path.parent.resolve()


def _publish(files: Path, folder: Path) -> None:
    link = files.with_name(LATEST)
    for path in files.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    # The link is relative, so that the output folder can be moved.
    link.symlink_to(folder.name, target_is_directory=True)
    files.rename(folder)
    link.replace(folder.parent / LATEST)


def _unused_folder(out: Path, started: datetime) -> Path:
    stamp = started.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
    # Runs that start in the same second are numbered. Continue from the highest number, because pruning may
    # have freed a lower one and reusing it would put the runs out of order.
    names = (RUN_NAME.fullmatch(path.name) for path in out.glob(f"{stamp}*"))
    taken = [int(name[2] or 1) for name in names if name]
    folders = (
        out / (stamp if number == 1 else f"{stamp}-{number}") for number in count(max(taken, default=0) + 1)
    )
    return next(folder for folder in folders if not folder.exists())
