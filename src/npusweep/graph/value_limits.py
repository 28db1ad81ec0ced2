"""How small and how large a run-time count can be, by interval arithmetic over the nodes that compute it.

An integer of which nothing else is known may be negative, except in the ends of a Slice. There it is taken
to count from the front, and the result can't outgrow the input in any case.
"""

import itertools
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
import onnx_ir as ir

from npusweep.graph.node_names import operator_name
from npusweep.graph.shape_inference import Inference, evaluate
from npusweep.operators.entry import Trait
from npusweep.operators.table import operators_with
from npusweep.shapes import dims
from npusweep.shapes.facts import UNKNOWN, Array, Call, Fact, NotKnownError

Interval: TypeAlias = tuple[Array, Array]

# Counts come from a few nodes over modest tensors. Beyond these, a value has only the limits of its type.
_MAX_DEPTH = 32
_MAX_ELEMENTS = 1 << 22
_KEEPS_ENTRIES = operators_with(Trait.RESHAPES) | {"Cast", "Identity"}
# The operators whose result never falls when an input rises, and how many leading inputs are such data.
_RISING: dict[str, int | None] = {
    **dict.fromkeys(("Add", "Concat", "Max", "Min"), None),
    **dict.fromkeys(("Ceil", "Floor", "Round", "ReduceMax", "ReduceMin", "ReduceSum"), 1),
    **dict.fromkeys((*operators_with(Trait.RESHAPES), "Expand", "Gather", "Identity", "Slice"), 1),
}


@dataclass
class OperandLimits:
    """For the inputs of one node. `given` has the limits of values that no node makes: loop counters."""

    node: ir.Node
    inference: Inference
    given: Mapping[ir.Value, tuple[int, int]]
    _found: dict[ir.Value, Interval] = field(default_factory=dict)

    def limits(self, index: int) -> Interval:
        low, high = self._interval(self.node.inputs[index], 0)
        return low.reshape(-1), high.reshape(-1)

    def gap(self, first: int, second: int, entry: int) -> float:
        *start, lead = self.origin(self.node.inputs[first], entry)
        *end, lag = self.origin(self.node.inputs[second], entry)
        return lag - lead if start == end else math.inf

    def _fact(self, value: ir.Value | None) -> Fact:
        return UNKNOWN if value is None else self.inference.facts.get(value, UNKNOWN)

    def origin(self, value: ir.Value | None, entry: int) -> tuple[ir.Value | None, int, float]:
        """An entry as another value's entry plus a constant."""
        offset = 0.0
        while value is not None and (node := value.producer()) is not None:
            op, arrays = operator_name(node), [self._fact(one).array for one in node.inputs]
            sizes = [dims.size(self._fact(one).shape) or 0 for one in node.inputs]
            moving = int(op == "Add" and arrays[0] is not None)
            if op in _KEEPS_ENTRIES:
                value = node.inputs[0]
            elif op == "Concat" and len(self._fact(value).shape or ()) == 1:
                part = int(np.searchsorted(np.cumsum(sizes), entry, "right"))
                value, entry = node.inputs[part], entry - sum(sizes[:part])
            elif op in ("Add", "Sub") and (constant := arrays[1 - moving]) is not None:
                offset += float(constant.flat[entry % constant.size]) * (1 if op == "Add" else -1)
                value, entry = node.inputs[moving], entry % sizes[moving]
            else:
                break
        return value, entry, offset

    def _interval(self, value: ir.Value | None, depth: int) -> Interval:
        fact = self._fact(value)
        shape = dims.static(fact.shape)
        if value is None or shape is None or math.prod(shape) > _MAX_ELEMENTS:
            raise NotKnownError
        if value not in self._found:
            try:
                low, high = self._computed(value, shape, depth)
            except NotKnownError:
                low, high = map(np.array, self.given.get(value, self._limits_of_type(fact.dtype)))
            self._found[value] = (
                np.broadcast_to(low.astype(np.float64), shape),
                np.broadcast_to(high.astype(np.float64), shape),
            )
        return self._found[value]

    def _limits_of_type(self, dtype: ir.DataType | None) -> tuple[float, float]:
        if dtype == ir.DataType.BOOL:
            return 0, 1
        is_count = (
            dtype is not None
            and dtype.is_integer()
            and (self.node.op_type == "Slice" or not dtype.is_signed())
        )
        return 0 if is_count else -math.inf, math.inf

    def _computed(self, value: ir.Value, shape: tuple[int, ...], depth: int) -> Interval:
        fact, node = self._fact(value), value.producer()
        if fact.array is not None:
            return fact.array, fact.array
        if node is None or depth > _MAX_DEPTH or fact.dtype == ir.DataType.BOOL:
            raise NotKnownError
        op, call = operator_name(node), self.inference.call(node)

        def of(index: int) -> Interval:
            return self._interval(node.inputs[index], depth + 1)

        if op in _RISING:
            data = [of(index) for index in range(len(node.inputs))[: _RISING[op]]]
            low, high = (_evaluated(call, [pair[side] for pair in data], shape) for side in (0, 1))
        elif op in _OTHERS:
            with np.errstate(all="ignore"):
                low, high = _OTHERS[op](call, of)
        else:
            raise NotKnownError
        is_integer = fact.dtype is not None and fact.dtype.is_integer()
        return (np.trunc(low), np.trunc(high)) if is_integer else (low, high)


def _evaluated(call: Call, data: list[Array], shape: tuple[int, ...]) -> Array:
    inputs = [Fact(ir.DataType.DOUBLE, array.shape, array) for array in data]
    stand_in = Call(call.node, call.opset, [*inputs, *call.inputs[len(data) :]])
    if (contents := evaluate(stand_in, [Fact(ir.DataType.DOUBLE, shape)])) is None:
        raise NotKnownError
    return contents[0]


_Rule: TypeAlias = Callable[[Call, Callable[[int], Interval]], Interval]


def _at_corners(function: Callable[[Array, Array], Array], of: Callable[[int], Interval]) -> Interval:
    """For a function of two inputs whose extremes lie at theirs. Zero times infinity is no extreme."""
    corners = np.array([function(*pair) for pair in itertools.product(of(0), of(1))])
    return np.fmin.reduce(corners), np.fmax.reduce(corners)


def _quotient(call: Call, of: Callable[[int], Interval]) -> Interval:
    if not (of(1)[0] > 0).all():
        raise NotKnownError
    return _at_corners(np.divide, of)


def _clipped(call: Call, of: Callable[[int], Interval]) -> Interval:
    floor, ceiling = (
        of(index) if call.has(index) else (call.attribute(name, absent),) * 2
        for index, name, absent in ((1, "min", -math.inf), (2, "max", math.inf))
    )
    return np.clip(of(0)[0], floor[0], ceiling[0]), np.clip(of(0)[1], floor[1], ceiling[1])


def _position(call: Call, of: Callable[[int], Interval]) -> Interval:
    return np.array(0), np.array(call.shape()[call.axis()] + -1)


_OTHERS: dict[str, _Rule] = {
    "ArgMax": _position,
    "ArgMin": _position,
    "Cast": lambda call, of: of(0),
    "Clip": _clipped,
    "Div": _quotient,
    "Mod": lambda call, of: (np.minimum(of(0)[0], 0), np.maximum(-of(1)[0], of(1)[1])),
    "Mul": lambda call, of: _at_corners(np.multiply, of),
    "Neg": lambda call, of: (-of(0)[1], -of(0)[0]),
    "Sub": lambda call, of: _at_corners(np.subtract, of),
    "Where": lambda call, of: (np.minimum(of(1)[0], of(2)[0]), np.maximum(of(1)[1], of(2)[1])),
}
