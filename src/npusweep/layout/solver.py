"""Find the cheapest plan."""

from typing import NamedTuple

from npusweep.layout.elimination import MAX_TABLE_ENTRIES, eliminate, fill_in
from npusweep.layout.factors import factors_of
from npusweep.layout.problem import Problem

TIME_LIMIT_S = 10.0


class Solution(NamedTuple):
    plan: list[int]
    proven: bool


def solve(
    problem: Problem, time_limit_s: float = TIME_LIMIT_S, max_entries: int = MAX_TABLE_ENTRIES
) -> Solution:
    """Exact unless time runs out, and never worse than the greedy plan, which also wins a tie."""
    sizes, factors = factors_of(problem)
    steps, core = eliminate(sizes, factors, max_entries)
    values, proven = [0] * len(sizes), True
    if core:
        # SciPy takes longer to import than most graphs take to plan.
        from npusweep.layout.integer_program import minimise

        found, proven = minimise(sizes, core, time_limit_s)
        for variable, value in found.items():
            values[variable] = value
    fill_in(steps, values)
    return Solution(min(problem.greedy_plan(), values[: len(problem.operators)], key=problem.cost), proven)
