"""Read and write the state that npusweep derives from an output folder's runs and keeps for the next run.

Each file is JSON. It is compressed for the sake of zlib's checksum, because one corrupted digit could hide a
regression.
"""

import warnings
import zlib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ValidationError

from npusweep.sweep.runs.store import STATE_FOLDER, write_whole

State = TypeVar("State", bound=BaseModel)


def read_state(out: Path, name: str, schema: type[State]) -> State:
    """Read a state file. If it is lost or damaged, return an empty state, which the caller then rebuilds."""
    try:
        return schema.model_validate_json(zlib.decompress((out / STATE_FOLDER / name).read_bytes()))
    except (OSError, zlib.error, ValidationError):
        return schema()


def write_state(out: Path, name: str, state: BaseModel) -> None:
    """Write a state file. The output folder must be locked.

    A failure only gives a warning, because the state can be rebuilt from the runs.
    """
    path = out / STATE_FOLDER / name
    try:
        write_whole(out, path, zlib.compress(state.model_dump_json(exclude_defaults=True).encode()))
    except (OSError, ValueError) as error:  # ValueError: a folder's name is not valid Unicode
        warnings.warn(f"{path}: could not be written: {error}", stacklevel=2)
