"""Find the trip count of a WHILE by interpreting the scalar arithmetic on its counters."""

import operator
from collections.abc import Callable, Sequence
from typing import Any

from npusweep.frontend.tflite.contents import Subgraph
from npusweep.ir.shapes.facts import NumpyArray

# The most operators to interpret for one loop. A loop that needs more is treated as having an unknown trip
# count.
_MAX_WORK = 200_000

_SCALAR_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "ADD": operator.add,
    "GREATER": operator.gt,
    "GREATER_EQUAL": operator.ge,
    "LESS": operator.lt,
    "LESS_EQUAL": operator.le,
    "LOGICAL_AND": lambda left, right: left and right,
    "NOT_EQUAL": operator.ne,
    "SUB": operator.sub,
}

# The values of a subgraph's inputs or outputs. None stands for any value that is not a known integer or
# boolean.
_Scalars = list[int | None]


def trip_count(test: Subgraph, body: Subgraph, initial: Sequence[NumpyArray | None]) -> int | None:
    """Return the number of iterations, or None if it depends on the data or is too large to count."""
    goes_on, advance = _ScalarPart(test), _ScalarPart(body)
    state = [_scalar(content) for content in initial]
    for trips in range(_MAX_WORK // (goes_on.size + advance.size + len(state) + 1)):
        (verdict,) = goes_on.run(state)
        if not verdict:
            return None if verdict is None else trips
        state = advance.run(state)
    return None


def _scalar(content: NumpyArray | None) -> int | None:
    is_scalar = content is not None and content.size == 1 and content.dtype.kind in "ib"
    return int(content.item()) if content is not None and is_scalar else None


class _ScalarPart:
    """An interpreter that runs only the scalar integer and boolean operators of a subgraph."""

    def __init__(self, subgraph: Subgraph) -> None:
        self._subgraph = subgraph
        self._operators = [one for one in subgraph.operators if one.kind in _SCALAR_OPERATORS]
        self.size = len(self._operators)

    def run(self, inputs: _Scalars) -> _Scalars:
        known = dict(zip(self._subgraph.inputs, inputs, strict=True))

        def read(index: int) -> int | None:
            return known[index] if index in known else _scalar(self._subgraph.tensors[index].content)

        for one in self._operators:
            left, right = map(read, one.inputs)
            if left is not None and right is not None:
                known[one.outputs[0]] = _SCALAR_OPERATORS[one.kind](left, right)
        return [read(index) for index in self._subgraph.outputs]
