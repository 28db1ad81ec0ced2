"""Treat a node whose operator is an alias, such as QLinearAdd, as its plain operator (Add)."""

from typing import TypeVar

import onnx_ir as ir

from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.table import ALIASES, plain_operator
from npusweep.ir.shapes.facts import Call, Fact, attribute

Size = TypeVar("Size")

# The attributes that onnxruntime's aliases may have, and that no plain operator has.
_ALIAS_ATTRIBUTES = ("channels_last", "opset")


def plain_inputs(node: ir.Node) -> list[ir.Value | None]:
    """Return the node's inputs, leaving out the scales and zero points if its operator is an alias."""
    alias = ALIASES.get(operator_name(node))
    if alias is None:
        return list(node.inputs)
    return [node.inputs[at] for at in alias.inputs if at < len(node.inputs)]


def plain_attributes(node: ir.Node) -> list[ir.Attr]:
    return [found for found in node.attributes.values() if found.name not in _ALIAS_ATTRIBUTES]


def has_channels_last(node: ir.Node) -> bool:
    """Return whether the node is an alias that works on channels-last tensors, unlike its plain operator."""
    return operator_name(node) in ALIASES and bool(attribute(node, "channels_last", 0))


def channels_to_front(shape: tuple[Size, ...]) -> tuple[Size, ...]:
    return (*shape[:1], *shape[1:][-1:], *shape[1:-1])


def channels_to_back(shape: tuple[Size, ...]) -> tuple[Size, ...]:
    return (*shape[:1], *shape[2:], *shape[1:2])


def plain_call(call: Call, opset: int) -> Call:
    """Return a stand-in for an alias's node that uses the plain operator and belongs to no graph.

    `opset` is the version of the standard domain.
    """
    node, name = call.node, operator_name(call.node)
    stand_in = ir.Node(
        "",
        plain_operator(name),
        [None if value is None else ir.Value(name=value.name) for value in plain_inputs(node)],
        plain_attributes(node),
        outputs=[ir.Value(name=value.name) for value in node.outputs],
        name=node.name,
    )
    alias = ALIASES[name]
    facts = [call.inputs[at] for at in alias.inputs if at < len(call.inputs)]
    if alias.typed_like is not None:
        # The quantised values mean nothing without their scales, so the stand-in gets floats with no content.
        facts = [fact and Fact(ir.DataType.FLOAT, fact.shape) for fact in facts]
    if has_channels_last(node) and facts and facts[0] and facts[0].shape:
        facts[0] = Fact(facts[0].dtype, channels_to_front(facts[0].shape))
    return Call(stand_in, opset, facts)


def alias_outputs(call: Call, plain_outputs: list[Fact]) -> list[Fact]:
    """Return the facts of an alias's outputs, given the facts inferred for its plain operator."""
    typed_like = ALIASES[operator_name(call.node)].typed_like
    if typed_like is None or not plain_outputs:
        return plain_outputs
    shape = plain_outputs[0].shape
    if shape and has_channels_last(call.node):
        shape = channels_to_back(shape)
    return [Fact(call.fact(typed_like).dtype if call.has(typed_like) else ir.DataType.FLOAT, shape)]
