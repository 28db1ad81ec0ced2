"""Expand a sparse TFLite weight to a dense array.

The file describes the weight as a tree, with one level per axis and one per block axis, in `traversal_order`.
In a dense level, every node has a child for every index. A compressed level lists the indices of each node's
children, as a CSR matrix does for each row. The stored values are the tree's leaves, in order.
"""

from math import prod

import numpy as np
import tflite

from npusweep.frontend.tflite.contents import Shape
from npusweep.frontend.tflite.flatbuffer import Flatbuffer, FlatbufferTable, names_of
from npusweep.ir.shapes.facts import NumpyArray

_VECTOR_TYPES = names_of(tflite.SparseIndexVector)


def densified(file: Flatbuffer, sparsity: FlatbufferTable, values: NumpyArray, shape: Shape) -> NumpyArray:
    """Return the dense array. Raise `ValueError` or `IndexError` if the sparsity metadata is inconsistent."""
    order, blocked_axes = file.integers(sparsity, "TraversalOrder"), file.integers(sparsity, "BlockMap")
    levels = list(file.tables(sparsity, "DimMetadata"))
    rank = len(shape)
    if sorted(order) != list(range(rank + len(blocked_axes))) or len(levels) != len(order):
        raise ValueError
    # Compute each level's size, and its stride in the flattened dense tensor.
    sizes, strides = list(shape), [prod(shape[axis + 1 :]) for axis in range(rank)]
    for block, axis in enumerate(blocked_axes):
        block_size = levels[order.index(rank + block)].DenseSize()
        if block_size <= 0 or not 0 <= axis < rank or sizes[axis] % block_size:
            raise ValueError
        sizes.append(block_size)
        strides.append(strides[axis])
        sizes[axis] //= block_size
        strides[axis] *= block_size

    positions = np.zeros(1, np.int64)
    for axis, level in zip(order, levels, strict=True):
        if level.Format() == tflite.DimensionType.DENSE:
            if level.DenseSize() != sizes[axis] or positions.size * sizes[axis] > prod(shape):
                raise ValueError
            positions = (positions[:, None] + np.arange(sizes[axis]) * strides[axis]).ravel()
            continue
        counts = np.diff(_vector(file, level, "ArraySegments"))
        indices = _vector(file, level, "ArrayIndices")
        if counts.sum() != indices.size or ((indices < 0) | (indices >= sizes[axis])).any():
            raise ValueError
        positions = np.repeat(positions, counts) + indices * strides[axis]
    dense = np.zeros(prod(shape), values.dtype)
    dense[positions] = values[: positions.size]
    return dense.reshape(shape)


def _vector(file: Flatbuffer, level: FlatbufferTable, field: str) -> NumpyArray:
    vector_class = getattr(tflite, _VECTOR_TYPES.get(getattr(level, f"{field}Type")(), ""), None)
    found = getattr(level, field)()
    if vector_class is None or found is None:
        raise ValueError
    vector = vector_class()
    vector.Init(found.Bytes, found.Pos)
    return file.array(vector, "Values").astype(np.int64)
