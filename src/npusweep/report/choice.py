"""Rank the devices, for each model and for the zoo, which is all of the sweep's models together."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from npusweep.config.sweep_operation import Budget
from npusweep.report.overview import Line
from npusweep.results.gates import budget_doubt, budget_findings
from npusweep.results.schema import ResultRow


@dataclass(frozen=True)
class Standing:
    """One device on one model, or on the geometric mean of several."""

    device: str
    latency_ms: float
    energy_mj: float | None
    # None without evidence.
    low_ms: float | None
    high_ms: float | None
    # On how many of the models.
    outside_evidence: int
    unvalidated: bool
    # How many of the models it can't hold, on how many it breaks a budget, and how many budgets lie in range.
    misfits: int
    over_budget: int
    uncertain_budgets: int
    on_pareto_front: bool = False

    @property
    def eligible(self) -> bool:
        return not (self.misfits or self.over_budget)

    def too_close_to(self, other: "Standing") -> bool:
        """Whether the two ranges overlap. A device without one has only its figure."""
        both = (self, other)
        return max(one.low_ms or one.latency_ms for one in both) <= min(
            one.high_ms or one.latency_ms for one in both
        )


@dataclass(frozen=True)
class Ranking:
    """Fastest first."""

    label: str
    standings: tuple[Standing, ...]

    @property
    def best(self) -> Standing | None:
        return next((one for one in self.standings if one.eligible), None)

    @property
    def rivals(self) -> list[Standing]:
        """The eligible devices that are too close to the best to call."""
        best = self.best
        return [
            one
            for one in self.standings
            if best and one is not best and one.eligible and one.too_close_to(best)
        ]

    @property
    def best_validated(self) -> Standing | None:
        """The best device whose model has evidence behind it, if the best of all has none."""
        if self.best is None or not self.best.unvalidated:
            return None
        return next((one for one in self.standings if one.eligible and not one.unvalidated), None)


def model_rankings(lines: Sequence[Line], budgets: Mapping[str, Budget]) -> list[Ranking]:
    rankings = (
        _ranking(line.label, [[cell] for cell in line.cells if cell.latency_ms], budgets) for line in lines
    )
    return [ranking for ranking in rankings if ranking.standings]


def zoo_rankings(lines: Sequence[Line], budgets: Mapping[str, Budget]) -> list[Ranking]:
    """One for each variant, over the models that ran on every device."""
    variants = dict.fromkeys(line.cells[0].variant for line in lines)
    rankings = []
    for variant in variants:
        own = [line for line in lines if line.cells[0].variant == variant]
        whole = [line.cells for line in own if all(cell.latency_ms for cell in line.cells)]
        if len(whole) > 1:
            label = (
                f"The zoo{f' ({variant})' if len(variants) > 1 else ''}: {len(whole)} of {len(own)} models"
            )
            rankings.append(_ranking(label, list(zip(*whole, strict=True)), budgets))
    return rankings


def _ranking(label: str, by_device: Sequence[Sequence[ResultRow]], budgets: Mapping[str, Budget]) -> Ranking:
    standings = sorted((_standing(rows, budgets) for rows in by_device), key=lambda one: one.latency_ms)
    least_mj = float("inf")
    for at, one in enumerate(standings):
        if one.eligible and one.energy_mj and one.energy_mj < least_mj:
            least_mj, standings[at] = one.energy_mj, replace(one, on_pareto_front=True)
    return Ranking(label, tuple(standings))


def _standing(rows: Sequence[ResultRow], budgets: Mapping[str, Budget]) -> Standing:
    return Standing(
        device=rows[0].device,
        latency_ms=geometric_mean([row.latency_ms for row in rows if row.latency_ms]),
        energy_mj=_mean_of_all([row.energy_mj for row in rows]),
        # A device's errors on several models may well share a cause, so they are not taken to cancel.
        low_ms=_mean_of_all([row.latency_low_ms for row in rows]),
        high_ms=_mean_of_all([row.latency_high_ms for row in rows]),
        outside_evidence=sum(bool(row.outside_evidence) for row in rows),
        unvalidated=rows[0].evidence == "unvalidated",
        misfits=sum(row.fits is False for row in rows),
        over_budget=sum(any(one.broken for one in budget_findings(row, budgets[row.model])) for row in rows),
        uncertain_budgets=sum(budget_doubt(row, budgets[row.model]) is not None for row in rows),
    )


def _mean_of_all(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value]
    return geometric_mean(known) if len(known) == len(values) else None
