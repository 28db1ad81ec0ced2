"""Upper bounds on the output shapes of TFLite operators whose output sizes depend on the data."""

from collections.abc import Callable, Sequence
from math import prod

from npusweep.frontend.tflite.data_sizes import PartialShape
from npusweep.frontend.tflite.step import ConversionStep, axis_of

# An upper bound on the shape of each output. A size with no bound is None, and so is a shape of unknown rank.
Bounds = Sequence[PartialShape | None]


def _unlimited(step: ConversionStep) -> Bounds:
    return [[None] * step.operand().rank]


def _shaped_by(at: int) -> Callable[[ConversionStep], Bounds]:
    return lambda step: [[None] * prod(step.operand(at).shape)]


def _resized(step: ConversionStep) -> Bounds:
    batch, _, _, channels = step.operand().shape
    return [[batch, None, None, channels]]


def _slice(step: ConversionStep) -> Bounds:
    shape, starts, sizes = step.operand().shape, step.operand(1).content, step.operand(2).content
    if sizes is not None:
        return [[whole if size < 0 else int(size) for whole, size in zip(shape, sizes, strict=True)]]
    if starts is not None:
        return [[max(whole - int(start), 0) for whole, start in zip(shape, starts, strict=True)]]
    return [shape]


def _strided_slice(step: ConversionStep) -> Bounds:
    if step.option("EllipsisMask"):
        return [None]
    rest, largest = list(step.operand().shape), []
    strides = step.operand(3).content
    for at in range(prod(step.operand(1).shape)):
        if step.option("NewAxisMask") >> at & 1:
            largest.append(1)
            continue
        whole = rest.pop(0)
        if not step.option("ShrinkAxisMask") >> at & 1:
            largest.append(len(range(0, whole, 1 if strides is None else abs(int(strides[at])))))
    return [[*largest, *rest]]


def _one_hot(step: ConversionStep) -> Bounds:
    shape = step.operand().shape
    axis = axis_of(step.option("Axis"), len(shape) + 1)
    return [[*shape[:axis], None, *shape[axis:]]]


def _suppression(step: ConversionStep) -> Bounds:
    """Bound the outputs of non-max suppression: lists padded to `max_output_size`, and then their count."""
    limit = step.operand(2).content
    return [*[[None if limit is None else int(limit.item())]] * (len(step.operator.outputs) - 1), ()]


def _within_input(step: ConversionStep) -> Bounds:
    return [step.operand().shape] * len(step.operator.outputs)


def _segments(step: ConversionStep) -> Bounds:
    return [[None, *step.operand().shape[1:]]]


BOUNDS: dict[str, Callable[[ConversionStep], Bounds]] = {
    "BROADCAST_TO": _shaped_by(1),
    "FILL": _shaped_by(0),
    "MIRROR_PAD": _unlimited,
    "NON_MAX_SUPPRESSION_V4": _suppression,
    "NON_MAX_SUPPRESSION_V5": _suppression,
    "ONE_HOT": _one_hot,
    "PAD": _unlimited,
    "PADV2": _unlimited,
    "RANGE": lambda step: [[None]],
    "RESHAPE": _shaped_by(1),
    "RESIZE_BILINEAR": _resized,
    "RESIZE_NEAREST_NEIGHBOR": _resized,
    "SCATTER_ND": _shaped_by(2),
    "SEGMENT_SUM": _segments,
    "SLICE": _slice,
    "SPARSE_TO_DENSE": _shaped_by(1),
    "SPLIT_V": _within_input,
    "STRIDED_SLICE": _strided_slice,
    "TILE": _unlimited,
    "TOPK_V2": _within_input,
    "TRANSPOSE_CONV": _shaped_by(0),
    "UNIQUE": _within_input,
    "WHERE": lambda step: [[prod(step.operand().shape), step.operand().rank]],
}
