"""Express a run-time count as a linear sum of unknowns, to prove facts such as `n + (100 - n) == 100`."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.inference.shape_inference import evaluate
from npusweep.ir.inference.varying_sizes import Variability, VaryingSizes
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import SMALL_ELEMENTS, Call, Fact, NotKnownError, NumpyArray

# The most producers that a count is traced back through. Anything further back is treated as unknown.
MAX_DEPTH = 32
_KEEPS_ENTRIES = operators_with(Trait.RESHAPES) | {"Identity"}
_MOVES_ENTRIES = ("Concat", "Expand", "Gather", "Slice", "Transpose")
_HOLDS_ANY_COUNT = (ir.DataType.INT32, ir.DataType.INT64, ir.DataType.FLOAT, ir.DataType.DOUBLE)


class Element(NamedTuple):
    """A single element of a value, identified by its index in the flattened value."""

    value: ir.Value | None
    place: int


class Sum(NamedTuple):
    """A constant plus a linear combination of unknowns. `unknowns` maps each to its non-zero coefficient."""

    unknowns: dict[Hashable, float]
    constant: float = 0.0


def added(terms: Iterable[tuple[float, Sum]]) -> Sum:
    """Return the weighted sum of the terms, which are given as pairs of a coefficient and a sum."""
    unknowns: dict[Hashable, float] = {}
    constant = 0.0
    for factor, term in terms:
        constant += factor * term.constant
        for unknown, times in term.unknowns.items():
            unknowns[unknown] = unknowns.get(unknown, 0) + factor * times
    return Sum({unknown: times for unknown, times in unknowns.items() if times}, constant)


def evaluated_on(call: Call, data: list[NumpyArray], shape: tuple[int, ...]) -> NumpyArray:
    """Evaluate the node with its leading inputs replaced by `data`, as arrays of doubles."""
    inputs = [Fact(ir.DataType.DOUBLE, array.shape, array) for array in data]
    stand_in = Call(call.node, call.opset, [*inputs, *call.inputs[len(data) :]])
    if (contents := evaluate(stand_in, [Fact(ir.DataType.DOUBLE, shape)])) is None:
        raise NotKnownError
    return contents[0]


@dataclass
class CountSums:
    """A memo that expresses elements and axis sizes as `Sum`s, by tracing the nodes that produce them."""

    sizes: VaryingSizes
    _found: dict[Element, Sum] = field(default_factory=dict)
    _joined: dict[ir.Node, Sum] = field(default_factory=dict)

    def of_entry(self, value: ir.Value | None, place: int, depth: int = 0) -> Sum:
        entry = Element(value, place)
        if entry not in self._found:
            try:
                self._found[entry] = self._computed(value, place, depth)
            except NotKnownError:
                self._found[entry] = Sum({entry: 1})
        return self._found[entry]

    def of_axis(self, value: ir.Value | None, axis: int, depth: int = 0) -> Sum:
        if not self.sizes.is_bound(value, axis):
            return Sum({}, self._shape(value)[axis])
        if (symbol := self.sizes.symbol(value, axis)) is None:
            return Sum({(value, "axis", axis): 1})
        while value is not None and (node := value.producer()) is not None and depth < MAX_DEPTH:
            if operator_name(node) == "Concat" and self.sizes.call(node).axis() == axis:
                if node not in self._joined:
                    self._joined[node] = added((1, self.of_axis(one, axis, depth + 1)) for one in node.inputs)
                return self._joined[node]
            value, axis = next(
                (
                    (source, at)
                    for source in node.inputs
                    for at in range(len(self.sizes.fact(source).shape or ()))
                    if self.sizes.symbol(source, at) == symbol
                ),
                (None, 0),
            )
        return Sum({symbol: 1})

    def _shape(self, value: ir.Value | None) -> tuple[int, ...]:
        if (shape := dims.static(self.sizes.fact(value).shape)) is None:
            raise NotKnownError
        return shape

    def _places(self, value: ir.Value | None, first: int = 0) -> NumpyArray:
        """Return an array of the value's shape that numbers its elements in order, starting at `first`."""
        shape = self._shape(value)
        if (size := dims.size(shape) or 0) > SMALL_ELEMENTS or self.sizes.of_shape(
            value
        ) is Variability.UP_TO:
            raise NotKnownError
        return np.arange(first, first + size, dtype=np.float64).reshape(shape)

    def _computed(self, value: ir.Value | None, place: int, depth: int) -> Sum:
        fact = self.sizes.fact(value)
        if fact.array is not None:
            return Sum({}, float(fact.array.flat[place]))
        node = None if value is None else value.producer()
        if node is None or depth > MAX_DEPTH or fact.dtype not in _HOLDS_ANY_COUNT:
            raise NotKnownError
        op, call, shape = operator_name(node), self.sizes.call(node), self._shape(value)

        def operand(index: int) -> Sum:
            places = np.broadcast_to(self._places(node.inputs[index]), shape)
            return self.of_entry(node.inputs[index], int(places.flat[place]), depth + 1)

        if op in _KEEPS_ENTRIES:
            return self.of_entry(node.inputs[0], place, depth + 1)
        if op == "Cast" and float(operand(0).constant).is_integer():
            return operand(0)
        if op in ("Add", "Sub"):
            return added([(1, operand(0)), (1 if op == "Add" else -1, operand(1))])
        if op == "Shape":
            axes = range(len(call.shape()))[call.attribute("start", 0) : call.attribute("end")]
            return self.of_axis(node.inputs[0], axes[place])
        if op in _MOVES_ENTRIES:
            sources = node.inputs[: None if op == "Concat" else 1]
            places = [self._places(source, at * SMALL_ELEMENTS) for at, source in enumerate(sources)]
            at, place = divmod(int(evaluated_on(call, places, shape).flat[place]), SMALL_ELEMENTS)
            return self.of_entry(sources[at], place, depth + 1)
        raise NotKnownError
