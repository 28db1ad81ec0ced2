"""Read block quantisation, in which a separate tensor holds one scale for each block of a weight."""

from collections.abc import Sequence
from math import prod

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.contents import ABSENT, Quantisation, Shape, TfliteTensor
from npusweep.frontend.tflite.flatbuffer import FlatbufferTable, damaged, integer_field, integers_field
from npusweep.ir.shapes.facts import NumpyArray

# The `tflite` package lacks the tables BlockwiseQuantization and MultiAxisQuantization, so here are their
# type codes and field positions. The last field is the block shape in the first table, and the list of
# quantised axes in the second.
BLOCKWISE, MULTI_AXIS = 2, 3
_SCALES_FIELD, _ZERO_POINTS_FIELD, _BLOCK_SIZE_FIELD, _AXES_FIELD = range(4)


class UnreadableError(Exception):
    """The scales don't match the tensor's blocks. The message is a clause to follow the tensor's name."""


def block_quantisation(
    tensor: TfliteTensor, kind: int, details: FlatbufferTable, tensors: Sequence[TfliteTensor]
) -> Quantisation:
    """Return a tensor's block quantisation in the form that ONNX's DequantizeLinear takes.

    Raise `UnreadableError` if the scales or zero points don't match the blocks, and `ModelError` for a
    damaged file.
    """
    block = _block_shape(tensor.shape, kind, details)
    grid = tuple(-(-size // extent) for size, extent in zip(tensor.shape, block, strict=True))
    scales = _referred_tensor(tensor, integer_field(details, _SCALES_FIELD), tensors)
    if scales.content is None or not scales.dtype.is_floating_point() or scales.content.size != prod(grid):
        raise UnreadableError(f"has {prod(grid):,} blocks of {list(block)}, but not as many stored scales")
    # Block scales add noticeably to a weight's size, so fp16 scales are not widened to float32.
    is_narrow = (
        scales.dtype == ir.DataType.FLOAT16 and tensor.content is not None and tensor.dtype.bitwidth <= 16
    )
    scale = scales.content.reshape(grid).astype(np.float16 if is_narrow else np.float32, copy=False)
    zero_point = _zero_points(tensor, grid, details, tensors)
    # ONNX allows blocks along only one axis, so repeat the scales along any other axis that has blocks.
    axis = max(reversed(range(len(block))), key=block.__getitem__)
    for other, (size, extent) in enumerate(zip(tensor.shape, block, strict=True)):
        if other != axis and extent > 1:
            scale, zero_point = (one.take(np.arange(size) // extent, other) for one in (scale, zero_point))
    return Quantisation(scale, zero_point, axis, block[axis])


def _block_shape(shape: Shape, kind: int, details: FlatbufferTable) -> Shape:
    """Return the shape of a block: the number of elements along each axis that share one scale."""
    block_size, listed = integer_field(details, _BLOCK_SIZE_FIELD), integers_field(details, _AXES_FIELD)
    if kind == MULTI_AXIS:
        if list(listed) != [axis for axis in range(len(shape)) if axis in listed]:
            raise UnreadableError(f"is {list(shape)}, but is quantised along the axes {list(listed)}")
        block = tuple(1 if axis in listed else size for axis, size in enumerate(shape))
        block = (*block[:-1], block_size) if block_size else block
    else:
        block = listed or (*[1] * (len(shape) - 1), block_size)
    if len(block) != len(shape) or min(block, default=0) < 1:
        raise UnreadableError(f"is {list(shape)}, but is quantised in blocks of {list(block)}")
    return tuple(min(extent, max(size, 1)) for size, extent in zip(shape, block, strict=True))


def _zero_points(
    tensor: TfliteTensor, grid: Shape, details: FlatbufferTable, tensors: Sequence[TfliteTensor]
) -> NumpyArray:
    index = integer_field(details, _ZERO_POINTS_FIELD)
    stored = None if index == ABSENT else _referred_tensor(tensor, index, tensors)
    if stored and stored.content is not None and stored.dtype.is_integer() and stored is not tensor:
        values = stored.content.astype(np.int64)
        if values.size in (1, prod(grid)) and _holds(tensor.dtype, values):
            return np.broadcast_to(values.reshape(grid if values.size > 1 else ()), grid)
    # If the file omits the field, it reads as index 0, an unrelated tensor. Treat that as having no zero
    # points.
    if index not in (ABSENT, 0):
        raise UnreadableError("has zero points that don't suit its blocks or its type")
    return np.broadcast_to(np.int8(0), grid)


def _holds(dtype: ir.DataType, values: NumpyArray) -> bool:
    return bool((values.astype(dtype.numpy()).astype(np.int64) == values).all())


def _referred_tensor(tensor: TfliteTensor, index: int, tensors: Sequence[TfliteTensor]) -> TfliteTensor:
    if not 0 <= index < len(tensors):
        raise damaged(f"the quantisation of '{tensor.name}' refers to tensor {index:,} of {len(tensors):,}")
    return tensors[index]
