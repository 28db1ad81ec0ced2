"""Express the layout problem as a sum of small cost tables over discrete variables."""

from functools import cache, lru_cache
from itertools import combinations
from math import inf

import numpy as np

from npusweep.compiler.layout.elimination import CostTable, FactorScope
from npusweep.compiler.layout.layout_graph import Layouts
from npusweep.compiler.layout.problem import Problem
from npusweep.devices.data_layout import DataLayout

# The cost of each conversion of a tensor, from one layout to another.
_Prices = tuple[tuple[tuple[DataLayout, DataLayout], float], ...]


def factors_of(problem: Problem) -> tuple[tuple[int, ...], tuple[FactorScope, ...], list[CostTable]]:
    """Return each variable's number of values, each table's variables, and the tables themselves.

    The first variables are the operators' choices. A variable with a single value decides nothing and is left
    out of the tables, which splits the problem into independent parts there.
    """
    sizes = [len(operator.choices) for operator in problem.operators]
    scopes: list[FactorScope] = [(index,) for index, size in enumerate(sizes) if size > 1]
    tables = [np.array([one.cost for one in problem.operators[index].choices], float) for [index] in scopes]

    def add(first: int, second: int, table: CostTable) -> None:
        if table.ndim:
            scopes.append((first, second) if table.ndim == 2 else (first if sizes[first] > 1 else second,))
            tables.append(table)

    for edge in problem.graph.edges:
        producer, consumers = edge.producer, edge.consumers
        costs = [problem.conversion_cost(edge.tensor, source, to) for source, to in edge.changes]
        if not any(costs):
            continue
        prices = tuple(zip(edge.changes, costs, strict=True))
        if len(consumers) == 1:
            [consumer] = consumers
            add(
                producer.operator,
                consumer.operator,
                _one_copy_table(producer.layouts, consumer.layouts, prices),
            )
            continue
        # Consumers can share a converted copy, so one more variable says in which layouts the tensor exists.
        copies, state = _subsets(edge.wanted, min(len(consumers), len(edge.wanted))), len(sizes)
        sizes.append(len(copies))
        add(producer.operator, state, _copies_table(producer.layouts, copies, prices))
        for consumer in consumers:
            add(consumer.operator, state, _needs_table(consumer.layouts, copies))
    return tuple(sizes), tuple(scopes), tables


@cache
def _subsets(layouts: Layouts, most: int) -> tuple[Layouts, ...]:
    return tuple(subset for count in range(1, most + 1) for subset in combinations(layouts, count))


@lru_cache(maxsize=1 << 10)
def _one_copy_table(sources: Layouts, targets: Layouts, prices: _Prices) -> CostTable:
    price = dict(prices)
    return _table([[price.get((source, to), 0) for to in targets] for source in sources])


@lru_cache(maxsize=1 << 10)
def _copies_table(sources: Layouts, copies: tuple[Layouts, ...], prices: _Prices) -> CostTable:
    price = dict(prices)
    rows = {
        source: [sum([price.get((source, to), 0) for to in subset]) for subset in copies]
        for source in set(sources)
    }
    return _table([rows[source] for source in sources])


@lru_cache(maxsize=1 << 8)
def _needs_table(needs: Layouts, copies: tuple[Layouts, ...]) -> CostTable:
    return _table([[0 if need in subset else inf for subset in copies] for need in needs])


def _table(rows: list[list[float]]) -> CostTable:
    """Return the rows as a table, dropping the axis of any variable that has only one value.

    The table is read-only, because it is cached and shared.
    """
    table = np.array(rows, float).squeeze()
    table.setflags(write=False)
    return table
