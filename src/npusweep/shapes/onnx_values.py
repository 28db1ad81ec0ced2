"""Reading facts, tensors and bodies out of an ONNX model's values and nodes."""

import math

import numpy as np
import onnx_ir as ir

from npusweep.shapes import dims
from npusweep.shapes.dims import Dim
from npusweep.shapes.facts import SMALL_ELEMENTS, Fact

# An exporter may move even a Reshape's target to the weights file, so the tiniest are read from there.
_SMALL_EXTERNAL_ELEMENTS = 16
# Looking a member up on its enum is slow, and these are asked for on every attribute of every node.
_GRAPH, _GRAPHS = ir.AttributeType.GRAPH, ir.AttributeType.GRAPHS
_UNREAD_TENSORS = frozenset({ir.ExternalTensor, ir.LazyTensor})


def tensor_fact(tensor: ir.TensorProtocol) -> Fact:
    dtype, shape = tensor.dtype, tensor_shape(tensor)
    limit = _SMALL_EXTERNAL_ELEMENTS if is_unread(tensor) else SMALL_ELEMENTS
    if math.prod(shape) > limit or dtype == ir.DataType.STRING:
        return Fact(dtype, shape)
    try:
        return Fact(dtype, shape, tensor.numpy())
    except (OSError, ValueError):
        # Shapes can be had from a model whose weights file is absent.
        return Fact(dtype, shape)


def tensor_shape(tensor: ir.TensorProtocol) -> tuple[int, ...]:
    # A tensor read from a file builds a new `Shape` each time that it is asked for one.
    return tuple(tensor.raw.dims if type(tensor) is ir.serde.TensorProtoTensor else tensor.shape.numpy())


def is_unread(tensor: ir.TensorProtocol) -> bool:
    # `isinstance` would go through the tensor protocol's slow check.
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
    """What a Constant node holds, unless it is sparse or a bare string."""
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
            graphs.append(found.value)
        elif kind is _GRAPHS:
            graphs.extend(found.value)
    return graphs
