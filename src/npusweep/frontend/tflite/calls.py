"""Check how large a TFLite file would be with every subgraph call inlined, without inlining any call."""

from typing import NamedTuple

from npusweep.errors import ModelError
from npusweep.frontend.tflite.contents import Contents
from npusweep.frontend.tflite.flatbuffer import damaged
from npusweep.frontend.tflite.size_limits import FileLimits


class _CallTreeSize(NamedTuple):
    operators: int
    nesting: int


def check_calls(contents: Contents, limits: FileLimits) -> None:
    """Refuse a call to a missing subgraph, a cycle of calls, and too much nesting or too many operators."""
    measured: dict[int, _CallTreeSize] = {}

    def measure(number: int, callers: tuple[int, ...]) -> _CallTreeSize:
        if not 0 <= number < len(contents.subgraphs):
            raise damaged(f"subgraph {callers[-1]} calls subgraph {number:,} of {len(contents.subgraphs)}")
        if number in callers:
            raise ModelError(f"subgraph {number} calls itself, which is not allowed.")
        if len(callers) + (measured[number].nesting if number in measured else 0) > limits.max_nesting:
            raise ModelError(
                f"subgraph {number} is nested deeper than the limit of {limits.max_nesting} levels."
            )
        if number not in measured:
            operators = contents.subgraphs[number].operators
            callees = [
                measure(callee, (*callers, number))
                for operator in operators
                for name, callee in operator.options.items()
                if name.endswith("SubgraphIndex")
            ]
            count = len(operators) + sum(callee.operators for callee in callees)
            limits.check_operators(count, "with its subgraphs inlined, the model")
            measured[number] = _CallTreeSize(count, max((one.nesting + 1 for one in callees), default=0))
        return measured[number]

    measure(contents.main_number, ())
