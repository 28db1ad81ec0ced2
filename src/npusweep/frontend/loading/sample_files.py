"""Read the user's sample inputs from an .npz file."""

import zipfile
import zlib
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from npusweep.errors import ConfigError

MAX_BYTES = 2 << 30
_HOW = "write one with numpy.savez(file, INPUT_NAME=array, ...)"


def read_samples(path: Path) -> dict[str, NDArray[Any]]:
    """Return the file's arrays by name, without unpickling anything. Raise `ConfigError` for a bad file."""
    try:
        with path.open("rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            if sum(member.file_size for member in zipfile.ZipFile(file).infolist()) > MAX_BYTES:
                raise ConfigError(f"{path}: unpacks to more than the limit of {MAX_BYTES >> 30} GiB.")
            arrays = {name: _array(path, archive, name) for name in archive.files}
    except OSError as error:
        raise ConfigError(f"{path}: can't be read: {error.strerror or error}.") from None
    except (zipfile.BadZipFile, zlib.error, EOFError):
        raise ConfigError(f"{path}: is not an .npz file, or is damaged; {_HOW}.") from None
    if not arrays:
        raise ConfigError(f"{path}: holds no arrays; {_HOW}.")
    return arrays


def _array(path: Path, archive: Any, name: str) -> NDArray[Any]:
    try:
        array = archive[name]
    except (ValueError, MemoryError) as error:
        cause = "holds Python objects, which are never unpickled" if "pickle" in str(error) else error
        raise ConfigError(f"{path}: '{name}': {cause}; {_HOW}.") from None
    if not isinstance(array, np.ndarray):
        raise ConfigError(f"{path}: '{name}' is not an array; {_HOW}.")
    return array
