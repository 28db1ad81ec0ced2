"""Read a YAML or CSV file as text, in whichever encoding an editor or a spreadsheet saved it."""

import logging
from pathlib import Path

from bs4 import UnicodeDammit

from npusweep.errors import ConfigError

# Beautiful Soup warns on stderr about an empty or binary file. The YAML and CSV readers report both.
logging.getLogger("bs4.dammit").addHandler(logging.NullHandler())


def read_text(path: Path, max_bytes: int, format_name: str) -> str:
    """Return the file's text. Raise `ConfigError` if the file is unreadable or too large.

    A byte-order mark decides the encoding. A file without one is read as UTF-8 if it is valid UTF-8, and
    otherwise as Windows-1252.
    """
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as failure:
        raise ConfigError(f"{path}: can't be read: {failure.strerror}.") from None
    if len(content) > max_bytes:
        raise ConfigError(f"{path}: larger than the limit of {max_bytes:,} bytes for {format_name}.")
    return UnicodeDammit(content, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
