"""Find every tensor that a model stores."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import onnx_ir as ir

_TENSOR = ir.AttributeType.TENSOR
_HOLDERS = frozenset(ir.AttributeType[name] for name in ("TENSOR", "TENSORS", "GRAPH", "GRAPHS"))


class StoredTensor(NamedTuple):
    tensor: ir.TensorProtocol
    # The initializer that holds the tensor, or the node or function that has the tensor as an attribute.
    owner: ir.Value | ir.Node | ir.Function


def stored_tensors(model: ir.Model) -> list[StoredTensor]:
    """Return all initializers and tensor attributes, including those in subgraphs and local functions."""
    found = list(_in_graph(model.graph))
    for function in model.functions.values():
        found += [*_in_graph(function.graph), *_in_attributes(function.attributes.values(), function)]
    return found


def _in_graph(graph: ir.Graph) -> Iterator[StoredTensor]:
    for value in graph.initializers.values():
        if value.const_value is not None:
            yield StoredTensor(value.const_value, value)
    for node in graph:
        if attributes := node.attributes.data:
            yield from _in_attributes(attributes.values(), node)


def _in_attributes(attributes: Iterable[ir.Attr], owner: ir.Node | ir.Function) -> Iterator[StoredTensor]:
    for attribute in attributes:
        if (kind := attribute.type) not in _HOLDERS or attribute.value is None:
            continue
        if kind is _TENSOR:
            yield StoredTensor(attribute.value, owner)
        elif kind is ir.AttributeType.TENSORS:
            yield from (StoredTensor(tensor, owner) for tensor in attribute.value)
        elif kind is ir.AttributeType.GRAPH:
            yield from _in_graph(attribute.value)
        elif kind is ir.AttributeType.GRAPHS:
            for body in attribute.value:
                yield from _in_graph(body)
