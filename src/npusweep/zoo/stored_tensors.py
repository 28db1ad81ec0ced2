"""Find every tensor that a model stores."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import onnx_ir as ir


class Stored(NamedTuple):
    tensor: ir.TensorProtocol
    # An initializer, or the node or function that has the tensor as an attribute.
    owner: ir.Value | ir.Node | ir.Function


def stored_tensors(model: ir.Model) -> list[Stored]:
    """Initializers and attributes, in bodies and functions too."""
    found = list(_in_graph(model.graph))
    for function in model.functions.values():
        found += [*_in_graph(function.graph), *_in_attributes(function.attributes.values(), function)]
    return found


def _in_graph(graph: ir.Graph) -> Iterator[Stored]:
    for value in graph.initializers.values():
        if value.const_value is not None:
            yield Stored(value.const_value, value)
    for node in graph:
        yield from _in_attributes(node.attributes.values(), node)


def _in_attributes(attributes: Iterable[ir.Attr], owner: ir.Node | ir.Function) -> Iterator[Stored]:
    for attribute in attributes:
        if attribute.value is None:
            continue
        if attribute.type is ir.AttributeType.TENSOR:
            yield Stored(attribute.value, owner)
        elif attribute.type is ir.AttributeType.TENSORS:
            yield from (Stored(tensor, owner) for tensor in attribute.value)
        elif attribute.type is ir.AttributeType.GRAPH:
            yield from _in_graph(attribute.value)
        elif attribute.type is ir.AttributeType.GRAPHS:
            for body in attribute.value:
                yield from _in_graph(body)
