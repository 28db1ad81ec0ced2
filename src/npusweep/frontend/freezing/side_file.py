"""Choose the file for a model's external weights, so that no other model's weights are overwritten.

That file is called the side file. A saved model ends in a stamp, which is a hash of its side file. A later
save uses the stamp to recognise a side file that npusweep wrote and may therefore overwrite.
"""

import itertools
import mmap
import os
from collections.abc import Set
from contextlib import suppress
from pathlib import Path

import onnx

from npusweep.frontend.loading.fingerprint import file_digest
from npusweep.frontend.loading.model_sources import models_in

STAMP_KEY = "npusweep.weights_sha256"


def side_file_for(model_file: Path, in_use: Set[Path]) -> Path:
    """Return the first of `<name>.data`, `<name>.1.data` and so on that is free or may be overwritten."""
    ends = itertools.chain([".data"], (f".{number}.data" for number in itertools.count(1)))
    files = (model_file.with_name(model_file.name + end) for end in ends)
    return next(
        file
        for file in files
        if file.resolve() not in in_use and (not os.path.lexists(file) or _is_left_by(model_file, file))
    )


def stamp(model_file: Path, side_file: Path) -> None:
    """Append the hash of the side file to the model file.

    Protobuf merges concatenated messages, so the appended bytes add an entry to the model's metadata.
    """
    with model_file.open("ab") as file:
        file.write(_stamp_of(side_file))


def _stamp_of(side_file: Path) -> bytes:
    entry = onnx.StringStringEntryProto(key=STAMP_KEY, value=file_digest(side_file).hexdigest())
    return bytes(onnx.ModelProto(metadata_props=[entry]).SerializeToString())


def _is_left_by(model_file: Path, side_file: Path) -> bool:
    """Return whether npusweep wrote `side_file` for `model_file`, and no other model beside it uses it."""
    name = os.fsencode(side_file.name)
    return (
        side_file.is_file()
        and _holds(model_file, name)
        and _holds(model_file, _stamp_of(side_file))
        and not any(_holds(one, name) for one in models_in(model_file.parent) if one.name != model_file.name)
    )


def _holds(path: Path, part: bytes) -> bool:
    if path.is_file():
        # mmap raises ValueError for an empty file.
        with (
            suppress(OSError, ValueError),
            path.open("rb") as file,
            mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content,
        ):
            return content.find(part) >= 0
    return False
