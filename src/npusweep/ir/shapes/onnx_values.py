"""Read facts, tensors and subgraphs from the values and nodes of an ONNX model."""

import math
from functools import lru_cache

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import SMALL_ELEMENTS, Fact, NumpyArray

# Inference reads external tensors up to this size, because an exporter may move even a Reshape's target shape
# to the weights file.
_SMALL_EXTERNAL_ELEMENTS = 16
# Looking up an enum member is slow, and these two are compared with every attribute of every node.
_GRAPH, _GRAPHS = ir.AttributeType.GRAPH, ir.AttributeType.GRAPHS
_UNREAD_TENSORS = frozenset({ir.ExternalTensor, ir.LazyTensor})
_ProtoTensor = ir.serde.TensorProtoTensor
# The common types by ONNX type number, each with its NumPy type and the TensorProto field that holds the
# values when `raw_data` is empty.
_PLAIN_TYPES = {
    int(dtype): (dtype, dtype.numpy().newbyteorder("<"), field)
    for dtype, field in (
        (ir.DataType.FLOAT, "float_data"),
        (ir.DataType.INT32, "int32_data"),
        (ir.DataType.INT64, "int64_data"),
    )
}


def tensor_fact(tensor: ir.TensorProtocol) -> Fact:
    if type(tensor) is _ProtoTensor and (fact := _plain_proto_fact(tensor.raw)) is not None:
        return fact
    dtype, shape = tensor.dtype, tensor_shape(tensor)
    limit = _SMALL_EXTERNAL_ELEMENTS if is_unread(tensor) else SMALL_ELEMENTS
    if math.prod(shape) > limit or dtype == ir.DataType.STRING:
        return Fact(dtype, shape)
    try:
        return Fact(dtype, shape, tensor.numpy())
    except (OSError, ValueError):
        # The weights file may be missing. The shape is still known without the values.
        return Fact(dtype, shape)


def tensor_array(tensor: ir.TensorProtocol) -> NumpyArray:
    """Return the same array as `tensor.numpy()`, but faster for a small tensor."""
    fact = _plain_proto_fact(tensor.raw) if type(tensor) is _ProtoTensor else None
    return tensor.numpy() if fact is None or fact.content is None else fact.content


def _plain_proto_fact(proto: onnx.TensorProto) -> Fact | None:
    """Read a tensor of a common type straight from its proto, or return None if that isn't possible.

    A model has thousands of small tensors, and this is several times faster than going through onnx-ir.
    """
    if (plain := _PLAIN_TYPES.get(proto.data_type)) is None or proto.data_location:
        return None
    dtype, stored_as, field = plain
    shape = tuple(proto.dims[:])
    if math.prod(shape) > SMALL_ELEMENTS:
        return Fact(dtype, shape)
    try:
        raw = proto.raw_data
        flat = np.frombuffer(raw, stored_as) if raw else np.array(getattr(proto, field)[:], stored_as)
        return Fact(dtype, shape, flat.reshape(shape))
    except ValueError:
        return None


def tensor_shape(tensor: ir.TensorProtocol) -> tuple[int, ...]:
    # `tensor.shape` would build a new `ir.Shape` on every access to a tensor that was read from a file.
    return tuple(tensor.raw.dims[:] if type(tensor) is _ProtoTensor else tensor.shape.numpy())


def is_unread(tensor: ir.TensorProtocol) -> bool:
    # The classes are compared directly, because `isinstance` would run the tensor protocol's slow check.
    return not _UNREAD_TENSORS.isdisjoint(type(tensor).__mro__)


def declared_fact(value: ir.Value) -> Fact:
    if value.type is not None and not isinstance(value.type, ir.TensorType):
        return Fact(container=ir.serde.serialize_value(value).type)
    if value.shape is None:
        return Fact(value.dtype)
    return Fact(value.dtype, tuple(_declared_dim(dim) for dim in value.shape))


def _declared_dim(dim: int | ir.SymbolicDim) -> Dim:
    if isinstance(dim, int):
        return dim if dim >= 0 else dims.unknown()
    return dims.named(dim.value)


_CONSTANT_DTYPES = {
    "value_float": np.float32,
    "value_floats": np.float32,
    "value_int": np.int64,
    "value_ints": np.int64,
}


def constant_tensor(node: ir.Node) -> ir.TensorProtocol | None:
    """Return the tensor that a Constant node holds, or None for a sparse tensor or a string attribute."""
    for name, attribute in node.attributes.data.items():
        if name == "value":
            # `as_tensor` checks a protocol at run time, which costs more than the rest of inference.
            tensor: ir.TensorProtocol = attribute.value
            return tensor
        if name in _CONSTANT_DTYPES:
            return ir.Tensor(np.array(attribute.value, _CONSTANT_DTYPES[name]))
    return None


def subgraphs(node: ir.Node) -> list[ir.Graph]:
    graphs: list[ir.Graph] = []
    for found in node.attributes.data.values():
        if (kind := found.type) is _GRAPH:
            if not found.is_ref():
                graphs.append(found.value)
        elif kind is _GRAPHS and not found.is_ref():
            graphs.extend(found.value)
    return graphs


def all_nodes(graph: ir.Graph) -> list[ir.Node]:
    """Return all nodes, each followed by the nodes of its subgraphs.

    The order is that of `Graph.all_nodes`, which takes several times as long.
    """
    nodes = []
    for node in graph:
        nodes.append(node)
        for body in subgraphs(node):
            nodes += all_nodes(body)
    return nodes


@lru_cache(maxsize=4096)
def frozen_shape(sizes: tuple[int, ...]) -> ir.Shape:
    """Return a shared, immutable `ir.Shape`, because creating a new one is slow."""
    return ir.Shape(sizes, frozen=True)
