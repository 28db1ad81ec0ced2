"""The order in which a tensor's axes are held. TFLite has channels last, and ONNX's windows want them second.

An order lists the file's axes as they lie in the ONNX value, so (0, 3, 1, 2) is channels-first.
"""

from collections.abc import Sequence
from typing import TypeVar

from npusweep.frontend.tflite.contents import ABSENT, Shape, Subgraph

AxisOrder = tuple[int, ...]
Item = TypeVar("Item")

# The operators that run channels-first, each with the position of its image among its inputs.
_WINDOWS = {
    "AVERAGE_POOL_2D": 0,
    "CONV_2D": 0,
    "CONV_3D": 0,
    "CONV_3D_TRANSPOSE": 2,
    "DEPTH_TO_SPACE": 0,
    "DEPTHWISE_CONV_2D": 0,
    "L2_POOL_2D": 0,
    "LOCAL_RESPONSE_NORMALIZATION": 0,
    "MAX_POOL_2D": 0,
    "RESIZE_BILINEAR": 0,
    "RESIZE_NEAREST_NEIGHBOR": 0,
    "SPACE_TO_DEPTH": 0,
    "TRANSPOSE_CONV": 2,
}
# These gain nothing from channels-first inputs, whatever reads their results.
_BARRIERS = frozenset(
    {"BATCH_MATMUL", "FULLY_CONNECTED", "GATHER", "TRANSPOSE", "UNIDIRECTIONAL_SEQUENCE_LSTM"}
)


def file_order(rank: int) -> AxisOrder:
    return tuple(range(rank))


def channels_first(rank: int) -> AxisOrder:
    return (0, rank - 1, *range(1, rank - 1)) if rank > 2 else file_order(rank)


def permuted(items: Sequence[Item], order: Sequence[int]) -> tuple[Item, ...]:
    return tuple(items[axis] for axis in order)


def inverse(order: AxisOrder) -> AxisOrder:
    return tuple(order.index(axis) for axis in range(len(order)))


def moves_data(shape: Shape, order: AxisOrder) -> bool:
    """Whether putting the axes in this order changes that of the elements, so that no Reshape can do it."""
    long_axes = [axis for axis in order if shape[axis] != 1]
    return long_axes != sorted(long_axes)


def without_axes(order: AxisOrder, removed: Sequence[int]) -> AxisOrder:
    """The order of what is left once some of the file's axes are gone."""
    kept = [axis for axis in order if axis not in removed]
    return tuple(sorted(kept).index(axis) for axis in kept)


def feeding_windows(subgraph: Subgraph) -> frozenset[int]:
    """The tensors that are on their way to a convolution or the like. This steers choices of order only."""
    feeding: set[int] = set()
    for operator in reversed(subgraph.operators):
        if operator.kind in _WINDOWS:
            feeding.update(operator.inputs[_WINDOWS[operator.kind] :][:1])
        elif operator.kind not in _BARRIERS and not feeding.isdisjoint(operator.outputs):
            sources = [index for index in operator.inputs if index != ABSENT]
            channels = subgraph.tensors[operator.outputs[0]].shape[-1:]
            feeding.update(
                index
                for index in sources
                if len(shape := subgraph.tensors[index].shape) > 2
                and (operator.kind != "RESHAPE" or shape[-1:] == channels)
            )
    return frozenset(feeding)
