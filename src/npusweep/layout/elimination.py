"""Variable elimination: shrink a sum of cost tables exactly, by minimising out one variable at a time.

The tables that mention a variable are added, and replaced by their minimum over it.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npusweep.layout.factors import Factor

MAX_TABLE_ENTRIES = 1 << 14


class Eliminated(NamedTuple):
    """A variable's best value for each combination of its neighbours' values."""

    variable: int
    neighbours: tuple[int, ...]
    best: NDArray[np.intp]


def eliminate(
    sizes: Sequence[int], factors: Sequence[Factor], max_entries: int = MAX_TABLE_ENTRIES
) -> tuple[list[Eliminated], list[Factor]]:
    """Smallest table first, while tables stay small. Chains, residual blocks and branches vanish whole."""
    live = dict(enumerate(factors))
    touching: dict[int, set[int]] = defaultdict(set)
    scopes: dict[int, set[int]] = defaultdict(set)
    for key, factor in live.items():
        for variable in factor.variables:
            touching[variable].add(key)
            scopes[variable].update(factor.variables)

    def entries(variable: int) -> int:
        # So many neighbours are over any limit, and multiplying them out would take quadratic time.
        return prod(sizes[at] for at in scopes[variable]) if len(scopes[variable]) < 64 else 1 << 64

    queue = sorted((entries(variable), variable) for variable in scopes)
    steps: list[Eliminated] = []
    while queue and queue[0][0] <= max_entries:
        queued_entries, variable = heapq.heappop(queue)
        if variable not in scopes or entries(variable) != queued_entries:
            continue
        scope, keys = sorted(scopes.pop(variable)), touching.pop(variable)
        tables = [live.pop(key) for key in sorted(keys)]
        first, *others = (
            costs.reshape([sizes[at] if at in held else 1 for at in scope]) for held, costs in tables
        )
        total = sum(others, first)
        axis = scope.index(variable)
        neighbours = (*scope[:axis], *scope[axis + 1 :])
        steps.append(Eliminated(variable, neighbours, total.argmin(axis)))
        key = len(factors) + len(steps)
        if neighbours:
            live[key] = Factor(neighbours, total.min(axis))
        for neighbour in neighbours:
            touching[neighbour] -= keys
            touching[neighbour].add(key)
            scopes[neighbour].update(neighbours)
            scopes[neighbour].discard(variable)
            heapq.heappush(queue, (entries(neighbour), neighbour))
    return steps, list(live.values())


def fill_in(steps: Sequence[Eliminated], values: list[int]) -> None:
    """Give the eliminated variables their best values, once the others have theirs."""
    for step in reversed(steps):
        values[step.variable] = int(step.best[tuple(values[at] for at in step.neighbours)])
