"""The output folder: a run appears in it whole or not at all, and `latest` points at the newest."""

import os
import re
import shutil
import warnings
from collections.abc import Callable, Collection, Set
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from tempfile import TemporaryFile

from filelock import BaseFileLock, FileLock
from pydantic import TypeAdapter, ValidationError

from npusweep.errors import ConfigError, NpusweepError
from npusweep.results.records import PairKey

LATEST = "latest"
RUN_NAME = re.compile(r"(\d{8}T\d{6}Z)(?:-(\d+))?")
_STAGING = ".incomplete"
# In a run whose slowdown gate broke, until that verdict has been delivered.
_UNREPORTED = ".unreported"
_PAIR_KEYS = TypeAdapter(list[PairKey])


def check_output_folder(out: Path) -> None:
    """Create the folder, and refuse now what would otherwise fail when the work is done."""
    try:
        out.mkdir(parents=True, exist_ok=True)
        TemporaryFile(dir=out).close()
    except OSError as error:
        raise ConfigError(f"{out}: can't be used as the output folder: {error.strerror}") from error
    latest = out / LATEST
    if latest.exists() and not latest.is_symlink():
        raise ConfigError(f"{latest}: is in the way of the link to the newest run. Move or rename it.")


def add_run(out: Path, started: datetime, write: Callable[[Path], None]) -> Path:
    """Have `write` fill a hidden folder, then rename that into place. Returns the run's folder."""
    staging = out / _STAGING
    try:
        # Writers take turns, so whatever is staged when the lock is won was left by a killed run.
        with writers_lock(out):
            shutil.rmtree(staging, ignore_errors=True)
            try:
                return _publish(staging, _unused_folder(out, started), write)
            finally:
                shutil.rmtree(staging, ignore_errors=True)
    except OSError as error:
        raise NpusweepError(f"{out}: the run could not be written: {error.strerror}") from error


def mark_unreported(folder: Path, keys: Collection[PairKey]) -> None:
    """Keep later runs from being compared with these pairs' results until `mark_reported` is called."""
    (folder / _UNREPORTED).write_bytes(_PAIR_KEYS.dump_json(list(keys)))


def unreported_pairs(folder: Path, otherwise: Collection[PairKey]) -> Set[PairKey]:
    """The pairs that `mark_unreported` was given, or `otherwise` if its mark is there and can't be read."""
    try:
        return set(_PAIR_KEYS.validate_json((folder / _UNREPORTED).read_bytes()))
    except FileNotFoundError:
        return set()
    except (OSError, ValidationError):
        return set(otherwise)


def mark_reported(folder: Path) -> None:
    """Record that the run's verdict has reached the user, so that later runs may be compared with it.

    If that fails, its slowdowns are only reported once more.
    """
    with suppress(OSError):
        (folder / _UNREPORTED).unlink()


def stored_runs(out: Path) -> list[Path]:
    """Oldest first. A folder that was renamed is the user's own, and is not listed."""
    names = [match for path in out.iterdir() if (match := RUN_NAME.fullmatch(path.name)) and path.is_dir()]
    return [out / name[0] for name in sorted(names, key=lambda name: (name[1], int(name[2] or 1)))]


def prune(out: Path, keep: int, needed: Callable[[], Collection[Path]]) -> None:
    """Delete all but the newest runs. `latest` stays, and so do those that `needed` returns.

    A run is renamed to a hidden folder first, so that no reader sees it half deleted.
    """
    try:
        with writers_lock(out):
            old = stored_runs(out)[:-keep]
            spared = {*needed(), (out / LATEST).resolve()} if old else set()
            for folder in old:
                if folder.resolve() not in spared:
                    shutil.rmtree(out / _STAGING, ignore_errors=True)
                    shutil.rmtree(folder.rename(out / _STAGING))
    except OSError as error:
        warnings.warn(f"{out}: old runs could not be pruned: {error.strerror}", stacklevel=2)


def writers_lock(out: Path) -> BaseFileLock:
    """Held by whatever changes the output folder."""
    return FileLock(out / ".lock")


def replace_file(out: Path, name: str, content: Callable[[], str]) -> None:
    """Rewrite a file that is derived from the stored runs. A failure only warns, since they are safe."""
    draft = out / f".{name}"
    try:
        with writers_lock(out):
            draft.write_text(content(), encoding="utf-8")
            draft.replace(out / name)
    except OSError as error:
        warnings.warn(f"{out / name}: could not be written: {error.strerror}", stacklevel=2)


def _publish(staging: Path, folder: Path, write: Callable[[Path], None]) -> Path:
    files, link = staging / "run", staging / LATEST
    files.mkdir(parents=True)
    write(files)
    for path in files.iterdir():
        with path.open("rb+") as file:
            os.fsync(file.fileno())
    # Relative, so that the output folder can be moved.
    link.symlink_to(folder.name, target_is_directory=True)
    files.rename(folder)
    link.replace(folder.parent / LATEST)
    return folder


def _unused_folder(out: Path, started: datetime) -> Path:
    stamp = started.astimezone(UTC).strftime("%Y%m%dT%H%M%SZ")
    # Runs of one second are numbered. Count on from the highest, since pruning may have freed a lower one.
    taken = [
        int(path.name.partition("-")[2] or 1) for path in stored_runs(out) if path.name.startswith(stamp)
    ]
    folders = (
        out / (stamp if number == 1 else f"{stamp}-{number}") for number in count(max(taken, default=0) + 1)
    )
    return next(folder for folder in folders if not folder.exists())
