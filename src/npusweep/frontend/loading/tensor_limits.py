"""Refuse tensors that are absurdly large, and stored tensors whose data does not match their shape."""

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest

import onnx
import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.stored_tensors import StoredTensor
from npusweep.frontend.loading.well_formed import describe
from npusweep.ir.shapes.onnx_values import tensor_array, tensor_shape

MAX_ELEMENTS = 2**40
MAX_RANK = 64  # numpy's own limit

_TYPES = {int(dtype): dtype for dtype in ir.DataType if dtype in onnx.helper.get_all_tensor_dtypes()}
_PACKED_BITS = (2, 4)
_COMPLEX = (ir.DataType.COMPLEX64, ir.DataType.COMPLEX128)


def check_stored(tensors: Iterable[StoredTensor]) -> None:
    for tensor, owner in tensors:
        sizes = tensor_shape(tensor)
        negative = f"has a negative size in its shape, {list(sizes)}" if min(sizes, default=0) < 0 else None
        if fault := _size_fault(sizes) or negative or _data_fault(tensor, sizes):
            if isinstance(owner, ir.Node):
                raise ModelError(f"the tensor in {describe(owner)} {fault}.")
            kind = "the weight" if isinstance(owner, ir.Value) else "a default attribute of the function"
            raise ModelError(f"{kind} '{owner.name}' {fault}.")


def check_inputs(graph: ir.Graph) -> None:
    for value in graph.inputs:
        if fault := _size_fault(_declared(value)):
            raise ModelError(f"the input '{value.name}' {fault}.")


def check_generated(nodes: Iterable[ir.Node]) -> None:
    """Refuse a node, such as ConstantOfShape, whose constant inputs ask for an absurdly large output."""
    for node in nodes:
        shape_of = _GENERATORS.get(node.op_type)
        if shape_of and node.domain == "" and (fault := _size_fault(shape_of(node.inputs))):
            raise ModelError(f"the result of {describe(node)} {fault}.")


def _size_fault(sizes: Sequence[int]) -> str | None:
    if len(sizes) > MAX_RANK:
        return f"has {len(sizes):,} dimensions, over the limit of {MAX_RANK}"
    # Leave sizes of zero out of the product, because an empty tensor can still have strides that overflow.
    if math.prod(size for size in sizes if size > 0) > MAX_ELEMENTS:
        return f"is {list(sizes)}, over the limit of {MAX_ELEMENTS:,} elements"
    return None


def _data_fault(tensor: ir.TensorProtocol, sizes: Sequence[int]) -> str | None:
    # Test the usual class first, because a failing `isinstance` is slow on onnx-ir's tensors.
    if isinstance(tensor, ir.serde.TensorProtoTensor):
        proto = tensor.raw
        if (dtype := _TYPES.get(proto.data_type)) is None:
            return f"has the unknown element type {proto.data_type}"
        elements = math.prod(sizes)
        stored_bytes = -(-elements * dtype.bitwidth // 8)
        if proto.HasField("raw_data"):
            held, needed, unit = len(proto.raw_data), stored_bytes, "bytes"
        else:
            held, unit = len(getattr(proto, onnx.helper.tensor_dtype_to_field(proto.data_type))), "values"
            needed = stored_bytes if dtype.bitwidth in _PACKED_BITS else elements
            needed *= 2 if dtype in _COMPLEX else 1
    elif isinstance(tensor, ir.StringTensor):
        held, needed, unit = len(tensor.raw), tensor.size, "strings"
        # a multi-dimensional array built in memory, whose `len` is no count
        if getattr(tensor.raw, "ndim", 1) != 1:
            return None
    elif isinstance(tensor, ir.ExternalTensor):
        if tensor.dtype in (ir.DataType.UNDEFINED, ir.DataType.STRING):
            return "is stored externally, but its element type is not numeric"
        if (tensor.offset or 0) < 0 or (tensor.length or 0) < 0:
            return "has a negative offset or length in its external file"
        held, needed, unit = min(tensor.length or tensor.nbytes, tensor.nbytes), tensor.nbytes, "bytes"
    else:
        return None
    if held == needed:
        return None
    return f"is {list(sizes)}, which takes {needed:,} {unit}, but it holds {held:,}"


def _declared(value: ir.Value | None) -> list[int]:
    """Return a value's declared shape, with 1 for each unknown size."""
    shape = None if value is None else value.shape
    return [dim if isinstance(dim, int) else 1 for dim in shape or ()]


def _numbers(value: ir.Value | None) -> list[float]:
    """Return the numbers in a constant that is short enough to be a shape, or [] for any other value."""
    try:
        tensor = None if value is None else ir.convenience.get_const_tensor(value)
    except (ValueError, TypeError):  # a malformed Constant, which shape inference reports
        return []
    if tensor is None or math.prod(tensor_shape(tensor)) > MAX_RANK:
        return []
    array = tensor_array(tensor)
    return list(array.ravel().tolist()) if array.dtype.kind in "iuf" else []


def _sizes(value: ir.Value | None) -> list[int]:
    return [size for size in _numbers(value) if isinstance(size, int)]


def _broadcast_sizes(inputs: Sequence[ir.Value | None], combine: Callable[[int, int], int]) -> list[int]:
    pairs = zip_longest(_declared(inputs[0])[::-1], _sizes(inputs[1])[::-1], fillvalue=1)
    return [combine(*pair) for pair in pairs][::-1]


def _range_shape(inputs: Sequence[ir.Value | None]) -> list[int]:
    match [_numbers(value) for value in inputs]:
        case [[start], [limit], [delta]] if delta and (steps := (limit - start) / delta) > 0:
            return [math.ceil(min(steps, 2**63))]
    return []


# The operators that can produce a huge tensor from small inputs, each with a function that computes the
# output shape from those inputs.
_GENERATORS: dict[str, Callable[[Sequence[ir.Value | None]], list[int]]] = {
    "ConstantOfShape": lambda inputs: _sizes(inputs[0]) if inputs else [],
    "Expand": lambda inputs: _broadcast_sizes(inputs, max) if len(inputs) > 1 else [],
    "Tile": lambda inputs: _broadcast_sizes(inputs, int.__mul__) if len(inputs) > 1 else [],
    "Range": _range_shape,
}
