"""Variable elimination: shrink a sum of cost tables exactly, by minimising out one variable at a time.

The tables that mention a variable are added, and replaced by their minimum over it.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_TABLE_ENTRIES = 1 << 14

# A table has an axis for each variable of its scope, and those are in rising order.
FactorScope: TypeAlias = tuple[int, ...]
CostTable: TypeAlias = NDArray[np.float64]


class Factor(NamedTuple):
    variables: FactorScope
    costs: CostTable


class _Elimination(NamedTuple):
    """The elimination of one variable. Its result is appended to the tables."""

    variable: int
    neighbours: FactorScope
    # The index of each table that it adds, with the shape that lines that up with the others.
    terms: list[tuple[int, list[int]]]
    axis: int


class EliminationOrder(NamedTuple):
    """It depends on the tables' scopes, and not on their costs."""

    steps: list[_Elimination]
    # By their indices, the tables that are left.
    core: dict[int, FactorScope]


def order_of(sizes: Sequence[int], scopes: Sequence[FactorScope], max_entries: int) -> EliminationOrder:
    """Smallest table first, while tables stay small. Chains, residual blocks and branches vanish whole."""
    live = dict(enumerate(scopes))
    touching: dict[int, set[int]] = defaultdict(set)
    around: dict[int, set[int]] = defaultdict(set)
    for key, scope in live.items():
        for variable in scope:
            touching[variable].add(key)
            around[variable].update(scope)

    def entries(variable: int) -> int:
        # So many neighbours are over any limit, and multiplying them out would take quadratic time.
        return prod(map(sizes.__getitem__, around[variable])) if len(around[variable]) < 64 else 1 << 64

    current = {variable: entries(variable) for variable in around}
    queue = sorted((count, variable) for variable, count in current.items())
    steps: list[_Elimination] = []
    while queue and queue[0][0] <= max_entries:
        queued_entries, variable = heapq.heappop(queue)
        if current.get(variable) != queued_entries:
            continue
        del current[variable]
        joint, keys = sorted(around.pop(variable)), touching.pop(variable)
        terms = []
        for key in sorted(keys):
            held = live.pop(key)
            terms.append((key, [sizes[at] if at in held else 1 for at in joint]))
        axis = joint.index(variable)
        neighbours, key = (*joint[:axis], *joint[axis + 1 :]), len(scopes) + len(steps)
        steps.append(_Elimination(variable, neighbours, terms, axis))
        if neighbours:
            live[key] = neighbours
        for neighbour in neighbours:
            touching[neighbour] -= keys
            touching[neighbour].add(key)
            around[neighbour].update(neighbours)
            around[neighbour].discard(variable)
            if (count := entries(neighbour)) != current[neighbour]:
                current[neighbour] = count
                heapq.heappush(queue, (count, neighbour))
    return EliminationOrder(steps, live)


def eliminate(
    order: EliminationOrder, tables: Sequence[CostTable]
) -> tuple[list[NDArray[np.intp]], list[Factor]]:
    """For each step, the variable's best value for all values of its neighbours; and what is left."""
    tables, best = list(tables), []
    for _, neighbours, ((key, shape), *others), axis in order.steps:
        total = tables[key].reshape(shape)
        for key, shape in others:
            total = total + tables[key].reshape(shape)
        best.append(total.argmin(axis))
        tables.append(np.minimum.reduce(total, axis) if neighbours else total)
    return best, [Factor(scope, tables[key]) for key, scope in order.core.items()]


def fill_in(order: EliminationOrder, best: Sequence[NDArray[np.intp]], values: list[int]) -> None:
    """Give the eliminated variables their best values, once the others have theirs."""
    for step, choices in zip(reversed(order.steps), reversed(best), strict=True):
        values[step.variable] = choices.item(*map(values.__getitem__, step.neighbours))
