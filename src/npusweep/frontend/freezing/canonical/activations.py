"""Recognise an activation by its values, so that it is found however an exporter wrote it out.

A group of elementwise operators that reads one tensor and some scalar constants is a function of one
variable. The function is evaluated at a few dozen points, and compared with each known activation. A match is
then confirmed at every order of magnitude, and on both sides of each of the group's constants, where a
threshold would show.

The canonical form is the single operator. For SiLU and Mish it is `x × gate(x)`, which a device may fuse.
"""

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import (
    is_real,
    keeps_real_type_and_shape,
    number_like,
    take_over_name,
)
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand
from npusweep.frontend.freezing.rules.chains import clip_bounds
from npusweep.frontend.freezing.rules.expressions import scalar
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.operators.gated_activations import GATES
from npusweep.ir.shapes.facts import NumpyArray, attribute

# The most operators, and the most tensors alive at once, that an unfused activation is expected to have.
_MOST_STEPS, _MOST_OPERANDS = 16, 4
# The points at which functions are compared. They avoid the round numbers at which activations have kinks.
_POINTS = np.concatenate([[-30, -12], np.linspace(-6.5, 6.5, 27) + 0.013, [12, 30]])
_MAGNITUDES = np.geomspace(1e-3, 1e6, 55)
# The tolerances allow for constants in half precision, and for the tanh approximation of GELU.
_RELATIVE_TOLERANCE, _ABSOLUTE_TOLERANCE = 3e-3, 2e-3

_erf = np.vectorize(math.erf, otypes=[float])


def _sigmoid(x: NumpyArray) -> Any:
    return 1 / (1 + np.exp(-x))


def _softplus(x: NumpyArray) -> Any:
    return np.logaddexp(x, 0)


_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "Abs": np.abs,
    "Elu": lambda x: np.where(x > 0, x, np.expm1(x)),
    "Gelu": lambda x: x * (1 + _erf(x / math.sqrt(2))) / 2,
    "HardSwish": lambda x: x * np.clip(x / 6 + 0.5, 0, 1),
    "Mish": lambda x: x * np.tanh(_softplus(x)),
    "Relu": lambda x: np.maximum(x, 0),
    "Sigmoid": _sigmoid,
    "Softplus": _softplus,
    "Swish": lambda x: x * _sigmoid(x),
    "Tanh": np.tanh,
}
_WITH_ATTRIBUTES: dict[str, Callable[..., Any]] = {
    "HardSigmoid": lambda x, alpha, beta: np.clip(alpha * x + beta, 0, 1),
    "LeakyRelu": lambda x, alpha: np.maximum(x, alpha * x),
}
_EXPECTED = np.array([function(_POINTS) for function in _FUNCTIONS.values()])
_STEPS: dict[str, Callable[..., Any]] = {
    **{op: _FUNCTIONS[op] for op in ("Abs", "Relu", "Sigmoid", "Softplus", "Tanh")},
    "Add": np.add,
    "Cast": np.asarray,
    "Clip": np.clip,
    "Div": np.divide,
    "Erf": _erf,
    "Exp": np.exp,
    "Greater": np.greater,
    "GreaterOrEqual": np.greater_equal,
    "HardSigmoid": _WITH_ATTRIBUTES["HardSigmoid"],
    "Less": np.less,
    "LessOrEqual": np.less_equal,
    "Log": np.log,
    "Max": lambda *operands: np.max(np.broadcast_arrays(*operands), 0),
    "Min": lambda *operands: np.min(np.broadcast_arrays(*operands), 0),
    "Mul": np.multiply,
    "Neg": np.negative,
    "Pow": np.power,
    "Reciprocal": np.reciprocal,
    "Sub": np.subtract,
    "Where": np.where,
}
_LAST_STEPS = ("Add", "Clip", "Div", "Log", "Max", "Min", "Mul", "Reciprocal", "Sub", "Where")


def _variables(editor: Editor, node: ir.Node) -> list[ir.Value]:
    return [value for value in node.inputs if value is not None and scalar(editor, value) is None]


def _functions_ending_in(editor: Editor, last: ir.Node) -> Iterator[tuple[ir.Value, list[ir.Node]]]:
    """Yield ever larger groups of elementwise nodes that end in `last`, each with its one variable input.

    No node outside a group reads the group's intermediate results.
    """
    steps, reads = [last], Counter(_variables(editor, last))

    def is_inner(value: ir.Value) -> bool:
        node = value.producer()
        if node is None or node.op_type not in _STEPS or node.domain or node.graph is not last.graph:
            return False
        is_exact = node.op_type != "Cast" or is_real(editor, value)
        return is_exact and reads[value] == use_count(value) and not value.is_graph_output()

    while len(steps) < _MOST_STEPS and len(reads) <= _MOST_OPERANDS:
        inner = next(filter(is_inner, reads), None)
        if inner is None or (step := inner.producer()) is None:
            return
        del reads[inner]
        steps.insert(0, step)
        reads.update(_variables(editor, step))
        if len(reads) == 1:
            yield next(iter(reads)), steps


def _values(editor: Editor, x: ir.Value, steps: Sequence[ir.Node], points: NumpyArray) -> NumpyArray:
    known: dict[ir.Value | None, Any] = {x: points}
    for step in steps:
        operands = [known[value] if value in known else scalar(editor, value) for value in step.inputs]
        if step.op_type == "Clip":
            operands[1:] = clip_bounds(editor, step)
        elif step.op_type == "HardSigmoid":
            operands += attribute(step, "alpha", 0.2), attribute(step, "beta", 0.5)
        with np.errstate(all="ignore"):
            known[step.outputs[0]] = np.asarray(_STEPS[step.op_type](*operands), float)
    return np.broadcast_to(known[steps[-1].outputs[0]], points.shape)


def _agrees(values: NumpyArray, expected: NumpyArray) -> Any:
    return (np.abs(values - expected) <= _ABSOLUTE_TOLERANCE + _RELATIVE_TOLERANCE * np.abs(expected)).all(-1)


def _activation_with(values: NumpyArray) -> tuple[str, dict[str, float]] | None:
    """Return the operator and attributes of the activation that has these values at `_POINTS`, or None."""
    if not np.isfinite(values).all():
        return None
    for op_type, agrees in zip(_FUNCTIONS, _agrees(values, _EXPECTED), strict=True):
        if agrees:
            return op_type, {}
    slope = float(values[0] / _POINTS[0])
    if 0 < slope < 1 - _RELATIVE_TOLERANCE and _agrees(values, _WITH_ATTRIBUTES["LeakyRelu"](_POINTS, slope)):
        return "LeakyRelu", {"alpha": slope}
    ramp = np.flatnonzero((values > 0.01) & (values < 0.99))
    if len(ramp) > 2:
        alpha = float(np.ptp(values[ramp]) / np.ptp(_POINTS[ramp]))
        beta = float(values[ramp[0]] - alpha * _POINTS[ramp[0]])
        if values[0] == 0 and _agrees(values, _STEPS["HardSigmoid"](_POINTS, alpha, beta)):
            return "HardSigmoid", {"alpha": alpha, "beta": beta}
    return None


def _holds_everywhere(
    editor: Editor, x: ir.Value, steps: Sequence[ir.Node], op_type: str, attributes: dict[str, float]
) -> bool:
    numbers = [scalar(editor, value) or 0 for step in steps for value in step.inputs if value is not None]
    sizes = np.concatenate([_MAGNITUDES, np.outer([0.99, 1, 1.01], numbers).ravel()])
    points = np.concatenate([sizes, -sizes])
    values = _values(editor, x, steps, points)
    with np.errstate(all="ignore"):
        expected = (_WITH_ATTRIBUTES | _FUNCTIONS)[op_type](points, **attributes)
    # The unfused form may overflow where the operator doesn't, as log(1 + exp(x)) does. Ignore those points.
    known = np.isfinite(values) & np.isfinite(points)
    return bool(_agrees(values[known], expected[known]))


def _fuse_activation(wanted: Collection[str] | None, editor: Editor, node: ir.Node) -> bool:
    for x, steps in _functions_ending_in(editor, node):
        ops = tuple(step.op_type for step in steps)
        # A gate followed by a Mul is already the canonical form of SiLU or Mish.
        if ops[-1] == "Mul" and ops[:-1] in GATES.values():
            return False
        if not keeps_real_type_and_shape(editor, node, x):
            continue
        # Skip a group that only clips its input, because one of its bounds may lie beyond the sample points.
        if set(ops) <= {"Cast", "Clip", "Max", "Min", "Relu"}:
            continue
        found = _activation_with(_values(editor, x, steps, _POINTS))
        if found and (wanted is None or found[0] in wanted) and _holds_everywhere(editor, x, steps, *found):
            editor.rewrite(node, found[0], [x], found[1])
            return found[0] not in GATES or _as_gated_product(editor, node)
    return False


def _as_gated_product(editor: Editor, node: ir.Node) -> bool:
    x = gate = operand(node)
    if (alpha := attribute(node, "alpha", 1.0)) != 1:
        gate = editor.add(node, "Mul", [x, number_like(editor, alpha, x)])
    first, *later = GATES[node.op_type]
    gate = editor.add(node, first, [gate])
    # The compiler names a fused group after its first node, so that node takes the activation's name.
    take_over_name(gate, node)
    for op_type in later:
        gate = editor.add(node, op_type, [gate])
    return editor.rewrite(node, "Mul", [x, gate])


# These rules fuse only Gelu and HardSwish, the two activations that the built-in passes also fuse if the
# model's opset has the operator.
SINGLE_OPERATOR_RULES: Rules = [(_LAST_STEPS, partial(_fuse_activation, ("Gelu", "HardSwish")))]
RULES: Rules = [(_LAST_STEPS, partial(_fuse_activation, None)), (GATES, _as_gated_product)]
