"""`Fact` is what is known of a value before the model runs, and `Call` is a node with its inputs' facts.

The operator table is built on this module, and reading a device file needs the table. To keep that quick, the
ONNX libraries are imported only when a rule runs.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias

import numpy as np

from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim, SymbolicShape

if TYPE_CHECKING:
    import onnx
    import onnx_ir as ir

# Inference tracks the contents of values up to this size, which is ample for shapes, axes and paddings.
SMALL_ELEMENTS = 1024

NumpyArray: TypeAlias = np.ndarray[Any, Any]


class Fact(NamedTuple):
    """A value's element type, shape and content, each None when unknown.

    Partly known content has dtype `object` and holds numbers, symbols and None.
    """

    dtype: ir.DataType | None = None
    shape: SymbolicShape | None = None
    content: NumpyArray | None = None
    # The full type of a sequence, a map or an optional. The fields above are None when this is set.
    container: onnx.TypeProto | None = None
    # The type and shape of each tensor in a sequence, if the sequence's length is known.
    parts: tuple[Fact, ...] | None = None

    @property
    def array(self) -> NumpyArray | None:
        """Return the content if all of it is known, and otherwise None."""
        content = self.content
        return None if content is None or content.dtype.kind == "O" else content


UNKNOWN = Fact()


class NotKnownError(Exception):
    """A shape rule or a kernel needs a size or a value that is known only at run time."""


class InputMismatchError(ValueError):
    """A node's inputs don't fit its operator.

    The message is shown to the user, unlike that of a plain `ValueError` from a shape rule.
    """


@cache
def element_type(which: str | int) -> ir.DataType:
    """Return the element type with this ONNX name, such as `INT64`, or with this ONNX type number."""
    import onnx_ir as ir

    return ir.DataType[which] if isinstance(which, str) else ir.DataType(which)


def attribute(node: ir.Node, name: str, default: Any = None) -> Any:
    found = node.attributes.data.get(name)
    return default if found is None else found.value


@dataclass(slots=True)
class Call:
    """A node with the facts of its inputs. Asking for something that is not known raises `NotKnownError`."""

    node: ir.Node
    opset: int
    inputs: Sequence[Fact | None]

    def attribute(self, name: str, default: Any = None) -> Any:
        found = self.node.attributes.data.get(name)
        return default if found is None else found.value

    def has(self, index: int) -> bool:
        return index < len(self.inputs) and self.inputs[index] is not None

    def fact(self, index: int = 0) -> Fact:
        return self.inputs[index] or UNKNOWN

    def shape(self, index: int = 0) -> SymbolicShape:
        shape = (self.inputs[index] or UNKNOWN).shape
        if shape is None:
            raise NotKnownError
        return shape

    def shapes(self) -> list[SymbolicShape]:
        return [self.shape(index) for index in range(len(self.inputs))]

    def content(self, index: int = 0) -> NumpyArray:
        content = self.fact(index).content
        if content is None:
            raise NotKnownError
        return content

    def array(self, index: int = 0) -> NumpyArray:
        array = self.fact(index).array
        if array is None:
            raise NotKnownError
        return array

    def ints(self, index: int, name: str) -> list[int] | None:
        """Return the integers that older opsets give as attribute `name` and newer ones as input `index`."""
        if self.has(index):
            return [int(number) for number in self.array(index).reshape(-1).tolist()]
        listed = self.attribute(name)
        return None if listed is None else list(listed)

    def target(self, index: int) -> list[Dim]:
        """Return the content of an input that holds a shape, with a new symbol for each unknown element."""
        content = self.fact(index).content
        length = dims.size(self.shape(index))
        if length is None or length > SMALL_ELEMENTS:
            raise NotKnownError
        entries = [None] * length if content is None else content.reshape(-1).tolist()
        return [dims.unknown() if entry is None else entry for entry in entries]

    def axis(self, default: int = 0) -> int:
        return positive_axes([self.attribute("axis", default)], len(self.shape()))[0]

    def like_input(self, shape: Sequence[Dim]) -> list[Fact]:
        """Return the facts of a single output that has this shape and the first input's element type."""
        return [Fact(self.fact().dtype, tuple(shape))]


ShapeRule: TypeAlias = Callable[[Call], list[Fact]]


def positive_axes(axes: Sequence[int], rank: int) -> list[int]:
    if any(not -rank <= axis < rank for axis in axes):
        raise ValueError(f"axes {axes} do not fit rank {rank}")
    return [axis % rank for axis in axes]
