"""Seeing a node whose operator is an alias, such as QLinearAdd, as the plain operator that it stands for."""

from typing import TypeVar

import onnx_ir as ir

from npusweep.operators.table import ALIASES, plain_operator
from npusweep.shapes.facts import Call, Fact, attribute

Size = TypeVar("Size")


def operator_name(node: ir.Node) -> str:
    return f"{node.domain}.{node.op_type}" if node.domain not in ("", "ai.onnx") else node.op_type


def plain_inputs(node: ir.Node) -> list[ir.Value | None]:
    """A node's inputs, without an alias's scales and zero points."""
    alias = ALIASES.get(operator_name(node))
    if alias is None:
        return list(node.inputs)
    return [node.inputs[at] for at in alias.inputs if at < len(node.inputs)]


def in_onnx_order(node: ir.Node, shape: tuple[Size, ...]) -> tuple[Size, ...]:
    """A shape with its channels second. onnxruntime's own operators may have them last."""
    return (*shape[:1], *shape[1:][-1:], *shape[1:-1]) if attribute(node, "channels_last", 0) else shape


def plain_call(call: Call, opset: int) -> Call:
    """A stand-in for an alias's node, outside any graph. `opset` is that of the standard domain."""
    node, name = call.node, operator_name(call.node)
    stand_in = ir.Node(
        "",
        plain_operator(name),
        [None if value is None else ir.Value(name=value.name) for value in plain_inputs(node)],
        [found for found in node.attributes.values() if found.name != "channels_last"],
        outputs=[ir.Value(name=value.name) for value in node.outputs],
        name=node.name,
    )
    alias = ALIASES[name]
    facts = [call.inputs[at] for at in alias.inputs if at < len(call.inputs)]
    if alias.typed_like is not None:
        # Without their scales, the integers are not the numbers that the plain operator would work on.
        facts = [
            fact and Fact(ir.DataType.FLOAT, fact.shape and in_onnx_order(node, fact.shape)) for fact in facts
        ]
    return Call(stand_in, opset, facts)


def alias_outputs(call: Call, plain_outputs: list[Fact]) -> list[Fact]:
    """The facts of an alias's outputs, from those of its stand-in."""
    typed_like = ALIASES[operator_name(call.node)].typed_like
    if typed_like is None or not plain_outputs:
        return plain_outputs
    shape = plain_outputs[0].shape
    if shape and call.attribute("channels_last", 0):
        shape = (*shape[:1], *shape[2:], *shape[1:2])
    return [Fact(call.fact(typed_like).dtype if call.has(typed_like) else ir.DataType.FLOAT, shape)]
