"""Find the runs in an output folder, including renamed ones, and sort them without parsing them in full."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from npusweep.sweep.runs.manifest import MANIFEST_FILE
from npusweep.sweep.runs.store import RUN_NAME
from npusweep.sweep.runs.stored_tables import LAYERS_FILE, RESULTS_FILE

_RUN_FILES = (MANIFEST_FILE, RESULTS_FILE, LAYERS_FILE, "changes.csv")
# `started` is the second key of run.json, so it can still be found if the file is truncated.
_STARTED = re.compile(rb'"started":\s*"([^"]+)"')
_HEAD_BYTES = 256


def is_run(folder: Path) -> bool:
    """Return whether the folder has at least two of a run's files.

    A run may have lost some of its files, but a single file with such a name may be another program's.
    """
    try:
        return sum((folder / name).is_file() for name in _RUN_FILES) > 1
    except OSError:  # such as for lost+found, which only root may enter
        return False


def runs_newest_first(out: Path) -> list[Path]:
    """Return the runs' folders by start time, skipping hidden folders and links such as `latest`."""
    try:
        entries = [path for path in out.iterdir() if not (path.name.startswith(".") or path.is_symlink())]
    except OSError:
        return []
    folders = [path for path in entries if _is_run_or_remnant(path)]
    return sorted(folders, key=lambda folder: (start_of(folder), _number(folder), folder.name), reverse=True)


def _is_run_or_remnant(folder: Path) -> bool:
    """Return whether the folder is a run of npusweep's, possibly a damaged one.

    The files' content is checked, because a user's folder may have the same folder name and file names.
    """
    head = b""
    with suppress(OSError), (folder / MANIFEST_FILE).open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b'"schema_version"' in head:
        return is_run(folder) or bool(RUN_NAME.fullmatch(folder.name))
    # run.json is lost, overwritten or another program's, so look for npusweep's columns in layers.csv.
    with suppress(OSError), (folder / LAYERS_FILE).open("rb") as file:
        return is_run(folder) and b"model,device,variant,layer," in file.read(_HEAD_BYTES)
    return False


def start_of(folder: Path) -> datetime:
    """Return a run's start time from run.json, or else its folder's name, or else results.csv's mtime."""
    with suppress(OSError, ValueError, OverflowError), (folder / MANIFEST_FILE).open("rb") as file:
        if started := _STARTED.search(file.read(_HEAD_BYTES)):
            return datetime.fromisoformat(started[1].decode()).astimezone(UTC)
    with suppress(ValueError):
        if name := RUN_NAME.match(folder.name):
            return datetime.fromisoformat(name[1])
    with suppress(OSError):
        return datetime.fromtimestamp((folder / RESULTS_FILE).stat().st_mtime, UTC)
    return datetime.fromtimestamp(0, UTC)


def _number(folder: Path) -> int:
    """Return the run's number among the runs that started in the same second, or 0 if it was renamed."""
    name = RUN_NAME.fullmatch(folder.name)
    return int(name[2] or 1) if name else 0
