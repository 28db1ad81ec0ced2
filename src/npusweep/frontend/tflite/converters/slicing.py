"""Convert the operators that slice, split, concatenate or pad a tensor."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import onnx_ir as ir
from tflite import MirrorPadMode

from npusweep.frontend.tflite.axis_order import (
    AxisOrder,
    channels_first,
    file_order,
    inverse,
    permuted,
    without_axes,
)
from npusweep.frontend.tflite.contents import Shape
from npusweep.frontend.tflite.failures import InvalidError, RunTimeSizeError
from npusweep.frontend.tflite.onnx_graph import DraftValue
from npusweep.frontend.tflite.step import ConversionStep, Converter, axis_of

# The end index for a backward Slice that includes element 0. An end of -1 would mean the last element.
_BEFORE_THE_FIRST = np.iinfo(np.int64).min


def _concatenate(step: ConversionStep) -> None:
    parts = [part for part in step.operands() if 0 not in part.shape] or [step.operand()]
    order = step.common_order(parts)
    axis = order.index(axis_of(step.option("Axis"), len(order)))
    step.write(step.activated(step.add("Concat", *(part.real(order) for part in parts), axis=axis)), order)


def _pack(step: ConversionStep) -> None:
    shape = step.operand().shape
    axis = axis_of(step.option("Axis"), len(shape) + 1)
    parts = [part.reshaped((*shape[:axis], 1, *shape[axis:])).real() for part in step.operands()]
    step.write(step.add("Concat", *parts, axis=axis))


def _unpack(step: ConversionStep) -> None:
    source = step.operand()
    axis = axis_of(step.option("Axis"), source.rank)
    count = len(step.operator.outputs)
    for at, part in enumerate(step.add_several("Split", count, source.real(), [1] * count, axis=axis)):
        stored = step.stored_as(step.output(at), part)
        step.bind(stored.reshaped(source.shape[:axis] + source.shape[axis + 1 :]), at)


def _write_parts(step: ConversionStep, data_at: int, axis: int, sizes: Sequence[int]) -> None:
    order = step.common_order([step.operand(data_at)])
    value = step.operand(data_at).real(order)
    for at, part in enumerate(step.add_several("Split", len(sizes), value, sizes, axis=order.index(axis))):
        step.write(part, order, at)


def _split(step: ConversionStep) -> None:
    shape, count = step.operand(1).shape, len(step.operator.outputs)
    axis = axis_of(step.integers(0)[0], len(shape))
    _write_parts(step, 1, axis, [shape[axis] // count] * count)


def _split_by_sizes(step: ConversionStep) -> None:
    shape, sizes = step.operand().shape, step.integers(1)
    axis = axis_of(step.integers(2)[0], len(shape))
    rest = shape[axis] - sum(size for size in sizes if size != -1)
    _write_parts(step, 0, axis, [rest if size == -1 else size for size in sizes])


def _sliced(step: ConversionStep, value: DraftValue, ranges: Sequence[range]) -> DraftValue:
    """Add a Slice that keeps the indices in `ranges`, one range per axis, unless they keep everything."""
    cuts = {axis: kept or range(0) for axis, kept in enumerate(ranges) if kept != range(value.shape[axis])}
    if not cuts:
        return value
    ends = [kept.stop if kept.stop >= 0 else _BEFORE_THE_FIRST for kept in cuts.values()]
    starts, strides = [kept.start for kept in cuts.values()], [kept.step for kept in cuts.values()]
    return step.add("Slice", value, starts, ends, list(cuts), strides)


def _write_sliced(
    step: ConversionStep, ranges: Sequence[range], shape: Shape, dropped: Sequence[int] = ()
) -> None:
    """Slice the operator's input by `ranges` and write the output.

    `shape` is the output's shape, which lacks the `dropped` axes and may have new axes of size 1.
    """
    source = step.operand()
    has_new_axes = len(shape) != source.rank - len(dropped)
    order = file_order(source.rank) if has_new_axes else step.common_order([source])
    value = _sliced(step, source.real(order), permuted(ranges, order))
    writes = file_order(len(shape)) if has_new_axes else without_axes(order, dropped)
    step.write(step.reshape(value, permuted(shape, writes)), writes)


def _write_window(step: ConversionStep, sizes: Shape, shape: Shape) -> None:
    """Convert a slice of fixed size whose start is known only at run time.

    Gather is used, because its output still has a fixed shape and that of Slice would not.
    """
    value, starts = step.operand().real(), step.cast(step.operand(1).real(), ir.DataType.INT64)
    for axis, size in enumerate(sizes):
        if size != value.shape[axis]:
            indices = step.add("Gather", starts, [axis])
            if size != 1:
                indices = step.add("Add", indices, step.add("Range", np.array(0), size, 1))
            value = step.add("Gather", value, indices, axis=axis)
    step.write(step.reshape(value, shape))


def _slice(step: ConversionStep) -> None:
    shape, sizes = step.operand().shape, step.integers(2)
    if step.operand(1).content is None and -1 not in sizes:
        _write_window(step, sizes, sizes)
        return
    ranges = [
        range(start, whole if size == -1 else start + size)
        for start, size, whole in zip(step.integers(1), sizes, shape, strict=True)
    ]
    if any(kept.start < 0 or kept.stop > whole for kept, whole in zip(ranges, shape, strict=True)):
        raise InvalidError(f"it reaches outside its input of {list(shape)}")
    _write_sliced(step, ranges, tuple(map(len, ranges)))


def _strided_slice(step: ConversionStep) -> None:
    source, strides = step.operand().shape, step.integers(3)

    def marked(mask: str) -> list[int]:
        return [at for at in range(len(strides)) if step.option(f"{mask}Mask") >> at & 1]

    ellipses, shrunk = marked("Ellipsis")[:1], marked("ShrinkAxis")
    new = [at for at in marked("NewAxis") if at not in ellipses]
    if step.operand(1).content is None or step.operand(2).content is None:
        output = step.output()
        if ellipses or new or set(strides) != {1} or marked("Begin") != marked("End"):
            raise RunTimeSizeError("its bounds are known only at run time")
        _write_window(step, _window_sizes(step, shrunk, marked("Begin")), output.shape)
        return

    ranges: list[range] = []
    shape: list[int] = []
    dropped = []
    for at, (begin, end, stride) in enumerate(zip(step.integers(1), step.integers(2), strides, strict=True)):
        if at in ellipses:
            later = sum(other not in new for other in range(at + 1, len(strides)))
            skipped = source[len(ranges) : len(source) - later]
            ranges += map(range, skipped)
            shape += skipped
        elif at in new:
            shape.append(1)
        elif at in shrunk:
            index = 0 if at in marked("Begin") else range(source[len(ranges)])[begin]
            dropped.append(len(ranges))
            ranges.append(range(index, index + 1))
        else:
            whole = range(source[len(ranges)])
            start = None if at in marked("Begin") else begin
            if step.option("Offset"):
                end += whole[start::stride].start
            ranges.append(whole[start : None if at in marked("End") else end : stride])
            shape.append(len(ranges[-1]))
    rest = source[len(ranges) :]
    _write_sliced(step, [*ranges, *map(range, rest)], (*shape, *rest), dropped)


def _window_sizes(step: ConversionStep, shrunk: Sequence[int], whole: Sequence[int]) -> Shape:
    """Return the sizes of a STRIDED_SLICE with run-time bounds, based on its declared output shape."""
    source, output = step.operand().shape, step.output()
    kept = [axis for axis in range(len(source)) if axis not in shrunk]
    if len(kept) != len(output.shape):
        raise RunTimeSizeError("its bounds are known only at run time")
    sizes = [1] * len(source)
    for at, axis in enumerate(kept):
        is_whole = axis in whole or axis >= step.operand(1).shape[0]
        if (at in output.dynamic_axes and not is_whole) or (is_whole and output.shape[at] != source[axis]):
            raise RunTimeSizeError("the size of its result is known only at run time")
        sizes[axis] = output.shape[at]
    return tuple(sizes)


def _reverse(step: ConversionStep) -> None:
    shape = step.operand().shape
    axes = [axis_of(axis, len(shape)) for axis in step.integers(1)]
    _write_sliced(step, [range(size)[:: -1 if axis in axes else 1] for axis, size in enumerate(shape)], shape)


def _padding(step: ConversionStep) -> tuple[DraftValue, AxisOrder, list[int]]:
    """Return a pad operator's input, the axis order chosen for it, and the pad amounts in ONNX's order."""
    source, amounts = step.operand(), step.integers(1)
    # Pad channels-first before a convolution. With no Transpose between the two, the Pad can be fused into
    # it.
    order = channels_first(source.rank) if step.feeds_windows else step.common_order([source])
    if len(amounts) != 2 * source.rank or min(amounts, default=0) < 0:
        raise InvalidError(f"an input of {list(source.shape)} can't be padded by {list(amounts)}")
    return source.real(order), order, [*permuted(amounts[::2], order), *permuted(amounts[1::2], order)]


def _pad(step: ConversionStep) -> None:
    value, order, pads = _padding(step)
    filler = None
    if step.has(2):
        number, quantisation = step.operand(2), step.operand().quantisation
        # LiteRT copies the stored pad value unchanged, so read it with the input's quantisation.
        filler = (replace(number, quantisation=quantisation) if quantisation else number).reshaped(()).real()
    step.write(step.add("Pad", value, pads, filler), order)


def _mirror_pad(step: ConversionStep) -> None:
    value, order, pads = _padding(step)
    if step.option("Mode") == MirrorPadMode.REFLECT or max(pads) <= 1:
        mode = "reflect" if step.option("Mode") == MirrorPadMode.REFLECT else "edge"
        step.write(step.add("Pad", value, pads, mode=mode), order)
        return
    # ONNX's Pad has no SYMMETRIC mode (a mirror that repeats the edge), so concatenate reversed slices.
    for axis in inverse(order):
        whole = [range(size) for size in value.shape]
        before, after = whole[axis][: pads[axis]][::-1], whole[axis][::-1][: pads[axis + len(order)]]
        if before or after:
            strips = [
                [*whole[:axis], kept, *whole[axis + 1 :]] for kept in (before, whole[axis], after) if kept
            ]
            value = step.add("Concat", *(_sliced(step, value, strip) for strip in strips), axis=axis)
    step.write(value, order)


CONVERTERS: dict[str, Converter] = {
    "CONCATENATION": _concatenate,
    "MIRROR_PAD": _mirror_pad,
    "PACK": _pack,
    "PAD": _pad,
    "PADV2": _pad,
    "REVERSE_V2": _reverse,
    "SLICE": _slice,
    "SPLIT": _split,
    "SPLIT_V": _split_by_sizes,
    "STRIDED_SLICE": _strided_slice,
    "UNPACK": _unpack,
}
