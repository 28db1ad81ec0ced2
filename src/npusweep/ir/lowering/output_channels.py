"""Find the axis of a weight that holds the output channels of the layer that consumes it."""

from collections.abc import Callable, Sequence
from math import prod
from typing import NamedTuple

import onnx_ir as ir

from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes.facts import attribute

_PRODUCTS = ("MatMul", "Gemm", "FusedMatMul", "FusedGemm")
# The operators whose result has the values of their first input in the same order.
_KEEP_ORDER = {*operators_with(Trait.RESHAPES), "Cast", "Identity", "QuantizeLinear", "DequantizeLinear"}
_MOST_STEPS = 4


class Channels(NamedTuple):
    """The number of output channels, and the distance in elements from one channel to the next."""

    number: int
    stride: int

    @classmethod
    def along(cls, shape: Sequence[int], axis: int) -> "Channels":
        return cls(shape[axis], prod(shape[axis:][1:]))

    def in_source(
        self, shape: Sequence[int], source: Sequence[int], order: Sequence[int]
    ) -> "Channels | None":
        """Locate these channels in the input of a Transpose, or return None if they are not one of its axes.

        `source` is the input's shape, `order` is the permutation, and `shape` is the result's shape.
        """
        if not len(source) == len(shape) == len(order):
            return None
        axes = [order[axis] for axis in range(len(shape)) if Channels.along(shape, axis) == self]
        return Channels.along(source, axes[0]) if axes else None


def output_channels(
    weight: ir.Value, shape_of: Callable[[ir.Value], Sequence[int]], steps: int = _MOST_STEPS
) -> Channels | None:
    """Return the weight's output channels if a matrix product or a ConvTranspose consumes it, or else None.

    Other layers have their output channels on the first axis. The search follows up to `steps` reshapes,
    casts and transposes.
    """
    shape = shape_of(weight)
    for consumer, index in weight.uses():
        op, found = consumer.op_type, None
        if op in _PRODUCTS and index < 2 and len(shape) > 1:
            is_transposed = bool(attribute(consumer, ("transA", "transB")[index], 0))
            found = Channels.along(shape, -1 if (index == 1) != is_transposed else -2)
        elif op == "ConvTranspose" and index == 1 and len(shape) > 1:
            found = Channels.along(shape, 1)
        elif index == 0 and steps and (op in _KEEP_ORDER or op == "Transpose"):
            result = consumer.outputs[0]
            found = output_channels(result, shape_of, steps - 1)
            if found is not None and op == "Transpose":
                order = attribute(consumer, "perm") or range(len(shape))[::-1]
                found = found.in_source(shape_of(result), shape, order)
        if found is not None and found.number * found.stride and prod(shape) % prod(found) == 0:
            return found
    return None
