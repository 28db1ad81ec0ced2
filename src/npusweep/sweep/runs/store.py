"""The output folder: a run appears in it whole or not at all, and `latest` points at the newest.

The folder may hold the user's own files too, so nothing is replaced or deleted here unless npusweep wrote it.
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
# Holds the lock, drafts, and all that is derived from the runs.
STATE_FOLDER = ".npusweep"
# Every file that npusweep puts into a run's folder. The last is deleted last, since it shows whose run it is.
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
    """Create the folder, and refuse now what would otherwise fail when the work is done."""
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
    """Held by whatever changes the output folder. A thread that holds the lock may take it again."""
    try:
        (out / STATE_FOLDER).mkdir(parents=True, exist_ok=True)
        with FileLock(out.resolve() / STATE_FOLDER / "lock", is_singleton=True):
            yield
    except OSError as error:
        raise NpusweepError(f"{out}: the run could not be written: {error.strerror}") from error


@contextmanager
def add_run(out: Path, started: datetime) -> Iterator[tuple[Path, Path]]:
    """Gives a hidden folder to fill, and the run's folder, which the hidden one becomes after the block."""
    staging = out / STATE_FOLDER / _STAGING
    # Writers take turns, so whatever is staged when the lock is won was left by a killed run.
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
    """Any file that the user added stays, and so does the folder around it."""
    for name in RUN_FILES:
        (folder / name).unlink(missing_ok=True)
    with suppress(OSError):
        folder.rmdir()


def write_whole(out: Path, path: Path, content: bytes) -> None:
    """Replace a file in or below the output folder in one step. Call it with the output folder locked."""
    draft = out / STATE_FOLDER / "draft"
    draft.write_bytes(content)
    draft.replace(path)


def _is_link_to_a_run(path: Path) -> bool:
    """The run may have been deleted since, or renamed and linked again."""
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
    # Relative, so that the output folder can be moved.
    link.symlink_to(folder.name, target_is_directory=True)
    files.rename(folder)
    link.replace(folder.parent / LATEST)


def _unused_folder(out: Path, started: datetime) -> Path:
    stamp = started.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
    # Runs of one second are numbered. Count on from the highest, since pruning may have freed a lower one.
    names = (RUN_NAME.fullmatch(path.name) for path in out.glob(f"{stamp}*"))
    taken = [int(name[2] or 1) for name in names if name]
    folders = (
        out / (stamp if number == 1 else f"{stamp}-{number}") for number in count(max(taken, default=0) + 1)
    )
    return next(folder for folder in folders if not folder.exists())
