"""Find the cheapest choice of layouts."""

from typing import NamedTuple

from npusweep.compiler.layout.elimination import MAX_TABLE_ENTRIES, eliminate, fill_in
from npusweep.compiler.layout.factors import factors_of
from npusweep.compiler.layout.problem import Problem

TIME_LIMIT_S = 10.0


class Solution(NamedTuple):
    """The index of the chosen layouts for each operator. `proven` says that no other solution costs less."""

    picks: list[int]
    proven: bool
    cost: float
    # The cost if each operator simply takes the layout that it prefers.
    greedy_cost: float


def greedy_solution(problem: Problem) -> Solution:
    picks = problem.greedy_picks()
    cost = problem.cost(picks)
    return Solution(picks, False, cost, cost)


def solve(
    problem: Problem, time_limit_s: float = TIME_LIMIT_S, max_entries: int = MAX_TABLE_ENTRIES
) -> Solution:
    """Return the cheapest solution, which is exact unless time runs out.

    The result is never worse than the greedy solution, and is the greedy solution if the two tie.
    """
    sizes, scopes, tables = factors_of(problem)
    order = problem.graph.order(sizes, scopes, max_entries)
    best, core = eliminate(order, tables)
    values, proven = [0] * len(sizes), True
    if core:
        # SciPy is imported only when needed, because importing it takes longer than planning most graphs.
        from npusweep.compiler.layout.integer_program import minimise

        found, proven = minimise(sizes, core, time_limit_s)
        for variable, value in found.items():
            values[variable] = value
    fill_in(order, best, values)
    greedy, picks = greedy_solution(problem), values[: len(problem.operators)]
    if picks != greedy.picks and (cost := problem.cost(picks)) < greedy.cost:
        return Solution(picks, proven, cost, greedy.cost)
    return greedy._replace(proven=proven)
