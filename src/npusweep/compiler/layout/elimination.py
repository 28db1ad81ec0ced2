"""Variable elimination: simplify a sum of cost tables exactly, by minimising out one variable at a time.

The tables that mention a variable are added together, and are replaced by their minimum over that variable.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from math import prod
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

MAX_TABLE_ENTRIES = 1 << 14

# A cost table has one axis for each variable in its scope. A scope lists its variables in rising order.
FactorScope: TypeAlias = tuple[int, ...]
CostTable: TypeAlias = NDArray[np.float64]


class Factor(NamedTuple):
    variables: FactorScope
    costs: CostTable


class _Elimination(NamedTuple):
    """The elimination of one variable. The table that results is appended to the list of tables."""

    variable: int
    neighbours: FactorScope
    # The index of each table to add, with the shape that broadcasts it against the other tables.
    terms: list[tuple[int, list[int]]]
    axis: int


class EliminationOrder(NamedTuple):
    """An order in which to eliminate variables.

    The order depends on the tables' scopes, and not on their costs.
    """

    steps: list[_Elimination]
    # The scopes of the tables that remain after the last elimination, by each table's index.
    core: dict[int, FactorScope]


def order_of(sizes: Sequence[int], scopes: Sequence[FactorScope], max_entries: int) -> EliminationOrder:
    """Return an order that always eliminates the variable with the smallest table, up to `max_entries`.

    Chains, residual blocks and parallel branches of a network are eliminated completely.
    """
    live = dict(enumerate(scopes))
    touching: dict[int, set[int]] = defaultdict(set)
    around: dict[int, set[int]] = defaultdict(set)
    for key, scope in live.items():
        for variable in scope:
            touching[variable].add(key)
            around[variable].update(scope)

    def entries(variable: int) -> int:
        # A table over 64 variables exceeds any limit, and computing its exact size would take quadratic time.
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
    """Run the eliminations, and return the best values for each step and the tables that remain.

    A step's array holds its variable's best value for every combination of its neighbours' values.
    """
    tables, best = list(tables), []
    for _, neighbours, ((key, shape), *others), axis in order.steps:
        total = tables[key].reshape(shape)
        for key, shape in others:
            total = total + tables[key].reshape(shape)
        best.append(total.argmin(axis))
        tables.append(np.minimum.reduce(total, axis) if neighbours else total)
    return best, [Factor(scope, tables[key]) for key, scope in order.core.items()]


def fill_in(order: EliminationOrder, best: Sequence[NDArray[np.intp]], values: list[int]) -> None:
    """Write the eliminated variables' best values into `values`, which already holds all the others."""
    for step, choices in zip(reversed(order.steps), reversed(best), strict=True):
        values[step.variable] = choices.item(*map(values.__getitem__, step.neighbours))
