"""Read constants without paying for large ones.

A tensor is unread while its content is only in an external file or still to be computed. It is heavy if
freezing should not load it: over 1 MiB, or over 16 KiB if it is unread.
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
# Work on a larger tensor is put off until the model is saved or run. Simulation only samples its sources.
HEAVY_BYTES = 1 << 20
_HEAVY_UNREAD_BYTES = 1 << 14
_STRING = ir.DataType.STRING


def tensor_of(value: ir.Value | None) -> ir.TensorProtocol | None:
    """The tensor of an initializer or a Constant node."""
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
    return stored_bytes(tensor) > (_HEAVY_UNREAD_BYTES if is_unread(tensor) else HEAVY_BYTES)


def paging_out(deferred: ir.LazyTensor, sources: Sequence[ir.ExternalTensor]) -> ir.LazyTensor:
    """The same tensor, but reading it then drops the pages of the memory-mapped `sources`.

    Otherwise saving a model would leave every weight that it has read resident.
    """

    def read() -> ir.TensorProtocol:
        tensor = ir.Tensor(deferred.numpy(), deferred.dtype)
        if sys.platform != "win32":
            for source in sources:
                # Unlike closing the map, this keeps every view of it valid.
                if source.raw is not None:
                    source.raw.madvise(mmap.MADV_DONTNEED)
        return tensor

    return ir.LazyTensor(read, deferred.dtype, deferred.shape)


def note_sources(
    deferred: ir.TensorProtocol, values: Iterable[ir.Value | None], order: Sequence[int] = ()
) -> None:
    """Record which weights a deferred tensor is made of, so that its zeros are counted without computing it.

    It is cheap if freezing would have computed it at once, had its sources been inside the model's file.
    """
    sources = tuple(tensor for tensor in map(tensor_of, values) if tensor is not None)
    earlier = (source.meta.get(DERIVATION) for source in sources)
    is_cheap = all(stored_bytes(source) <= HEAVY_BYTES for source in sources)
    is_cheap &= all(derivation is None or derivation.is_cheap for derivation in earlier)
    if sources:
        deferred.meta[DERIVATION] = Derivation(sources, is_cheap, tuple(order))


def compact(array: NumpyArray) -> NumpyArray:
    """A broadcast view cut back to the elements that it really stores."""
    if all(array.strides):
        return np.asarray(array)
    return np.asarray(array[tuple(slice(None) if stride else slice(1) for stride in array.strides)])


def is_all(array: NumpyArray | None, number: float) -> bool:
    if array is None or array.dtype.kind not in "biuf":
        return False
    # The first element settles it for nearly every weight.
    return (not array.size or array.item(0) == number) and bool((compact(array) == number).all())
