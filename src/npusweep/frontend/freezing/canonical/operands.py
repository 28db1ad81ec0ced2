"""Functions that the canonical rules share, to inspect operands and to build constants and Clips."""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import FILLS, is_literal, operand, producer

_CLIP_TAKES_INPUTS_FROM_OPSET = 11
# Constant folding stops at a DequantizeLinear, so a quantised weight may pass through a few of these
# operators before it reaches its layer.
_WEIGHT_STEPS = {*FILLS, "Add", "Cast", "DequantizeLinear", "QuantizeLinear", "Reshape", "Transpose"}
_MOST_WEIGHT_STEPS = 5


def is_real(editor: Editor, value: ir.Value | None) -> bool:
    dtype = editor.fact(value).dtype
    return dtype is not None and dtype.is_floating_point()


def keeps_real_type_and_shape(editor: Editor, node: ir.Node, x: ir.Value) -> bool:
    """Return whether `x` is floating-point, and the node's output has the same type and shape as `x`."""
    return is_real(editor, x) and editor.fact(x)[:2] == editor.fact(node.outputs[0])[:2]


def is_constant(value: ir.Value | None, depth: int = _MOST_WEIGHT_STEPS) -> bool:
    """Return whether the value is stored in the model, or is made from stored values by `_WEIGHT_STEPS`."""
    node = None if value is None else value.producer()
    if value is None or node is None or node.op_type == "Constant":
        return value is None or is_literal(value)
    return (
        depth > 0
        and node.op_type in _WEIGHT_STEPS
        and all(is_constant(one, depth - 1) for one in node.inputs)
    )


def before_casts(editor: Editor, value: ir.Value) -> ir.Value:
    """Return the value before any Casts between floating-point types that produce it."""
    while (cast := producer(value, "Cast")) and is_real(editor, value) and is_real(editor, cast.inputs[0]):
        value = operand(cast)
    return value


def number_like(editor: Editor, number: float, like: ir.Value) -> ir.Value:
    """Add a scalar constant that has the element type of `like`."""
    dtype = editor.fact(like).dtype or ir.DataType.FLOAT
    with np.errstate(over="ignore"):
        return editor.constant(np.array(number).astype(dtype.numpy()))


def clip_operands(
    editor: Editor, source: ir.Value, low: float, high: float
) -> tuple[list[ir.Value], dict[str, float]]:
    """Return the inputs and attributes of a Clip of `source`, in the form that the model's opset needs."""
    if editor.opset < _CLIP_TAKES_INPUTS_FROM_OPSET:
        return [source], {"min": float(low), "max": float(high)}
    return [source, *(number_like(editor, bound, source) for bound in (low, high))], {}


def take_over_name(result: ir.Value, node: ir.Node) -> None:
    """Swap the names of `node` and the new producer of `result`, so that users recognise the layer."""
    if (source_node := result.producer()) is not None:
        source_node.name, node.name = node.name, source_node.name
