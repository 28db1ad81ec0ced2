"""Queries about the nodes and connections of a graph, and of its If, Loop and Scan subgraphs."""

from collections.abc import Iterator

import onnx_ir as ir

from npusweep.frontend.freezing.wiring import is_used as is_used
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes.facts import attribute
from npusweep.ir.shapes.onnx_values import all_nodes, subgraphs, tensor_array

FILLS = operators_with(Trait.FILLS)
RANDOM_OPERATORS = operators_with(Trait.RANDOM)
WEIGHT_READERS = operators_with(Trait.HAS_WEIGHTS)


def walk(graph: ir.Graph) -> Iterator[ir.Node]:
    """Iterate over all nodes, with each node's subgraphs after it. The caller may edit meanwhile."""
    for node in graph:
        yield node
        if node.attributes.data and node.graph is not None:
            for body in subgraphs(node):
                yield from walk(body)


def graphs(root: ir.Graph) -> list[ir.Graph]:
    found = [root]
    for node in root:
        if bodies := subgraphs(node):
            found += bodies
            found += [inner for body in bodies for inner in graphs(body)[1:]]
    return found


def values_of(graph: ir.Graph) -> list[ir.Value]:
    """Return the graph's inputs, initializers and node outputs, without those of its subgraphs."""
    given = dict.fromkeys([*graph.inputs, *graph.initializers.values()])
    return [*given, *(value for node in graph for value in node.outputs)]


def count_nodes(graph: ir.Graph) -> int:
    return sum(node.op_type != "Constant" for node in all_nodes(graph))


def operand(node: ir.Node, index: int = 0) -> ir.Value:
    """Return a required input of the node. Raise ValueError if the input is omitted."""
    value = node.inputs[index]
    if value is None:
        raise ValueError(f"{node.op_type} node {node.name!r} lacks input {index}")
    return value


def optional_operand(node: ir.Node, index: int) -> ir.Value | None:
    return node.inputs[index] if index < len(node.inputs) else None


def producer(value: ir.Value | None, *op_types: str) -> ir.Node | None:
    """Return the node that produces `value` if it is one of these standard operators, and otherwise None."""
    node = None if value is None else value.producer()
    return node if node is not None and node.op_type in op_types and node.domain == "" else None


def is_private(value: ir.Value) -> bool:
    """Return whether `value` has exactly one use, in its own graph, and is not a graph output.

    Rewriting that one consumer then makes the value unused, so that its producer can be removed.
    """
    if use_count(value) != 1 or value.is_graph_output():
        return False
    ((reader, _),) = value.uses()
    return reader.graph is value.graph


def private_producer(value: ir.Value | None, *op_types: str) -> ir.Node | None:
    """Return the same as `producer`, but None unless `value` has a single consumer (see `is_private`)."""
    node = producer(value, *op_types)
    return node if node is not None and value is not None and is_private(value) else None


def is_deterministic(node: ir.Node) -> bool:
    """Return whether equal inputs are certain to give equal outputs.

    A node that has subgraphs or is outside the standard domain is not assumed to be deterministic.
    """
    return (
        node.domain == ""
        and node.op_type not in RANDOM_OPERATORS
        and node.op_type != "Dropout"
        and not subgraphs(node)
    )


def is_stand_in(node: ir.Node) -> bool:
    """Return whether the node is a ConstantOfShape or Expand that serves as a placeholder for a weight.

    Such placeholders occur in files that keep only a network's structure. Each represents a separate weight
    on a device, so two placeholders are never merged, even if they are identical.
    """
    if node.op_type not in FILLS or any(value is None or not is_literal(value) for value in node.inputs):
        return False
    slots = {use.idx for use in node.outputs[0].uses() if use.node.op_type in WEIGHT_READERS}
    # Exporters write a missing bias as a tensor of zeros, so an all-zero bias is not a placeholder.
    filler = attribute(node, "value")
    return 1 in slots or (bool(slots & {2, 3}) and filler is not None and bool(tensor_array(filler).any()))


def is_literal(value: ir.Value) -> bool:
    """Return whether `value` is a constant that is stored in the model.

    An initializer that is also a graph input does not count, because the caller may override it.
    """
    if value.is_initializer():
        return not value.is_graph_input()
    return producer(value, "Constant") is not None
