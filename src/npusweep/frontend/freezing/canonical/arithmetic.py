"""The canonical form of elementwise arithmetic. In these rules, c is a constant.

    x²,  x³  →  Muls          Sum(a, b, …)  →  Adds         x / c  →  x × (1/c)     x − c  →  x + (−c)
    −x  →  x × −1             Min(x, c),  Max(x, c)  →  Clip
    Clip(x, 0, ∞)  →  Relu    PRelu with one slope  →  LeakyRelu

Timing depends only on a constant's size and type, so the rules keep c and don't compute 1/c or −c.
"""

from functools import reduce

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import (
    clip_operands,
    is_constant,
    is_real,
    keeps_real_type_and_shape,
    number_like,
)
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand
from npusweep.frontend.freezing.rules.expressions import both_ways, scalar
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.ir.operators import kinds
from npusweep.ir.operators.arithmetic import clip_kind

_WITH_INVERSE = {"Div": "Mul", "Sub": "Add"}


def _as_chain(editor: Editor, node: ir.Node, op_type: str, operands: list[ir.Value | None]) -> bool:
    *earlier, last = operands
    partial_result = reduce(lambda left, right: editor.add(node, op_type, [left, right]), earlier)
    return editor.rewrite(node, op_type, [partial_result, last])


def _power_as_product(editor: Editor, node: ir.Node) -> bool:
    x, exponent = operand(node), scalar(editor, node.inputs[1])
    if exponent not in (2, 3) or not keeps_real_type_and_shape(editor, node, x):
        return False
    return _as_chain(editor, node, "Mul", [x] * int(exponent))


def _sum_as_additions(editor: Editor, node: ir.Node) -> bool:
    return len(node.inputs) > 1 and _as_chain(editor, node, "Add", list(node.inputs))


def _with_inverse_constant(editor: Editor, node: ir.Node) -> bool:
    if not is_real(editor, node.inputs[0]) or not is_constant(node.inputs[1]) or is_constant(node.inputs[0]):
        return False
    return editor.rewrite(node, _WITH_INVERSE[node.op_type], list(node.inputs))


def _negation_as_product(editor: Editor, node: ir.Node) -> bool:
    x = operand(node)
    return is_real(editor, x) and editor.rewrite(node, "Mul", [x, number_like(editor, -1, x)])


def _single_slope(editor: Editor, node: ir.Node) -> bool:
    slope = scalar(editor, node.inputs[1])
    return slope is not None and editor.rewrite(node, "LeakyRelu", node.inputs[:1], {"alpha": slope})


def _bound_as_clip(editor: Editor, node: ir.Node) -> bool:
    for x, constant in both_ways(node) if len(node.inputs) == 2 else ():
        if (bound := scalar(editor, constant)) is None or not keeps_real_type_and_shape(editor, node, x):
            continue
        largest = float((editor.fact(x).dtype or ir.DataType.FLOAT).max)
        low, high = (bound, largest) if node.op_type == "Max" else (-largest, bound)
        editor.rewrite(node, "Clip", *clip_operands(editor, x, low, high))
        _clip_as_relu(editor, node)
        return True
    return False


def _clip_as_relu(editor: Editor, node: ir.Node) -> bool:
    kind = clip_kind(editor.call(node), [], ())
    is_relu = isinstance(kind, kinds.Activation) and kind.bounds == (0, None)
    return is_relu and editor.rewrite(node, "Relu", node.inputs[:1])


RULES: Rules = [
    (["Pow"], _power_as_product),
    (["Sum"], _sum_as_additions),
    (_WITH_INVERSE, _with_inverse_constant),
    (["Neg"], _negation_as_product),
    (["PRelu"], _single_slope),
    (["Max", "Min"], _bound_as_clip),
    (["Clip"], _clip_as_relu),
]
