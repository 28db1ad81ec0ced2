"""Find the smallest set of changes to a model with which it fits its device and keeps its budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import product
from math import prod
from typing import TypeAlias

from npusweep.analysis.advice.model_changes import ModelChange
from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.budget_check import limit_findings
from npusweep.analysis.notes.memory import DoesNotFit
from npusweep.analysis.result import Simulation

Changes: TypeAlias = tuple[ModelChange, ...]
Trial: TypeAlias = tuple[Changes, Simulation]


@dataclass(frozen=True)
class Search:
    # The smallest set; and after it, if that shrinks the input, the smallest that doesn't.
    mending: tuple[Trial, ...]
    # If none mends the pair, the set that came closest, provided that it helped at all.
    closest: Trial | None
    tried_count: int
    set_count: int


def shortfalls(found: Simulation, limits: BudgetLimits) -> list[str]:
    """Each way in which the model doesn't fit, and each other reason for which its budget fails the run."""
    misfits = found.fit_note.shortfalls if isinstance(found.fit_note, DoesNotFit) else ()
    findings = limit_findings(replace(found, fits=True) if found.fits is False else found, limits)
    return [*(f"the model doesn't fit: {one}" for one in misfits), *(one.text for one in findings)]


def uncounted_work_fails(found: Simulation, limits: BudgetLimits) -> bool:
    """Whether the budget fails for that alone, however small the figures become."""
    return len(shortfalls(found, limits)) > len(shortfalls(replace(found, uncounted_ops=()), limits))


def search_sets(
    found: Simulation,
    limits: BudgetLimits,
    groups: Sequence[Sequence[ModelChange]],
    simulate_with: Callable[[Changes], Simulation | None],
    most_sets: int,
) -> Search:
    """A set takes at most one change of each group. `simulate_with` gives None for one that can't be made.

    Changes may help only together, or hinder each other, so a set is ruled out untried only if it must leave
    work uncounted. Each change is tried by itself, whatever `most_sets` is.
    """
    choices = product(*([None, *group] for group in groups))
    sets = sorted((tuple(filter(None, choice)) for choice in choices), key=_severity)[1:]
    if uncounted_work_fails(found, limits):
        sets = [changes for changes in sets if any(change.removes_operators for change in changes)]
    tried: list[Trial] = []
    mending: list[Trial] = []
    for changes in sets[: max(most_sets, sum(len(changes) == 1 for changes in sets))]:
        if (mending and input_share(changes) < 1) or (after := simulate_with(changes)) is None:
            continue
        tried.append((changes, after))
        if not shortfalls(after, limits):
            mending.append((changes, after))
            for other in _with_larger_inputs(changes):
                if (larger := simulate_with(other)) is not None:
                    if shortfalls(larger, limits):
                        break
                    mending[-1] = other, larger
            if input_share(changes) == 1:
                break
    closer = [one for one in tried if not mending and _distance(one[1], limits) < _distance(found, limits)]
    closest = min(closer, key=lambda one: _distance(one[1], limits), default=None)
    return Search(tuple(mending), closest, len(tried), len(sets))


def input_share(changes: Changes) -> float:
    return prod(change.input_share for change in changes)


def _severity(changes: Changes) -> tuple[int, bool, float, int]:
    """Of sets of one size, the better needs no retraining, keeps more of the input, and alters less."""
    caveats = [change.caveat for change in changes if change.caveat]
    return len(changes), "needs retraining" in caveats, -input_share(changes), len(caveats)


def _with_larger_inputs(changes: Changes) -> Iterator[Changes]:
    for at, change in enumerate(changes):
        yield from ((*changes[:at], milder, *changes[at + 1 :]) for milder in change.milder)


def _distance(found: Simulation, limits: BudgetLimits) -> tuple[int, float, int]:
    """How many things are wrong, how far over its limits it is, and the memory that a misfit needs."""
    over = prod(one.times_limit for one in limit_findings(found, limits))
    needed_bytes = (found.weight_bytes or 0) + (found.min_sram_bytes or 0) if found.fits is False else 0
    return len(shortfalls(found, limits)), round(over, 2), needed_bytes
