"""Find the smallest set of changes with which a model fits its device and keeps its budget."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from typing import TypeAlias

from npusweep.config.budget import Limits
from npusweep.formats.numbers import rounded
from npusweep.simulation.advice.model_changes import ModelChange, action_of, caveat_of, lowered
from npusweep.simulation.budget_check import limit_findings
from npusweep.simulation.capacity import MISFIT_NOTE
from npusweep.simulation.result import Simulation

Changes: TypeAlias = tuple[ModelChange, ...]


@dataclass(frozen=True)
class Search:
    """`mending` is the smallest set; and after it, if that shrinks the input, the smallest that doesn't."""

    mending: tuple[tuple[Changes, Simulation], ...]
    text: str


def shortfalls(found: Simulation, limits: Limits) -> list[str]:
    """Each way in which it doesn't fit, and each limit that it breaks."""
    findings = limit_findings(found, limits.model_copy(update={"fits": False}))
    misfits = (
        lowered(note.split(". ")[0].rstrip(".")) for note in found.notes if note.startswith(MISFIT_NOTE)
    )
    return [*misfits, *(one.text for one in findings if not one.is_unproven)]


def search_remedy(
    found: Simulation,
    limits: Limits,
    groups: Sequence[Sequence[ModelChange]],
    simulate_with: Callable[[Changes], Simulation | None],
    most_sets: int,
) -> Search:
    """A set takes at most one change of each group. `simulate_with` gives None for one that can't be made.

    Changes may help only together, or hinder each other, so no set is ruled out without being tried.
    """
    choices = product(*([None, *group] for group in groups))
    sets = sorted((tuple(filter(None, choice)) for choice in choices), key=_severity)[1:]
    tried: list[tuple[Changes, Simulation]] = []
    mending: list[tuple[Changes, Simulation]] = []
    for changes in sets[:most_sets]:
        if (mending and _input_share(changes) < 1) or (after := simulate_with(changes)) is None:
            continue
        tried.append((changes, after))
        if not shortfalls(after, limits):
            mending.append((changes, after))
            for other in _with_larger_inputs(changes):
                if (larger := simulate_with(other)) is not None:
                    if shortfalls(larger, limits):
                        break
                    mending[-1] = other, larger
            if _input_share(changes) == 1:
                break
    if mending:
        text = f"To mend it: {_described(*mending[0])}"
        if len(mending) > 1:
            text += " The pair's advice also has a way at the full size."
        elif _input_share(mending[0][0]) < 1:
            text += " Nothing that was tried does it at the full size."
        return Search(tuple(mending), text)
    if not tried:
        return Search((), "No change that npusweep can try applies to this model.")
    count = f"{len(tried)} combination{'s' * (len(tried) > 1)} of changes"
    text = f"Nothing mends it: {count} tried{'' if len(tried) == len(sets) else f', out of {len(sets)}'}."
    changes, closest = min(tried, key=lambda one: _distance(one[1], limits))
    if _distance(closest, limits) < _distance(found, limits):
        text += f" The closest: {lowered(action_of(changes))}. Then {'; '.join(shortfalls(closest, limits))}."
    return Search((), text)


def _severity(changes: Changes) -> tuple[int, bool, float, int]:
    """Of sets of one size, the better needs no retraining, keeps more of the input, and alters less."""
    caveats = [change.caveat for change in changes if change.caveat]
    return len(changes), "needs retraining" in caveats, -_input_share(changes), len(caveats)


def _with_larger_inputs(changes: Changes) -> Iterator[Changes]:
    for at, change in enumerate(changes):
        yield from ((*changes[:at], milder, *changes[at + 1 :]) for milder in change.milder)


def _input_share(changes: Changes) -> float:
    return prod(change.input_share for change in changes)


def _distance(found: Simulation, limits: Limits) -> tuple[int, float, int]:
    """How many things are wrong, how far over its limits it is, and the memory that a misfit needs."""
    over = prod(one.times_limit for one in limit_findings(found, limits))
    needed_bytes = (found.weight_bytes or 0) + (found.min_sram_bytes or 0) if found.fits is False else 0
    return len(shortfalls(found, limits)), round(over, 2), needed_bytes


def _described(changes: Changes, after: Simulation) -> str:
    changed = lowered(action_of(changes)) + (f" ({caveat})" if (caveat := caveat_of(changes)) else "")
    low_ms, high_ms = after.latency_low_ms, after.latency_high_ms
    span = f", in a range of {rounded(low_ms)} to {rounded(high_ms)}" if low_ms and high_ms else ""
    return f"{changed}. It then takes {rounded(after.latency_ms)} ms{span}."
