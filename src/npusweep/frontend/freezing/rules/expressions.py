"""Functions that rules share, to match small expressions and to limit how much a constant may grow."""

import math
from collections.abc import Iterator

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, private_producer
from npusweep.frontend.freezing.weights import stored_bytes, tensor_of
from npusweep.frontend.freezing.wiring import use_count

# A rewrite's new constant may be this much larger than the constants that the rewrite removes.
GROWTH_BYTES = 8192
# The deepest nesting of products that is followed. No pattern is this deep, and following a long chain of
# Muls would overflow the stack.
_MAX_DEPTH = 32


def is_affordable(new_bytes: int, old: ir.Value | None) -> bool:
    """Return whether a node can swap the constant `old` for one of `new_bytes` without enlarging the model.

    Growth of up to `GROWTH_BYTES` is allowed. If `old` has other consumers it stays in the model, so all of
    the new constant counts as growth.
    """
    if new_bytes <= GROWTH_BYTES:
        return True
    is_freed = old is not None and use_count(old) == 1 and not old.is_graph_output()
    return new_bytes <= GROWTH_BYTES + (stored_bytes(tensor_of(old)) if is_freed else 0)


def scalar(editor: Editor, value: ir.Value | None) -> float | None:
    """Return the number in a constant that has one element, and None for any other value."""
    fact = editor.fact(value)
    if (array := fact.array) is None or array.size != 1:
        return None
    # NumPy doesn't count bfloat16 among its floats.
    return float(array.item()) if array.dtype.kind in "iuf" or fact.dtype == ir.DataType.BFLOAT16 else None


def is_near(number: float | None, expected: float) -> bool:
    """Return whether `number` equals `expected`, allowing for rounding to single precision."""
    return number is not None and math.isclose(number, expected, rel_tol=5e-7)


def both_ways(node: ir.Node | None) -> Iterator[tuple[ir.Value, ir.Value]]:
    """Yield a node's two operands in both orders. Yield nothing if `node` is None."""
    if node is not None:
        yield operand(node, 0), operand(node, 1)
        yield operand(node, 1), operand(node, 0)


def without_addend(editor: Editor, value: ir.Value, addend: float) -> ir.Value | None:
    """Return x if `value` is `x + addend` and has a single consumer, and otherwise None."""
    pairs = both_ways(private_producer(value, "Add"))
    return next((rest for rest, constant in pairs if is_near(scalar(editor, constant), addend)), None)


def factors(editor: Editor, value: ir.Value, depth: int = 0) -> tuple[float, list[ir.Value]]:
    """Flatten a tree of Mul, Div and Pow nodes into a constant factor and a list of the other factors.

    A value that has other consumers is kept as one factor.
    """
    if (number := scalar(editor, value)) is not None:
        return number, []
    node = private_producer(value, "Div", "Mul", "Pow") if depth < _MAX_DEPTH else None
    return (None if node is None else node_factors(editor, node, depth + 1)) or (1.0, [value])


def node_factors(editor: Editor, node: ir.Node, depth: int = 0) -> tuple[float, list[ir.Value]] | None:
    right = scalar(editor, node.inputs[1])
    if node.op_type == "Pow":
        return (1.0, [operand(node)] * int(right)) if right is not None and right in (2, 3) else None
    number, values = factors(editor, operand(node), depth)
    if node.op_type == "Div":
        return (number / right, values) if right else None
    other_number, others = factors(editor, operand(node, 1), depth)
    return number * other_number, values + others
