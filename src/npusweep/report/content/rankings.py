"""Rank the devices for each model, and for the "zoo", which means all of the sweep's models together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

from npusweep.report.content.eligibility import contenders
from npusweep.report.content.overview import ModelLine
from npusweep.sweep.runs.schema import first_names


@dataclass(frozen=True)
class Standing:
    """One device's entry in a ranking: its figures on one model, or their geometric mean over several."""

    device: str
    latency_ms: float
    energy_mj: float | None
    # The ends of the latency's range. Both are None if the device has no evidence.
    low_ms: float | None
    high_ms: float | None
    unvalidated: bool
    research_design: bool
    # Each of the following integers is the number of models to which the caveat applies. A budget is
    # uncertain if it lies inside the latency's range.
    outside_evidence: int
    misfits: int
    uncounted: int
    over_budget: int
    unproven_budgets: int
    uncertain_budgets: int
    host_only: int
    unknown_verdicts: int
    # In a ranking of the zoo, the number of left-out models that the device's toolchain refuses.
    refusals: int = 0
    on_pareto_front: bool = False

    @property
    def eligible(self) -> bool:
        return not (
            self.refusals or self.misfits or self.uncounted or self.over_budget or self.unproven_budgets
        )

    def too_close_to(self, other: "Standing") -> bool:
        """Return whether the two latency ranges overlap.

        A device without a range counts as a single point.
        """
        both = (self, other)
        return max(one.low_ms or one.latency_ms for one in both) <= min(
            one.high_ms or one.latency_ms for one in both
        )


@dataclass(frozen=True)
class Ranking:
    """The devices in order: first the chips that can be bought, then research designs, each fastest first."""

    label: str
    standings: tuple[Standing, ...]
    # In a ranking of the zoo, the models that the mean omits because they lack a result on some device.
    left_out: tuple[str, ...] = ()
    # In a ranking for one model, the devices that refuse it and so have no standing.
    refusing: tuple[str, ...] = ()
    # Whether one of those can be bought, which keeps a research design from being the best.
    is_refused_by_a_chip: bool = False

    @property
    def _ranked(self) -> list[Standing]:
        return [
            one
            for one in _contenders(self.standings)
            if not (one.research_design and self.is_refused_by_a_chip)
        ]

    @property
    def best(self) -> Standing | None:
        return next(iter(self._ranked), None)

    @property
    def rivals(self) -> list[Standing]:
        """Return the other eligible devices whose latency range overlaps that of the best device."""
        ranked = self._ranked
        return [one for one in ranked[1:] if one.too_close_to(ranked[0])]

    @property
    def best_validated(self) -> Standing | None:
        """Return the fastest eligible device that has evidence, but only if the best device has none."""
        if self.best is None or not self.best.unvalidated:
            return None
        return next((one for one in self._ranked if not one.unvalidated), None)


def model_rankings(lines: Sequence[ModelLine]) -> list[Ranking]:
    return [
        Ranking(
            line.label,
            _standings([line], _timed_devices(line)),
            refusing=tuple(line.refusing_devices),
            is_refused_by_a_chip=any(
                not line.eligibility[one].research_design for one in line.refusing_devices
            ),
        )
        for line in lines
        if _timed_devices(line) or line.refusing_devices
    ]


def zoo_rankings(lines: Sequence[ModelLine]) -> list[Ranking]:
    """Return a ranking of the zoo for each variant and each set of target devices.

    A ranking covers only the models that ran on every device of its set, so that devices are always compared
    on the same models.
    """
    variants = dict.fromkeys(line.cells[0].variant for line in lines)
    every_target = {cell.device for line in lines for cell in line.cells}
    rankings = []
    for variant in variants:
        own = [line for line in lines if line.cells[0].variant == variant]
        target_sets = dict.fromkeys(tuple(cell.device for cell in line.cells) for line in own)
        for targets in sorted(target_sets, key=len, reverse=True):
            whole = [line for line in own if set(targets) <= set(_timed_devices(line))]
            if len(whole) > 1 and len(targets) > 1:
                label = "The zoo" + (f" ({variant})" if len(variants) > 1 else "")
                if set(targets) != every_target:
                    label += f" on {first_names(targets, len(targets))}"
                counted = {line.label for line in whole}
                rankings.append(
                    Ranking(
                        f"{label}: {len(whole)} of {len(own)} models",
                        _standings(whole, targets, [one for line in own for one in line.refusing_devices]),
                        tuple(line.label for line in own if line.label not in counted),
                    )
                )
    return rankings


def _timed_devices(line: ModelLine) -> list[str]:
    return [cell.device for cell in line.cells if cell.latency_ms]


def _contenders(standings: Iterable[Standing]) -> list[Standing]:
    return [one for one in contenders(standings, lambda one: one.research_design) if one.eligible]


def _standings(
    lines: Sequence[ModelLine], devices: Sequence[str], refusing: Sequence[str] = ()
) -> tuple[Standing, ...]:
    """Return the devices' standings. `refusing` names a device once for each model that it refuses."""
    standings = sorted(
        (replace(_standing(lines, device), refusals=refusing.count(device)) for device in devices),
        key=lambda one: (one.research_design, one.latency_ms, one.energy_mj or float("inf")),
    )
    front = set()
    last: Standing | None = None
    for one in _contenders(one for one in standings if one.energy_mj and not one.host_only):
        if last is None or _matches_or_saves_energy(one, last):
            front.add(one.device)
            last = one
    return tuple(replace(one, on_pareto_front=one.device in front) for one in standings)


def _matches_or_saves_energy(one: Standing, faster: Standing) -> bool:
    is_equal = (one.latency_ms, one.energy_mj) == (faster.latency_ms, faster.energy_mj)
    return is_equal or (one.energy_mj or 0) < (faster.energy_mj or 0)


def _standing(lines: Sequence[ModelLine], device: str) -> Standing:
    rows = [row for line in lines if (row := line.cell_on(device))]
    found = [line.eligibility[device] for line in lines]
    return Standing(
        device=device,
        latency_ms=geometric_mean([row.latency_ms for row in rows if row.latency_ms]),
        energy_mj=_mean_of_all([row.energy_mj for row in rows]),
        # A device's errors on several models may have a common cause, so we don't assume that they cancel:
        # the range of the mean is the mean of the ranges.
        low_ms=_mean_of_all([row.latency_low_ms for row in rows]),
        high_ms=_mean_of_all([row.latency_high_ms for row in rows]),
        unvalidated=rows[0].evidence == "unvalidated",
        research_design=found[0].research_design,
        outside_evidence=sum(bool(row.outside_evidence) for row in rows),
        misfits=sum(one.misfit for one in found),
        uncounted=sum(one.uncounted for one in found),
        over_budget=sum(bool(one.over_budget) for one in found),
        unproven_budgets=sum(bool(one.unproven_budget) for one in found),
        uncertain_budgets=sum(one.budget_doubt is not None for one in found),
        host_only=sum(one.host_only for one in found),
        unknown_verdicts=sum(row.is_verdict_unknown for row in rows),
    )


def _mean_of_all(values: Sequence[float | None]) -> float | None:
    known = [value for value in values if value]
    return geometric_mean(known) if len(known) == len(values) else None
