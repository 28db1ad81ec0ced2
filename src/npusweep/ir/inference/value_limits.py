"""Find lower and upper bounds on a run-time count, by interval arithmetic over the nodes that compute it."""

import itertools
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TypeAlias

import numpy as np
import onnx_ir as ir

from npusweep.ir.inference.count_sums import MAX_DEPTH, CountSums, Element, Sum, added, evaluated_on
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.inference.varying_sizes import SIZE_READERS, Variability, VaryingSizes
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, NotKnownError, NumpyArray
from npusweep.ir.shapes.onnx_values import subgraphs

Interval: TypeAlias = tuple[NumpyArray, NumpyArray]

# Tensors larger than this are not traced, because counts don't come from them.
_MAX_ELEMENTS = 1 << 22
_ROUNDED_TYPES = (ir.DataType.FLOAT16, ir.DataType.FLOAT)
# The operators whose result never falls when a data input rises, each with its number of leading data inputs
# (None means all inputs).
_RISING: dict[str, int | None] = {
    **dict.fromkeys(("Add", "Concat", "Max", "Min"), None),
    **dict.fromkeys(("Ceil", "Floor", "Round", "ReduceMax", "ReduceMin", "ReduceSum"), 1),
    **dict.fromkeys(("Expand", "Gather", "Identity", "Slice", "Tile", "Transpose"), 1),
    **dict.fromkeys(operators_with(Trait.RESHAPES), 1),
}
_RISING_FROM_ZERO = ("ReduceProd", "Sqrt")


@dataclass
class OperandLimits:
    """Lower and upper bounds on the input values of one node.

    `given` has the bounds of loop counters, which no node produces.
    """

    node: ir.Node
    sizes: VaryingSizes
    given: Mapping[ir.Value, tuple[int, int]]
    _found: dict[ir.Value, Interval] = field(default_factory=dict)

    def limits(self, index: int) -> Interval:
        low, high = self._interval(self.node.inputs[index], 0)
        return low.reshape(-1), high.reshape(-1)

    def is_bound(self, index: int, axis: int) -> bool:
        return self.sizes.is_bound(self.node.inputs[index], axis)

    def gap(self, first: int, second: int, entry: int) -> float:
        start, end = (self._sums.of_entry(self.node.inputs[index], entry) for index in (first, second))
        return _if_constant(added([(1, end), (-1, start)]))

    def extent_plus(self, axis: int, sign: int, entries: Iterable[int]) -> float:
        data, amounts = self.node.inputs[:2]
        terms = [(sign, self._sums.of_entry(amounts, entry)) for entry in entries]
        return _if_constant(added([(1, self._sums.of_axis(data, axis)), *terms]))

    def origin(self, value: ir.Value | None) -> tuple[ir.Value | None, float]:
        """Express a scalar as another value plus a constant, and return both.

        The fallback is itself plus 0.
        """
        total = self._sums.of_entry(value, 0)
        match list(total.unknowns.items()):
            case [(Element(source, 0), 1)]:
                return source, total.constant
        return value, 0.0

    @cached_property
    def _sums(self) -> CountSums:
        return CountSums(self.sizes)

    def _interval(self, value: ir.Value | None, depth: int) -> Interval:
        fact = self.sizes.fact(value)
        shape = dims.static(fact.shape)
        if value is None or shape is None or math.prod(shape) > _MAX_ELEMENTS:
            raise NotKnownError
        if value not in self._found:
            try:
                low, high = self._computed(value, shape, depth)
            except NotKnownError:
                low, high = map(np.array, self.given.get(value, _limits_of_type(fact.dtype)))
            if self.sizes.of_shape(value) is Variability.UP_TO:
                # The tensor may be smaller at run time, which moves its elements and drops some from a sum.
                # So all elements share the widest interval, which includes 0.
                low, high = np.array(low.min(initial=0)), np.array(high.max(initial=0))
            self._found[value] = (
                np.broadcast_to(low.astype(np.float64), shape),
                np.broadcast_to(high.astype(np.float64), shape),
            )
        return self._found[value]

    def _computed(self, value: ir.Value, shape: tuple[int, ...], depth: int) -> Interval:
        fact, node = self.sizes.fact(value), value.producer()
        if fact.array is not None:
            return fact.array, fact.array
        if node is None or depth > MAX_DEPTH or fact.dtype == ir.DataType.BOOL:
            raise NotKnownError
        op, call = operator_name(node), self.sizes.call(node)

        def of(index: int) -> Interval:
            return self._interval(node.inputs[index], depth + 1)

        if op in SIZE_READERS:
            return self._sizes_read(call)
        if op == "If":
            return self._either_result(node, value, shape, depth)
        if op in _RISING or (op in _RISING_FROM_ZERO and (of(0)[0] >= 0).all()):
            data = [of(index) for index in range(len(node.inputs))[: _RISING.get(op, 1)]]
            low, high = (evaluated_on(call, [pair[side] for pair in data], shape) for side in (0, 1))
        elif op in _OTHERS:
            with np.errstate(all="ignore"):
                low, high = _OTHERS[op](call, of)
        else:
            raise NotKnownError
        return _in_type(low, high, fact.dtype)

    def _sizes_read(self, call: Call) -> Interval:
        """Return the bounds on the result of a node that reads sizes, such as Shape or Size.

        An axis whose size is an upper bound may have any length from 0 to that bound.
        """
        if (parts := call.fact().parts) is not None:
            return np.array(0), np.array(len(parts))
        if (most := dims.static(call.fact().shape)) is None:
            raise NotKnownError
        least = [0 if self.sizes.is_bound(call.node.inputs[0], at) else size for at, size in enumerate(most)]
        if call.node.op_type == "Size":
            return np.array(math.prod(least)), np.array(math.prod(most))
        axes = slice(call.attribute("start", 0), call.attribute("end"))
        return np.array(least[axes]), np.array(most[axes])

    def _either_result(self, node: ir.Node, value: ir.Value, shape: tuple[int, ...], depth: int) -> Interval:
        first, second = (
            self._interval(branch.outputs[value.index() or 0], depth + 1) for branch in subgraphs(node)
        )
        if first[0].shape != shape or second[0].shape != shape:
            raise NotKnownError
        return _either(first, second)


def _if_constant(total: Sum) -> float:
    return math.inf if total.unknowns else total.constant


def _limits_of_type(dtype: ir.DataType | None) -> tuple[float, float]:
    """Return the range of values of a type.

    Integers of 32 bits or more count as unbounded, because no count comes near their limits.
    """
    if dtype == ir.DataType.BOOL:
        return 0, 1
    if dtype is None or not dtype.is_integer():
        return -math.inf, math.inf
    if dtype.bitwidth < 32:
        return float(dtype.min), float(dtype.max)
    return -math.inf if dtype.is_signed() else 0, math.inf


def _in_type(low: NumpyArray, high: NumpyArray, dtype: ir.DataType | None) -> Interval:
    """Round the bounds to the element type.

    An integer that overflows wraps around, so its bounds become the type's whole range.
    """
    if dtype in _ROUNDED_TYPES:
        with np.errstate(over="ignore"):
            low, high = (np.asarray(limit).astype(dtype.numpy()) for limit in (low, high))
    elif dtype is not None and dtype.is_integer():
        low, high = np.trunc(low), np.trunc(high)
    least, most = _limits_of_type(dtype)
    fits = (low >= least) & (high <= most)
    return np.where(fits, low, least), np.where(fits, high, most)


def _either(first: Interval, second: Interval) -> Interval:
    return np.minimum(first[0], second[0]), np.maximum(first[1], second[1])


_IntervalRule: TypeAlias = Callable[[Call, Callable[[int], Interval]], Interval]


def _at_corners(
    function: Callable[[NumpyArray, NumpyArray], NumpyArray], of: Callable[[int], Interval]
) -> Interval:
    """Return the bounds of a function of two inputs whose extremes lie at the inputs' own bounds.

    The NaN from zero times infinity is ignored.
    """
    corners = np.array([function(*pair) for pair in itertools.product(of(0), of(1))])
    return np.fmin.reduce(corners), np.fmax.reduce(corners)


def _quotient(call: Call, of: Callable[[int], Interval]) -> Interval:
    (least, most), dtype = of(1), call.fact(1).dtype
    if dtype is not None and dtype.is_integer():
        # An integer divisor can't be 0, so its lower bound is at least 1.
        least = np.where(least == 0, 1, least)
    if not (least > 0).all():
        raise NotKnownError
    return _at_corners(np.divide, lambda index: (least, most) if index else of(0))


def _remainder(call: Call, of: Callable[[int], Interval]) -> Interval:
    (low, high), (least, most), dtype = of(0), of(1), call.fact().dtype
    reach = np.maximum(-least, most) - int(dtype is not None and dtype.is_integer())
    may_be_negative = low < 0 if call.attribute("fmod", 0) else least < 0
    return np.where(may_be_negative, -reach, 0), np.where(low >= 0, np.minimum(high, reach), reach)


def _magnitude(call: Call, of: Callable[[int], Interval]) -> Interval:
    low, high = of(0)
    return np.maximum(np.maximum(low, -high), 0), np.maximum(-low, high)


def _clipped(call: Call, of: Callable[[int], Interval]) -> Interval:
    floor, ceiling = (
        of(index) if call.has(index) else (call.attribute(name, absent),) * 2
        for index, name, absent in ((1, "min", -math.inf), (2, "max", math.inf))
    )
    return np.clip(of(0)[0], floor[0], ceiling[0]), np.clip(of(0)[1], floor[1], ceiling[1])


def _position(call: Call, of: Callable[[int], Interval]) -> Interval:
    return np.array(0), np.array(call.shape()[call.axis()]) - 1


_OTHERS: dict[str, _IntervalRule] = {
    "Abs": _magnitude,
    "ArgMax": _position,
    "ArgMin": _position,
    "Cast": lambda call, of: of(0),
    "CastLike": lambda call, of: of(0),
    "Clip": _clipped,
    "Div": _quotient,
    "Mod": _remainder,
    "Mul": lambda call, of: _at_corners(np.multiply, of),
    "Neg": lambda call, of: (-of(0)[1], -of(0)[0]),
    "Range": lambda call, of: _either(of(0), of(1)),
    "Relu": lambda call, of: (np.maximum(of(0)[0], 0), np.maximum(of(0)[1], 0)),
    "Sub": lambda call, of: _at_corners(np.subtract, of),
    "Where": lambda call, of: _either(of(1), of(2)),
}
