"""What npusweep derives from an output folder's runs and keeps for the next run.

Each file is JSON, compressed for the sake of the checksum, since one wrong digit could hide a regression.
"""

import warnings
import zlib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from npusweep.sweep.runs.store import STATE_FOLDER, write_whole

State = TypeVar("State", bound=BaseModel)


def read_state(out: Path, name: str, schema: type[State]) -> State:
    """The schema's defaults if the file is lost or damaged, so that the caller builds it again."""
    try:
        return schema.model_validate_json(zlib.decompress((out / STATE_FOLDER / name).read_bytes()))
    except (OSError, zlib.error, ValidationError):
        return schema()


def write_state(out: Path, name: str, state: BaseModel) -> None:
    """Call it with the output folder locked. A failure only warns, since the runs themselves are safe."""
    path = out / STATE_FOLDER / name
    try:
        write_whole(out, path, zlib.compress(state.model_dump_json(exclude_defaults=True).encode()))
    except (OSError, ValueError) as error:  # ValueError: a folder's name is not valid Unicode
        warnings.warn(f"{path}: could not be written: {error}", stacklevel=2)
