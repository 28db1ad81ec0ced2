"""Errors for a model that has no static shapes, because a node's inputs don't fit it or a size is unknown."""

from collections.abc import Sequence
from typing import NamedTuple

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.ir.inference.node_names import node_label, operator_name
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact

_MAX_VALUES_SHOWN = 8


class OpenSize(NamedTuple):
    """A tensor whose shape, or a Loop whose iteration count, is known only at run time.

    For a Loop, `name` is the name of its body's counter input.
    """

    name: str
    producer: ir.Node
    # The known part of the shape, or None if even the rank is unknown.
    shape: dims.SymbolicShape | None
    is_count_of_passes: bool = False


class OpenSizesError(Exception):
    """Some sizes are known only at run time.

    The caller writes the message for the user, because it knows the names in the original file and the
    options that were given.
    """

    def __init__(self, sizes: Sequence[OpenSize]) -> None:
        super().__init__(", ".join(size.name for size in sizes))
        self.sizes = sizes


class CannotRunAtSizesError(ModelError):
    """A node can't run on its input shapes, whatever the input data is."""


def mismatch_text(call: Call, cause: str) -> str:
    shapes = ", ".join(_shown(fact) for fact in call.inputs if fact is not None)
    return f"{named(call.node)} can't take inputs of shapes {shapes}{cause and ': '}{cause}."


def named(node: ir.Node) -> str:
    return f"node '{node_label(node)}' ({operator_name(node)})"


def shown_shape(shape: dims.SymbolicShape | None) -> str:
    sizes = ["..."] if shape is None else [str(size) if isinstance(size, int) else "?" for size in shape]
    return f"[{', '.join(sizes)}]"


def _shown(fact: Fact) -> str:
    """Format an input's shape, with its values if it is a short integer list like a Reshape's target."""
    array = fact.array
    if array is None or array.dtype.kind != "i" or array.ndim > 1 or array.size > _MAX_VALUES_SHOWN:
        return shown_shape(fact.shape)
    return f"{shown_shape(fact.shape)} (holding {array.tolist()})"
