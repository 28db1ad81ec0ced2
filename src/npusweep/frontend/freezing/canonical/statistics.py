"""Recognise the operators that compute a mean, a mean square or a variance.

A reduction may drop its axes, as long as a later Unsqueeze or Reshape puts them back before it is broadcast.
"""

import math
from typing import NamedTuple

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import before_casts
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, producer
from npusweep.frontend.freezing.rules.expressions import both_ways, scalar
from npusweep.frontend.freezing.rules.layer_norm import first_trailing_axis
from npusweep.ir.operators import kinds
from npusweep.ir.operators.arithmetic import clip_kind, reduced_axes
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims

CHANNELS = 1
_RESHAPES = operators_with(Trait.RESHAPES)
# The relative error that is allowed for a constant, which may have been rounded to half precision.
_TOLERANCE = 5e-3


class Statistic(NamedTuple):
    """A mean, mean square or variance of `x`. `is_centred` is true for a variance.

    It is taken over the axes from the negative index `axis` to the last, or over the channels if `axis` is 1.
    """

    x: ir.Value
    axis: int
    is_centred: bool = False


class Multiple(NamedTuple):
    """A statistic multiplied by a positive number. For example, a sum is a mean times the element count."""

    statistic: Statistic
    times: float


def is_one(number: float) -> bool:
    return math.isclose(number, 1, rel_tol=_TOLERANCE)


def axes_from_the_end(axis: int, rank: int) -> range:
    return range(CHANNELS - rank, CHANNELS - rank + 1) if axis == CHANNELS else range(axis, 0)


def power_of(editor: Editor, value: ir.Value) -> tuple[ir.Value, float]:
    """Return (base, exponent) such that `value` is base ** exponent, following roots and reciprocals."""
    exponent = 1.0
    while node := producer(value := before_casts(editor, value), "Div", "Pow", "Reciprocal", "Sqrt"):
        if node.op_type == "Div" and scalar(editor, node.inputs[0]) == 1:
            value, factor = operand(node, 1), -1.0
        elif node.op_type == "Pow" and (given := scalar(editor, node.inputs[1])) is not None:
            value, factor = operand(node), given
        elif node.op_type in ("Reciprocal", "Sqrt"):
            value, factor = operand(node), 0.5 if node.op_type == "Sqrt" else -1.0
        else:
            break
        exponent *= factor
    return value, exponent


def mean(editor: Editor, value: ir.Value) -> Statistic | None:
    """Return the mean that `value` holds, if its shape broadcasts along the reduced axes, or else None."""
    found = _mean(editor, value)
    return found if found is not None and _is_aligned(editor, value, found) else None


def centred(editor: Editor, value: ir.Value, axis: int) -> ir.Value | None:
    """Return x if `value` is `x − mean(x)`, and otherwise None."""
    node = producer(before_casts(editor, value), "Sub")
    if node is None or mean(editor, operand(node, 1)) != Statistic(before_casts(editor, operand(node)), axis):
        return None
    return operand(node)


def spread_under(editor: Editor, value: ir.Value, exponent: float) -> Multiple | None:
    """Return the mean square or variance s if `value` is `(s + epsilon) ** exponent`. Epsilon is optional."""
    base, found, factor = _scaled_power(editor, value)
    spread = _spread(editor, base) if found == exponent else None
    if spread is None or not _is_aligned(editor, value, spread.statistic):
        return None
    return spread._replace(times=spread.times * factor)


def _scaled_power(editor: Editor, value: ir.Value) -> tuple[ir.Value, float, float]:
    """Return (base, exponent, factor) such that `value` is `(base × factor) ** exponent`.

    If the base is the output of a ReduceL2, the exponent and the factor refer to its square, the sum of
    squares.
    """
    exponent, log_factor = 1.0, 0.0
    while True:
        value, power = power_of(editor, value)
        exponent *= power
        node = producer(value, "Div", "Mul", *_RESHAPES)
        if node is None or exponent == 0:
            break
        if node.op_type in _RESHAPES:
            value = operand(node)
        elif node.op_type == "Mul" and node.inputs[0] is node.inputs[1]:
            value, exponent = operand(node), exponent * 2
        elif scaling := _scaling(editor, node):
            value, power, number = scaling
            log_factor += exponent * math.log(number)
            exponent *= power
        else:
            break
    exponent /= 2 if producer(value, "ReduceL2") else 1
    # Clamp the logarithm to avoid overflow. A factor beyond this range can't be a number of elements.
    return value, exponent, math.exp(max(-100, min(100, log_factor / (exponent or 1))))


def _scaling(editor: Editor, node: ir.Node) -> tuple[ir.Value, int, float] | None:
    """Return (x, exponent, factor) if a Mul or Div with a positive scalar is `factor × x ** exponent`."""
    for at, (other, constant) in enumerate(both_ways(node)):
        if (number := scalar(editor, constant)) is not None and 0 < number < math.inf:
            is_divisor = node.op_type == "Div" and at == 0
            return other, -1 if node.op_type == "Div" and at else 1, 1 / number if is_divisor else number
    return None


def _is_aligned(editor: Editor, value: ir.Value, statistic: Statistic) -> bool:
    shape, whole = editor.shape(value), editor.shape(statistic.x)
    if shape is None or whole is None:
        return False
    axes = axes_from_the_end(statistic.axis, len(whole))
    kept = tuple(1 if axis in axes else whole[axis] for axis in range(-len(whole), 0))
    return (1,) * (len(whole) - len(shape)) + tuple(shape) == kept


def _reduction(editor: Editor, value: ir.Value, *op_types: str) -> Multiple | None:
    """Return the reduction that produces `value` as a multiple of a mean, or None if there is none.

    The multiple is 1 for a ReduceMean, and the number of reduced elements for the other reductions.
    """
    if (node := producer(value, *op_types)) is None:
        return None
    call = editor.call(node)
    axes, axis = reduced_axes(call), first_trailing_axis(call)
    if axis is None and axes != [CHANNELS]:
        return None
    count = 1 if node.op_type == "ReduceMean" else dims.size(tuple(call.shape()[one] for one in axes))
    return (
        Multiple(Statistic(before_casts(editor, operand(node)), axis or CHANNELS), count) if count else None
    )


def _mean(editor: Editor, value: ir.Value, power: float = 1) -> Statistic | None:
    """Return the mean m if `value` is `m ** power`.

    The mean may be a ReduceMean, or a ReduceSum that is divided by its number of elements.
    """
    base, exponent, factor = _scaled_power(editor, value)
    found = _reduction(editor, base, "ReduceMean", "ReduceSum") if exponent == power else None
    return found.statistic if found is not None and is_one(found.times * factor) else None


def _squared(editor: Editor, value: ir.Value) -> ir.Value | None:
    """Return x if `value` is x², and otherwise None."""
    node = producer(before_casts(editor, value), "Mul", "Pow")
    if node is None:
        return None
    x, other = before_casts(editor, operand(node)), before_casts(editor, operand(node, 1))
    return x if (other is x if node.op_type == "Mul" else scalar(editor, other) == 2) else None


def _mean_square(editor: Editor, base: ir.Value) -> Multiple | None:
    if found := _reduction(editor, base, "ReduceL2", "ReduceSumSquare"):
        return found
    found = _reduction(editor, base, "ReduceMean", "ReduceSum")
    x = None if found is None else _squared(editor, found.statistic.x)
    return None if found is None or x is None else Multiple(Statistic(x, found.statistic.axis), found.times)


def _guarded(editor: Editor, node: ir.Node) -> ir.Value | None:
    """Return x if the node adds an epsilon to x or clamps x at zero, and otherwise None."""
    if node.op_type == "Clip":
        kind = clip_kind(editor.call(node), [], ())
        return operand(node) if isinstance(kind, kinds.Activation) and kind.bounds == (0, None) else None
    numbers = {one: scalar(editor, one) for one in node.inputs if one is not None}
    variables = [one for one in node.inputs if one is not None and numbers[one] is None]
    if node.op_type == "Max" and any(numbers.values()):
        return None
    return variables[0] if len(variables) == 1 else None


def _spread(editor: Editor, base: ir.Value) -> Multiple | None:
    """Return the mean square or variance that `base` holds, ignoring an added epsilon or a clamp at zero."""
    times = 1.0
    while node := producer(base, "Add", "Clip", "Max", "Relu"):
        if (inner := _guarded(editor, node)) is None:
            return None
        base, exponent, factor = _scaled_power(editor, inner)
        if exponent != 1:
            return None
        times *= factor
    if (difference := producer(base, "Sub")) is not None:
        variance = _mean_square_less_squared_mean(editor, difference)
        return None if variance is None else Multiple(variance, times)
    if (found := _mean_square(editor, base)) is None:
        return None
    statistic = found.statistic
    if (x := centred(editor, statistic.x, statistic.axis)) is not None:
        statistic = Statistic(before_casts(editor, x), statistic.axis, is_centred=True)
    return Multiple(statistic, found.times * times)


def _mean_square_less_squared_mean(editor: Editor, difference: ir.Node) -> Statistic | None:
    base, exponent, factor = _scaled_power(editor, operand(difference))
    found = _mean_square(editor, base) if exponent == 1 else None
    if found is None or not is_one(found.times * factor):
        return None
    if _mean(editor, operand(difference, 1), 2) != found.statistic:
        return None
    return found.statistic._replace(is_centred=True)
