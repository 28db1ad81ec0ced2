"""Fuse a Softmax that is written out as basic operators, and drop PyTorch's NaN guard after a Softmax.

    e = Exp(x − max(x));  e / sum(e)   →  Softmax(x), with or without the maximum
    Where(IsNaN(p), 0, p)              →  p, where p is a Softmax

The guard handles a row whose scores are all minus infinity. A fused attention operator does the same at no
extra cost, so the guard is not timed here either.
"""

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import before_casts, is_constant
from npusweep.frontend.freezing.canonical.statistics import power_of
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, private_producer, producer
from npusweep.frontend.freezing.rules.expressions import both_ways
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.shapes.facts import attribute

# Before this opset, a Softmax works on all the axes from its `axis` on.
_ONE_AXIS_FROM_OPSET = 13


def _axes_of(editor: Editor, value: ir.Value, op_type: str, source: ir.Value) -> list[int] | None:
    """Return the reduced axes if `value` is an `op_type` reduction of `source` with keepdims, else None."""
    node = producer(value, op_type)
    if node is None or node.inputs[0] is not source or not attribute(node, "keepdims", 1):
        return None
    return reduced_axes(editor.call(node))


def _fuse_softmax(editor: Editor, node: ir.Node) -> bool:
    is_division = node.op_type == "Div"
    for powers, factor in list(both_ways(node))[: 1 if is_division else 2]:
        if (exponential := producer(powers, "Exp")) is None or use_count(powers) != 2:
            continue
        total, exponent = power_of(editor, factor)
        axes = _axes_of(editor, total, "ReduceSum", powers)
        if not axes or len(axes) > 1 or exponent != (1 if is_division else -1):
            continue
        if editor.opset < _ONE_AXIS_FROM_OPSET and axes != [len(editor.call(exponential).shape()) - 1]:
            continue
        x = operand(exponential)
        shift = private_producer(x, "Sub")
        if shift is not None and _axes_of(editor, operand(shift, 1), "ReduceMax", operand(shift)) == axes:
            x = operand(shift)
        return editor.rewrite(node, "Softmax", [x], {"axis": axes[0]})
    return False


def _drop_nan_guard(editor: Editor, node: ir.Node) -> bool:
    test, probabilities = producer(node.inputs[0], "IsNaN"), operand(node, 2)
    source = before_casts(editor, probabilities)
    return (
        test is not None
        and before_casts(editor, operand(test)) is source
        and producer(source, "Softmax") is not None
        and is_constant(node.inputs[1])
        and editor.shape(probabilities) == editor.shape(node.outputs[0])
        and editor.replace(node.outputs[0], probabilities)
    )


RULES: Rules = [(["Div", "Mul"], _fuse_softmax), (["Where"], _drop_nan_guard)]
