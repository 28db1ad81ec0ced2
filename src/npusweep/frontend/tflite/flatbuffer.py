"""Read a flatbuffer with bounds checks, since the generated accessors trust every offset and length."""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from flatbuffers.number_types import Int32Flags

from npusweep.errors import ModelError
from npusweep.ir.shapes.facts import NumpyArray

# A flatbuffer table object of the `tflite` package, which has no type annotations.
FlatbufferTable = Any

_OFFSET_BYTES = 4
# The total bytes read may be this many times the file's size. More than once is allowed, because the tables
# of a valid file may share vectors and strings.
_MAX_PASSES = 8


def damaged(cause: str) -> ModelError:
    return ModelError(f"the TFLite file is truncated or damaged: {cause}; copy or export it again.")


def names_of(enumeration: type) -> dict[int, str]:
    return {number: name for name, number in vars(enumeration).items() if not name.startswith("_")}


def integer_field(table: FlatbufferTable, position: int) -> int:
    """Read a table's int32 field by its position in the schema, where `tflite` has no accessor for it."""
    return int(table.GetSlot(_OFFSET_BYTES + 2 * position, 0, Int32Flags))


def integers_field(table: FlatbufferTable, position: int) -> tuple[int, ...]:
    """Read a table's vector of int32 by its position in the schema. An absent vector is returned as empty."""
    offset = table.Offset(_OFFSET_BYTES + 2 * position)
    return tuple(table.GetVectorAsNumpy(Int32Flags, offset).tolist()) if offset else ()


class Flatbuffer:
    """A reader of a file's vectors and strings. It refuses the file if they total far more than its size."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self._left_bytes = _MAX_PASSES * len(content)

    @contextmanager
    def reading(self, place: str) -> Iterator[None]:
        """Turn the errors that accessors raise on a bad offset into a `ModelError` that names `place`."""
        try:
            yield
        except (struct.error, TypeError, ValueError, IndexError, OverflowError):
            raise damaged(f"{place} can't be read from its {len(self.content):,} bytes") from None

    def length(self, table: FlatbufferTable, field: str) -> int:
        """Return the length of a vector of tables. Raise `ValueError` if the file is too small to hold it."""
        count: int = getattr(table, f"{field}Length")()
        if count * _OFFSET_BYTES > len(self.content):
            raise ValueError
        return count

    def tables(self, table: FlatbufferTable, field: str) -> Iterator[FlatbufferTable]:
        count = self.length(table, field)
        self._spend(count * _OFFSET_BYTES)
        return map(getattr(table, field), range(count))

    def array(self, table: FlatbufferTable, field: str) -> NumpyArray:
        """Return a vector of numbers as a numpy view of the file. An absent vector is returned as empty."""
        vector = getattr(table, f"{field}AsNumpy")()
        if not isinstance(vector, np.ndarray):
            return np.empty(0, np.uint8)
        self._spend(vector.nbytes)
        return vector

    def integers(self, table: FlatbufferTable, field: str) -> tuple[int, ...]:
        return tuple(self.array(table, field).tolist())

    def text(self, string: bytes | None) -> str:
        self._spend(len(string or b""))
        return (string or b"").decode(errors="replace").replace("\0", "")

    def _spend(self, size_bytes: int) -> None:
        self._left_bytes -= size_bytes
        if self._left_bytes < 0:
            raise damaged("its tables overlap each other")
