"""Fuse a GELU or a HardSwish that an exporter wrote out as basic operators.

    0.5 × x × (1 + erf(x / √2))                          →  Gelu(x)
    0.5 × x × (1 + tanh(√(2/π) × (x + 0.044715 x³)))     →  Gelu(x, approximate="tanh")
    x × Clip(x + 3, 0, 6) / 6,  x × HardSigmoid(x)       →  HardSwish(x)

Each pattern is `factor × x × gate(x)`, which exporters order and group in every way. So the rule flattens
the product first, and then looks for x and the gate among its factors.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, private_producer
from npusweep.frontend.freezing.rules.chains import clip_bounds
from npusweep.frontend.freezing.rules.expressions import (
    both_ways,
    factors,
    is_near,
    node_factors,
    without_addend,
)
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, needs_opset
from npusweep.frontend.freezing.weights import FLOATS
from npusweep.ir.operators.table import OPERATORS
from npusweep.ir.shapes.facts import attribute


def _is_multiple(editor: Editor, value: ir.Value, number: float, values: list[ir.Value]) -> bool:
    found_number, found_values = factors(editor, value)
    return is_near(found_number, number) and found_values == values


def _argument_of(editor: Editor, gate: ir.Value, op_type: str) -> ir.Value | None:
    """Return z if `gate` is `1 + op_type(z)`, and otherwise None."""
    node = private_producer(without_addend(editor, gate, 1), op_type)
    return None if node is None else operand(node)


def _is_erf_gate(editor: Editor, gate: ir.Value, x: ir.Value) -> bool:
    argument = _argument_of(editor, gate, "Erf")
    return argument is not None and _is_multiple(editor, argument, math.sqrt(0.5), [x])


def _is_tanh_gate(editor: Editor, gate: ir.Value, x: ir.Value) -> bool:
    argument = _argument_of(editor, gate, "Tanh")
    number, values = (0.0, []) if argument is None else factors(editor, argument)
    if not is_near(number, math.sqrt(2 / math.pi)) or len(values) != 1:
        return False
    terms = both_ways(private_producer(values[0], "Add"))
    return any(linear is x and _is_multiple(editor, cubic, 0.044715, [x, x, x]) for linear, cubic in terms)


def _is_relu6_gate(editor: Editor, gate: ir.Value, x: ir.Value) -> bool:
    clip = private_producer(gate, "Clip")
    return (
        clip is not None
        and clip_bounds(editor, clip) == (0, 6)
        and without_addend(editor, operand(clip), 3) is x
    )


def _is_hard_sigmoid_gate(editor: Editor, gate: ir.Value, x: ir.Value) -> bool:
    node = private_producer(gate, "HardSigmoid")
    if node is None or node.inputs[0] is not x:
        return False
    return is_near(attribute(node, "alpha", 0.2), 1 / 6) and is_near(attribute(node, "beta", 0.5), 0.5)


class _Gated(NamedTuple):
    """An activation of the form `factor × x × gate(x)`."""

    factor: float
    is_gate: Callable[[Editor, ir.Value, ir.Value], bool]
    op_type: str
    attributes: dict[str, str]


_GATED = (
    _Gated(0.5, _is_erf_gate, "Gelu", {}),
    _Gated(0.5, _is_tanh_gate, "Gelu", {"approximate": "tanh"}),
    _Gated(1 / 6, _is_relu6_gate, "HardSwish", {}),
    _Gated(1.0, _is_hard_sigmoid_gate, "HardSwish", {}),
)


def _match(editor: Editor, node: ir.Node) -> tuple[_Gated, ir.Value] | None:
    """Return the activation whose pattern ends in `node`, and that activation's input, or None."""
    shape = editor.shape(node.outputs[0])
    number, values = node_factors(editor, node) or (0.0, [])
    for x, gate in (values, values[::-1]) if len(values) == 2 and shape is not None else ():
        for form in _GATED:
            if is_near(number, form.factor) and shape == editor.shape(x) and form.is_gate(editor, gate, x):
                return form, x
    return None


def _fuse_gated(editor: Editor, node: ir.Node) -> RuleResult:
    dtype = editor.fact(node.outputs[0]).dtype
    if dtype not in FLOATS or (match := _match(editor, node)) is None:
        return False
    form, x = match
    if dtype == ir.DataType.DOUBLE:
        return Refused(f"it ends an unfused {form.op_type}, which runtimes lack in float64")
    if editor.opset < (opset := OPERATORS[form.op_type].since_opset):
        return needs_opset(opset, f"it ends an unfused {form.op_type}, which as one operator")
    return editor.rewrite(node, form.op_type, [x], form.attributes)


RULES: Rules = [(["Div", "Mul"], _fuse_gated)]
