"""Reading constants without paying for large ones."""

import numpy as np
import onnx_ir as ir

from npusweep.freezing.structure import is_literal, producer
from npusweep.shapes.facts import Array, constant_tensor

FLOATS = (ir.DataType.FLOAT16, ir.DataType.FLOAT, ir.DataType.DOUBLE)
# Work on a larger tensor is put off until the model is saved or run, which simulation never asks for.
HEAVY_BYTES = 1 << 20
_HEAVY_UNREAD_BYTES = 1 << 14


def tensor_of(value: ir.Value | None) -> ir.TensorProtocol | None:
    """The tensor of an initializer or a Constant node."""
    if value is None or not is_literal(value):
        return None
    node = producer(value, "Constant")
    return value.const_value if node is None else constant_tensor(node)


def stored_bytes(tensor: ir.TensorProtocol | None) -> int:
    return 0 if tensor is None else tensor.nbytes


def is_unread(tensor: ir.TensorProtocol) -> bool:
    return isinstance(tensor, ir.ExternalTensor | ir.LazyTensor)


def is_heavy(tensor: ir.TensorProtocol) -> bool:
    return tensor.nbytes > (_HEAVY_UNREAD_BYTES if is_unread(tensor) else HEAVY_BYTES)


def compact(array: Array) -> Array:
    """A broadcast view cut back to the elements that it really stores."""
    return np.asarray(array[tuple(slice(None) if stride else slice(1) for stride in array.strides)])


def is_all(array: Array | None, number: float) -> bool:
    return array is not None and array.dtype.kind in "biuf" and bool((compact(array) == number).all())
