"""Name and write an output folder's index page, without ever replacing a file of the user's."""

import os
import warnings
from pathlib import Path

from npusweep.sweep.runs.store import write_whole

_NAMES = ("index.html", "npusweep-index.html")
# This title identifies an index that npusweep wrote. The templates base.html and index.html produce it, and
# it must stay the same in every release.
_OWN_TITLE = b"<title>npusweep runs</title>"
_HEAD_BYTES = 1024


def index_name(out: Path) -> str | None:
    """Return the first of the index's names that is unused or holds an index written by npusweep.

    Return None if the user has files of both names.
    """
    return next((name for name in _NAMES if _may_be_replaced(out / name)), None)


def write_index(out: Path, page: str) -> None:
    """Write the index page. The caller must hold the output folder's lock.

    A failure only gives a warning, because the runs themselves are already stored.
    """
    name = index_name(out)
    if name is None:
        warnings.warn(
            f"{out}: no index is written, since {' and '.join(_NAMES)} are your own files", stacklevel=2
        )
        return
    try:
        write_whole(out, out / name, page.encode())
    except OSError as error:
        warnings.warn(f"{out / name}: could not be written: {error.strerror}", stacklevel=2)


def _may_be_replaced(path: Path) -> bool:
    if not os.path.lexists(path):
        return True
    try:
        with path.open("rb") as file:
            return not path.is_symlink() and _OWN_TITLE in file.read(_HEAD_BYTES)
    except OSError:
        return False
