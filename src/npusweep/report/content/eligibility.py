"""Which pairs may be called the best. The table, the rankings and the terminal all go by this."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeVar

from npusweep.analysis.budget import Budget
from npusweep.compiler.timing.layer import Layer
from npusweep.sweep.gates.checks import budget_doubt, budget_findings
from npusweep.sweep.runs.schema import ResultRow

Candidate = TypeVar("Candidate")


@dataclass(frozen=True)
class Eligibility:
    misfit: bool
    # Some operators have no cost model, so the real latency may be any amount higher.
    uncounted: bool
    # A sentence for each limit that is broken, and for each reason why the budget can't be shown to hold.
    over_budget: tuple[str, ...]
    unproven_budget: tuple[str, ...]
    budget_doubt: str | None
    research_design: bool
    # Its latency is real, but its memory, energy and utilisation are those of an NPU that stands by.
    host_only: bool

    @property
    def qualifies(self) -> bool:
        return not (self.misfit or self.uncounted or self.over_budget or self.unproven_budget)


def eligibility_of(
    row: ResultRow, budget: Budget, layers: Sequence[Layer], *, research_design: bool
) -> Eligibility:
    findings = list(budget_findings(row, budget))
    return Eligibility(
        misfit=row.fits is False,
        uncounted=bool(row.uncounted_ops),
        over_budget=tuple(one.text for one in findings if not one.is_unproven),
        unproven_budget=tuple(one.text for one in findings if one.is_unproven),
        budget_doubt=budget_doubt(row, budget),
        research_design=research_design,
        host_only=_is_host_only(layers),
    )


def contenders(
    compared: Iterable[Candidate], is_research_design: Callable[[Candidate], bool]
) -> list[Candidate]:
    """The chips that can be bought, whether they qualify or not; the research designs only without any."""
    every = list(compared)
    return [one for one in every if not is_research_design(one)] or every


def _is_host_only(layers: Sequence[Layer]) -> bool:
    """Whether the host does all of the MACs, or all of the operators of a model that has no MACs."""
    operators = [layer for layer in layers if layer.role == "operator"]
    work = [layer for layer in operators if layer.macs] or operators
    return bool(work) and all(layer.unit == "host" for layer in work)
