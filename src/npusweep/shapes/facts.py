"""What is known of a value before the model runs, and a node seen through that knowledge."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.shapes import dims
from npusweep.shapes.dims import Dim, Shape

# Values up to this many elements are tracked: ample for shapes, axes and paddings.
SMALL_ELEMENTS = 1024
# An exporter may move even a Reshape's target to the weights file, so the tiniest are read from there.
_SMALL_EXTERNAL_ELEMENTS = 16
# Looking a member up on its enum is slow, and these are asked for on every attribute of every node.
_GRAPH, _GRAPHS = ir.AttributeType.GRAPH, ir.AttributeType.GRAPHS
_UNREAD_TENSORS = frozenset({ir.ExternalTensor, ir.LazyTensor})

Array: TypeAlias = np.ndarray[Any, Any]

# Constant inputs don't make their outputs constant.
RANDOM_OPERATORS = frozenset(
    {"Bernoulli", "Multinomial", "RandomNormal", "RandomNormalLike", "RandomUniform", "RandomUniformLike"}
)


class Fact(NamedTuple):
    """A value's element type, shape and content, each None when unknown.

    Partly known content has dtype `object` and holds numbers, symbols and None.
    """

    dtype: ir.DataType | None = None
    shape: Shape | None = None
    content: Array | None = None
    # The whole type of a sequence, map or optional; the other fields are then None.
    container: onnx.TypeProto | None = None

    @property
    def array(self) -> Array | None:
        """The content, if all of it is known."""
        return None if self.content is None or self.content.dtype == object else self.content


UNKNOWN = Fact()


class NotKnownError(Exception):
    """A rule needs something that is known only at run time."""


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


def attribute(node: ir.Node, name: str, default: Any = None) -> Any:
    found = node.attributes.data.get(name)
    return default if found is None else found.value


def subgraphs(node: ir.Node) -> list[ir.Graph]:
    graphs: list[ir.Graph] = []
    for found in node.attributes.data.values():
        if (kind := found.type) is _GRAPH:
            graphs.append(found.value)
        elif kind is _GRAPHS:
            graphs.extend(found.value)
    return graphs


@dataclass(slots=True)
class Call:
    """A node with the facts of its inputs. Asking for what is not known raises `NotKnownError`."""

    node: ir.Node
    opset: int
    inputs: Sequence[Fact | None]

    def attribute(self, name: str, default: Any = None) -> Any:
        return attribute(self.node, name, default)

    def has(self, index: int) -> bool:
        return index < len(self.inputs) and self.inputs[index] is not None

    def fact(self, index: int = 0) -> Fact:
        return self.inputs[index] or UNKNOWN

    def shape(self, index: int = 0) -> Shape:
        shape = self.fact(index).shape
        if shape is None:
            raise NotKnownError
        return shape

    def shapes(self) -> list[Shape]:
        return [self.shape(index) for index in range(len(self.inputs))]

    def content(self, index: int = 0) -> Array:
        content = self.fact(index).content
        if content is None:
            raise NotKnownError
        return content

    def array(self, index: int = 0) -> Array:
        array = self.fact(index).array
        if array is None:
            raise NotKnownError
        return array

    def ints(self, index: int, name: str) -> list[int] | None:
        """A list that older opsets give as attribute `name` and newer ones as input `index`."""
        if self.has(index):
            return [int(number) for number in self.array(index).reshape(-1).tolist()]
        listed = self.attribute(name)
        return None if listed is None else list(listed)

    def target(self, index: int) -> list[Dim]:
        """An input that holds a shape, with a new symbol for each unknown entry."""
        content = self.fact(index).content
        length = dims.size(self.shape(index))
        if length is None or length > SMALL_ELEMENTS:
            raise NotKnownError
        entries = [None] * length if content is None else content.reshape(-1).tolist()
        return [dims.unknown() if entry is None else entry for entry in entries]

    def axis(self, default: int = 0) -> int:
        return positive_axes([self.attribute("axis", default)], len(self.shape()))[0]

    def like_input(self, shape: Sequence[Dim]) -> list[Fact]:
        """One output, of this shape and the first input's element type."""
        return [Fact(self.fact().dtype, tuple(shape))]


ShapeRule: TypeAlias = Callable[[Call], list[Fact]]


def positive_axes(axes: Sequence[int], rank: int) -> list[int]:
    if any(not -rank <= axis < rank for axis in axes):
        raise ValueError(f"axes {axes} do not fit rank {rank}")
    return [axis % rank for axis in axes]
