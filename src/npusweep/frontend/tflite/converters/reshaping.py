"""Convert the operators that reshape, transpose or repeat a tensor, or that return its shape."""

from math import prod

import numpy as np

from npusweep.frontend.tflite.axis_order import channels_first, file_order, inverse, moves_data, permuted
from npusweep.frontend.tflite.contents import Shape
from npusweep.frontend.tflite.failures import InvalidError
from npusweep.frontend.tflite.onnx_graph import DraftValue, constant
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep, Converter, axis_of


def _own_shape(operand: ConvertedOperand) -> Shape:
    return operand.shape[:-1] if operand.is_complex else operand.shape


def _write_reshaped(step: ConversionStep, shape: Shape) -> None:
    source = step.operand()
    if source.is_complex or source.content is not None:
        step.bind(source.reshaped((*shape, 2) if source.is_complex else shape))
        return
    first, reads, writes = channels_first(len(shape)), source.flat_order(), file_order(len(shape))
    is_held_first = min(source.rank, len(shape)) > 2 and source.order == channels_first(source.rank)
    # A reshape that regroups only the spatial axes, as around a 1-D convolution, can stay channels-first.
    if step.feeds_windows and is_held_first and (source.shape[0], source.shape[-1]) == (shape[0], shape[-1]):
        reads, writes = source.order, first
    if step.feeds_windows and not moves_data(shape, first):
        writes = first
    step.write(step.reshape(source.real(reads), permuted(shape, writes)), writes)


def _reshape(step: ConversionStep) -> None:
    if step.has(1) and step.operand(1).rank == 1:
        # If the target shape is computed at run time, use the output shape that the file declares, provided
        # that at most one of its sizes is dynamic.
        output = step.output()
        is_declared = step.operand(1).content is None and output.shape and len(output.dynamic_axes) < 2
        declared = tuple(
            -1 if axis in output.dynamic_axes else size for axis, size in enumerate(output.shape)
        )
        shape = declared if is_declared else step.integers(1)
    else:
        shape = tuple(int(size) for size in step.option("NewShape", step.output().shape))
        # Early files write a scalar's shape as [0].
        shape = () if shape == (0,) else shape
    if -1 in shape:
        rest = prod(size for size in shape if size != -1)
        free = shape.index(-1)
        shape = (*shape[:free], prod(_own_shape(step.operand())) // max(rest, 1), *shape[free + 1 :])
    _write_reshaped(step, shape)


def _squeeze(step: ConversionStep) -> None:
    shape = _own_shape(step.operand())
    axes = [axis_of(int(axis), len(shape)) for axis in step.option("SqueezeDims", ())]
    gone = axes or [axis for axis, size in enumerate(shape) if size == 1]
    _write_reshaped(step, tuple(size for axis, size in enumerate(shape) if axis not in gone))


def _expand_dims(step: ConversionStep) -> None:
    shape = _own_shape(step.operand())
    axis = axis_of(step.integers(1)[0], len(shape) + 1)
    _write_reshaped(step, (*shape[:axis], 1, *shape[axis:]))


def _transpose(step: ConversionStep) -> None:
    source = step.operand()
    moves = tuple(axis_of(axis, source.rank) for axis in step.integers(1))
    if sorted(moves) != list(range(source.rank)):
        raise InvalidError(f"{list(moves)} is not a permutation of {source.rank} axes")
    if source.content is not None:
        step.bind(source.transposed(moves))
        return
    # Use a single Transpose from the input's current axis order to the order that the consumer needs.
    writes = channels_first(source.rank) if step.feeds_windows else file_order(source.rank)
    moves = permuted(inverse(source.order), permuted(moves, writes))
    value = source.real(source.order)
    step.write(
        value if moves == file_order(source.rank) else step.add("Transpose", value, perm=moves), writes
    )


def _space_to_batch(step: ConversionStep) -> None:
    source, blocks, pads = step.operand(), step.integers(1), step.integers(2)
    value = source.real()
    if any(pads):
        value = step.add("Pad", value, [0, *pads[::2], 0, 0, *pads[1::2], 0])
    batch, *sizes, channels = value.shape
    cells = [size // block for size, block in zip(sizes, blocks, strict=True)]
    split = [size for pair in zip(cells, blocks, strict=True) for size in pair]
    value = step.reshape(value, (batch, *split, channels))
    last = len(split) + 1
    value = step.add("Transpose", value, perm=[*range(2, last, 2), 0, *range(1, last, 2), last])
    step.write(step.reshape(value, (batch * prod(blocks), *cells, channels)))


def _batch_to_space(step: ConversionStep) -> None:
    source, blocks, crops = step.operand(), step.integers(1), step.integers(2)
    total, *cells, channels = source.shape
    count, batch = len(blocks), total // prod(blocks)
    value = step.reshape(source.real(), (*blocks, batch, *cells, channels))
    interleaved = [axis for at in range(count) for axis in (count + 1 + at, at)]
    value = step.add("Transpose", value, perm=[count, *interleaved, 2 * count + 1])
    sizes = [cell * block for cell, block in zip(cells, blocks, strict=True)]
    value = step.reshape(value, (batch, *sizes, channels))
    if any(crops):
        ends = [size - crop for size, crop in zip(sizes, crops[1::2], strict=True)]
        value = step.add("Slice", value, crops[::2], ends, range(1, count + 1))
    step.write(value)


def _tile(step: ConversionStep) -> None:
    order = step.common_order([step.operand()])
    step.write(step.add("Tile", step.operand().real(order), permuted(step.integers(1), order)), order)


def _write_integers(step: ConversionStep, numbers: Shape | int) -> None:
    step.write(constant(np.array(numbers, step.output().dtype.numpy()), step.name))


def _zeros_like(step: ConversionStep) -> None:
    source = step.operand()
    step.write(step.add("Expand", np.zeros((), source.real_dtype.numpy()), source.shape))


def _scalar(step: ConversionStep, at: int) -> DraftValue:
    return step.operand(at).reshaped(()).real()


CONVERTERS: dict[str, Converter] = {
    "BATCH_TO_SPACE_ND": _batch_to_space,
    "BROADCAST_ARGS": lambda step: _write_integers(
        step, np.broadcast_shapes(step.integers(0), step.integers(1))
    ),
    "BROADCAST_TO": lambda step: step.write(step.add("Expand", step.operand().real(), step.integers(1))),
    "EXPAND_DIMS": _expand_dims,
    "FILL": lambda step: step.write(step.add("Expand", _scalar(step, 1), step.integers(0))),
    "RANGE": lambda step: step.write(step.add("Range", *(_scalar(step, at) for at in range(3)))),
    "RANK": lambda step: _write_integers(step, step.operand().rank),
    "RESHAPE": _reshape,
    "SHAPE": lambda step: _write_integers(step, step.operand().shape),
    "SPACE_TO_BATCH_ND": _space_to_batch,
    "SQUEEZE": _squeeze,
    "TILE": _tile,
    "TRANSPOSE": _transpose,
    "ZEROS_LIKE": _zeros_like,
}
