"""Why a model has no fixed shapes: a node that its inputs don't fit, or a size that nothing gives."""

from collections.abc import Sequence
from typing import NamedTuple

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.ir.inference.node_names import node_label, operator_name
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact

_MAX_VALUES_SHOWN = 8


class OpenSize(NamedTuple):
    """A tensor whose shape is known only at run time. A Loop's counter stands for its number of passes."""

    name: str
    maker: ir.Node
    # As much as is known. None if not even the rank is.
    shape: dims.SymbolicShape | None
    is_count_of_passes: bool = False


class OpenSizesError(Exception):
    """The caller words this for the user, since it knows the file's own names and what was given."""

    def __init__(self, sizes: Sequence[OpenSize]) -> None:
        super().__init__(", ".join(size.name for size in sizes))
        self.sizes = sizes


class CannotRunAtSizesError(ModelError):
    """A node's inputs don't fit it, whatever the data."""


def mismatch_text(call: Call, cause: str) -> str:
    shapes = ", ".join(_shown(fact) for fact in call.inputs if fact is not None)
    return f"{named(call.node)} can't take inputs of shapes {shapes}{cause and ': '}{cause}."


def named(node: ir.Node) -> str:
    return f"node '{node_label(node)}' ({operator_name(node)})"


def shown_shape(shape: dims.SymbolicShape | None) -> str:
    sizes = ["..."] if shape is None else [str(size) if isinstance(size, int) else "?" for size in shape]
    return f"[{', '.join(sizes)}]"


def _shown(fact: Fact) -> str:
    """With the content of a short list of integers, such as a Reshape's target."""
    array = fact.array
    if array is None or array.dtype.kind != "i" or array.ndim > 1 or array.size > _MAX_VALUES_SHOWN:
        return shown_shape(fact.shape)
    return f"{shown_shape(fact.shape)} (holding {array.tolist()})"
