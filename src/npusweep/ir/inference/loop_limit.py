"""Find an upper bound on a Loop's iterations, from its trip count and from a condition on a counter."""

import math
from collections.abc import Callable

import onnx_ir as ir

from npusweep.ir.inference.value_limits import OperandLimits
from npusweep.ir.operators.movement import OPEN_END
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, NotKnownError

# Each comparison, with the index of the operand that must stay smaller, and 1 if equality is allowed.
_COMPARISONS = {"Less": (0, 0), "LessOrEqual": (0, 1), "Greater": (1, 0), "GreaterOrEqual": (1, 1)}
# A trip count this large on a Loop that may stop early is only a safety net, and is not used as a bound.
HUGE_PASSES = 1_000_000


def stated_limit(call: Call, operands: OperandLimits) -> int | None:
    if call.has(1) and (enters := call.fact(1).array) is not None and not enters.item():
        return 0
    if not call.has(0) or dims.size(call.fact(0).shape) != 1:
        return None
    limit = operands.limits(0)[1].item()
    # Exporters write a while loop as a Loop with the largest possible trip count.
    return max(int(limit), 0) if limit < OPEN_END else None


def comparisons_of(loop: Call) -> list[ir.Node]:
    """Return the comparison nodes that must all be true for the Loop to continue."""
    pending = [loop.attribute("body").outputs[0]] if loop.has(1) else []
    found = []
    for value in pending:
        if (node := value.producer()) is None:
            continue
        if node.op_type in ("And", "Cast", "Identity"):
            pending += [source for source in node.inputs if source not in pending]
        elif node.op_type in _COMPARISONS:
            found.append(node)
    return found


def counted_limit(
    loop: Call, comparison: ir.Node, operands_of: Callable[[ir.Node], OperandLimits]
) -> int | None:
    """Return the most iterations of a Loop like `while i < n`, where `i` rises by a fixed step.

    Returns None if the comparison has another form. The body's facts must already be inferred.
    """
    side, may_equal = _COMPARISONS[comparison.op_type]
    body, operands = loop.attribute("body"), operands_of(comparison)
    counter, offset = operands.origin(comparison.inputs[side])
    try:
        if counter is body.inputs[0]:
            start, step = 0.0, 1.0
        elif counter in body.inputs[2:]:
            place = list(body.inputs).index(counter)
            before, step = operands.origin(body.outputs[place - 1])
            start = operands_of(loop.node).limits(place)[0].min()
            if before is not counter:
                return None
        else:
            return None
        room = operands.limits(1 - side)[1].max() - start - offset
    except NotKnownError:
        return None
    if step <= 0 or not abs(room) < OPEN_END:
        return None
    # The first iteration runs before the body computes the condition.
    return 1 + max(math.floor(room / step) + 1 if may_equal else math.ceil(room / step), 0)
