"""The planning problem as a sum of small cost tables over discrete variables."""

from collections import defaultdict
from collections.abc import Hashable
from itertools import combinations
from math import inf
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npusweep.devices.data_layout import DataLayout
from npusweep.layout.problem import Problem


class Factor(NamedTuple):
    """`costs` has an axis for each variable; the variables are in rising order."""

    variables: tuple[int, ...]
    costs: NDArray[np.float64]


class _End(NamedTuple):
    """An operator at one end of a tensor, and the layout that each of its choices has there."""

    operator: int
    layouts: list[DataLayout]


def factors_of(problem: Problem) -> tuple[list[int], list[Factor]]:
    """Each variable's number of values, and the tables. The first variables are the operators' choices."""
    sizes = [len(operator.choices) for operator in problem.operators]
    factors: list[Factor] = []
    writers: dict[Hashable, _End] = {}
    readers: dict[Hashable, list[_End]] = defaultdict(list)

    def add(variables: tuple[int, ...], costs: list[float] | list[list[float]]) -> None:
        # A variable with one value decides nothing, and leaving it out cuts the graph there.
        if free := tuple(variable for variable in variables if sizes[variable] > 1):
            factors.append(Factor(free, np.array(costs, float).reshape([sizes[at] for at in free])))

    for index, operator in enumerate(problem.operators):
        add((index,), [choice.cost for choice in operator.choices])
        for at, tensor in enumerate(operator.inputs):
            readers[tensor].append(_End(index, [choice.reads[at] for choice in operator.choices]))
        for at, tensor in enumerate(operator.outputs):
            writers[tensor] = _End(index, [choice.writes[at] for choice in operator.choices])

    for tensor, ends in readers.items():
        writer = writers[tensor]
        wanted = list(dict.fromkeys(layout for end in ends for layout in end.layouts))
        price = {
            source: {
                to: 0.0 if to is source else problem.conversion_cost(tensor, source, to) for to in wanted
            }
            for source in dict.fromkeys(writer.layouts)
        }
        if not any(any(row.values()) for row in price.values()):
            continue
        if len(ends) == 1:
            table = [[price[source][to] for to in ends[0].layouts] for source in writer.layouts]
            add((writer.operator, ends[0].operator), table)
            continue
        # Readers share conversions, so one more variable says which copies of the tensor exist.
        copies = [subset for count in range(1, len(ends) + 1) for subset in combinations(wanted, count)]
        state = len(sizes)
        sizes.append(len(copies))
        table = [[sum(price[source][to] for to in subset) for subset in copies] for source in writer.layouts]
        add((writer.operator, state), table)
        for end in ends:
            add(
                (end.operator, state),
                [[0 if need in subset else inf for subset in copies] for need in end.layouts],
            )
    return sizes, factors
