"""Read a YAML or CSV file as text, in whichever encoding an editor or a spreadsheet saved it."""

import math
from pathlib import Path

from charset_normalizer import from_bytes

from npusweep.errors import ConfigError

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]


def read_text(path: Path, max_bytes: int, format_name: str) -> str:
    """The encoding is the byte-order mark's, else UTF-8 if valid, else Windows-1252. Raises `ConfigError`."""
    try:
        with path.open("rb") as file:
            content = file.read(max_bytes + 1)
    except OSError as failure:
        raise ConfigError(f"{path}: can't be read: {failure.strerror}.") from None
    if len(content) > max_bytes:
        raise ConfigError(f"{path}: larger than the limit of {max_bytes:,} bytes for {format_name}.")
    # The options turn off the library's judgement of which reading looks most like prose. In files
    # this short it goes wrong, and takes a valid UTF-8 "µNPU" for Windows-1252's "ÂµNPU".
    decoded = from_bytes(
        content,
        cp_isolation=_ENCODINGS,
        steps=1,
        chunk_size=1,
        threshold=math.inf,
        preemptive_behaviour=False,
    ).best()
    if decoded is None:
        raise ConfigError(f"{path}: not text; save it as {format_name}, in UTF-8.")
    return str(decoded)
