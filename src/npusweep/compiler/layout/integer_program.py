"""Minimise the cost tables that variable elimination leaves, as an integer program that HiGHS solves."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import Bounds, LinearConstraint, milp
from scipy.sparse import coo_array

from npusweep.compiler.layout.elimination import Factor


def minimise(
    sizes: Sequence[int], factors: Sequence[Factor], time_limit_s: float
) -> tuple[dict[int, int], bool]:
    """Return the best values found for the variables, and whether they are proven optimal.

    The mapping is empty if time ran out before any solution was found. The program has a 0/1 column for each
    value of each variable, and a column for each finite table entry. Along each of its axes, a table's
    entries must sum to that variable's columns.
    """
    variables = sorted({variable for factor in factors for variable in factor.variables})
    starts = np.cumsum([0, *(sizes[variable] for variable in variables)])
    own = {variable: np.arange(starts[at], starts[at + 1]) for at, variable in enumerate(variables)}
    costs = [np.zeros(starts[-1])]
    blocks = [(np.full(sizes[variable], at), own[variable], 1.0) for at, variable in enumerate(variables)]
    row_count, column_count = len(variables), int(starts[-1])
    for factor in factors:
        entries = np.nonzero(np.isfinite(factor.costs))
        columns = column_count + np.arange(len(entries[0]))
        column_count += len(columns)
        costs.append(factor.costs[entries] - factor.costs[entries].min())
        for variable, values in zip(factor.variables, entries, strict=True):
            blocks.append((row_count + values, columns, 1.0))
            blocks.append((row_count + np.arange(sizes[variable]), own[variable], -1.0))
            row_count += sizes[variable]
    signs = np.concatenate([np.full(len(rows), sign) for rows, _, sign in blocks])
    places = (np.concatenate([block[0] for block in blocks]), np.concatenate([block[1] for block in blocks]))
    totals = (np.arange(row_count) < len(variables)).astype(float)
    result = milp(
        np.concatenate(costs),
        constraints=LinearConstraint(
            coo_array((signs, places), (row_count, column_count)).tocsr(), totals, totals
        ),
        integrality=(np.arange(column_count) < starts[-1]).astype(int),
        bounds=Bounds(0, 1),
        options={"time_limit": time_limit_s, "mip_rel_gap": 0},
    )
    if result.x is None:
        return {}, False
    return {variable: int(result.x[own[variable]].argmax()) for variable in variables}, result.status == 0
