"""Read a model's constants without loading the large ones.

A tensor is "unread" while its content is only in an external file or has yet to be computed. It is "heavy" if
it is too large for freezing to load: over 1 MiB, or over 16 KiB if it is unread.
"""

import math
import mmap
import sys
from collections.abc import Iterable, Sequence

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.graph_queries import is_literal
from npusweep.ir.lowering.sparsity import DERIVATION, Derivation
from npusweep.ir.shapes.facts import NumpyArray
from npusweep.ir.shapes.onnx_values import constant_tensor, tensor_shape
from npusweep.ir.shapes.onnx_values import is_unread as is_unread

FLOATS = (ir.DataType.FLOAT16, ir.DataType.FLOAT, ir.DataType.DOUBLE)
# Computation on a tensor larger than this is deferred until the model is saved or run. Simulation does not
# compute such a tensor, and only samples the weights that it derives from.
HEAVY_BYTES = 1 << 20
_HEAVY_UNREAD_BYTES = 1 << 14
_STRING = ir.DataType.STRING


def tensor_of(value: ir.Value | None) -> ir.TensorProtocol | None:
    """Return the tensor of an initializer or of a Constant node's output, and None for any other value."""
    if value is None:
        return None
    if (node := value.producer()) is None:
        return value.const_value if is_literal(value) else None
    return constant_tensor(node) if node.op_type == "Constant" and node.domain == "" else None


def stored_bytes(tensor: ir.TensorProtocol | None) -> int:
    if tensor is None:
        return 0
    dtype = tensor.dtype
    if dtype is _STRING:
        return tensor.nbytes
    return (math.prod(tensor_shape(tensor)) * dtype.bitwidth + 7) // 8


def is_heavy(tensor: ir.TensorProtocol) -> bool:
    """Return whether the tensor is too large to load while freezing."""
    return stored_bytes(tensor) > (_HEAVY_UNREAD_BYTES if is_unread(tensor) else HEAVY_BYTES)


def paging_out(deferred: ir.LazyTensor, sources: Sequence[ir.ExternalTensor]) -> ir.LazyTensor:
    """Wrap a lazy tensor so that computing it then releases the pages of the memory-mapped `sources`.

    Otherwise, saving a model would leave every weight that it has read resident in memory.
    """

    def read() -> ir.TensorProtocol:
        tensor = ir.Tensor(deferred.numpy(), deferred.dtype)
        if sys.platform != "win32":
            for source in sources:
                # Unlike closing the memory map, this keeps existing arrays that view it valid.
                if source.raw is not None:
                    source.raw.madvise(mmap.MADV_DONTNEED)
        return tensor

    return ir.LazyTensor(read, deferred.dtype, deferred.shape)


def note_sources(
    deferred: ir.TensorProtocol, values: Iterable[ir.Value | None], order: Sequence[int] = ()
) -> None:
    """Record which weights a lazy tensor derives from, so that its sparsity is known without computing it.

    `order` is the permutation, if the tensor is a transpose. The derivation is marked as cheap if every
    source is small enough that freezing would have computed it at once, had it been stored inside the model's
    file.
    """
    sources = tuple(tensor for tensor in map(tensor_of, values) if tensor is not None)
    earlier = (source.meta.get(DERIVATION) for source in sources)
    is_cheap = all(stored_bytes(source) <= HEAVY_BYTES for source in sources)
    is_cheap &= all(derivation is None or derivation.is_cheap for derivation in earlier)
    if sources:
        deferred.meta[DERIVATION] = Derivation(sources, is_cheap, tuple(order))


def compact(array: NumpyArray) -> NumpyArray:
    """Undo numpy broadcasting: return the array with each axis of stride 0 reduced to length 1."""
    if all(array.strides):
        return np.asarray(array)
    return np.asarray(array[tuple(slice(None) if stride else slice(1) for stride in array.strides)])


def is_all(array: NumpyArray | None, number: float) -> bool:
    if array is None or array.dtype.kind not in "biuf":
        return False
    # The first element is tested first, because it rules out nearly every weight.
    return (not array.size or array.item(0) == number) and bool((compact(array) == number).all())
