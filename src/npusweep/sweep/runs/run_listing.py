"""Find every run in an output folder, renamed ones included, and put them in order without parsing them."""

import re
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from npusweep.sweep.runs.manifest import MANIFEST_FILE
from npusweep.sweep.runs.store import RUN_NAME
from npusweep.sweep.runs.stored_tables import LAYERS_FILE, RESULTS_FILE

_RUN_FILES = (MANIFEST_FILE, RESULTS_FILE, LAYERS_FILE, "changes.csv")
# It is the second key of run.json, so it outlasts a file's being cut short.
_STARTED = re.compile(rb'"started":\s*"([^"]+)"')
_HEAD_BYTES = 256


def is_run(folder: Path) -> bool:
    """One file may be lost, and one alone may be another program's."""
    try:
        return sum((folder / name).is_file() for name in _RUN_FILES) > 1
    except OSError:  # such as lost+found, which only root may enter
        return False


def runs_newest_first(out: Path) -> list[Path]:
    """By the time at which they started. Hidden folders are left out, and so are links such as `latest`."""
    try:
        entries = [path for path in out.iterdir() if not (path.name.startswith(".") or path.is_symlink())]
    except OSError:
        return []
    folders = [path for path in entries if _is_run_or_remnant(path)]
    return sorted(folders, key=lambda folder: (start_of(folder), _number(folder), folder.name), reverse=True)


def _is_run_or_remnant(folder: Path) -> bool:
    """A folder of the user's may be named for a time too, and may hold files with the same names."""
    head = b""
    with suppress(OSError), (folder / MANIFEST_FILE).open("rb") as file:
        head = file.read(_HEAD_BYTES)
    if b'"schema_version"' in head:
        return is_run(folder) or bool(RUN_NAME.fullmatch(folder.name))
    # Here run.json is lost, overwritten or another program's, so only npusweep's own columns can tell.
    with suppress(OSError), (folder / LAYERS_FILE).open("rb") as file:
        return is_run(folder) and b"model,device,variant,layer," in file.read(_HEAD_BYTES)
    return False


def start_of(folder: Path) -> datetime:
    """From run.json, or else from the folder's name, or else the time at which its results were written."""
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
    """Its place among the runs of one second."""
    name = RUN_NAME.fullmatch(folder.name)
    return int(name[2] or 1) if name else 0
