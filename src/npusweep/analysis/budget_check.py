"""Hold a pair's figures against the limits of its budget."""

from collections.abc import Iterator
from typing import NamedTuple

from npusweep.analysis.budget import BudgetLimits
from npusweep.analysis.figures import Figures
from npusweep.formats.numbers import rounded


class Finding(NamedTuple):
    """A reason why a pair does not keep its budget. Each one fails the run."""

    text: str
    # True if no limit is known to be broken, but the budget can't be shown to hold.
    is_unproven: bool = False
    # For a figure that is over its limit.
    times_limit: float = 1.0


def limit_findings(figures: Figures, limits: BudgetLimits) -> Iterator[Finding]:
    """Any limit also needs the model to fit and all of its work to be counted, since every figure does."""
    if not any(limit for _, limit in limits):
        return
    for what, unit, value, limit in (
        ("latency", "ms", figures.latency_ms, limits.latency_ms),
        ("on-chip memory", "KiB", _kib(figures.peak_sram_bytes), limits.peak_sram_kib),
        ("energy", "mJ", figures.energy_mj, limits.energy_mj),
        ("weight size", "KiB", _kib(figures.weight_bytes), limits.weights_kib),
    ):
        if limit is not None and value is None:
            yield _unproven(f"the {what} budget", f"the device has no {what} figure")
        elif limit is not None and value is not None and value > limit:
            text = f"{what} of {rounded(value, 4)} {unit} is over the budget of {rounded(limit, 10)} {unit}"
            yield Finding(text, times_limit=value / limit)
    if limits.no_fallback and figures.fallback_ops:
        yield Finding(f"{figures.fallback_ops} operator(s) run on the host, and the budget allows none")
    if figures.fits is False:
        yield _misfit(limits)
    elif limits.fits and figures.fits is None:
        yield _unproven("the budget", "the size of a memory is not known, so the model may not fit")
    if figures.uncounted_ops:
        yield _unproven("the budget", f"the work of {', '.join(figures.uncounted_ops)} is not counted")


def _misfit(limits: BudgetLimits) -> Finding:
    if limits.fits:
        return Finding("doesn't fit the device's memory, which the budget requires")
    return _unproven("the budget", "the model doesn't fit the device's memory")


def _unproven(budget: str, reason: str) -> Finding:
    return Finding(f"{budget} can't be shown to hold: {reason}", is_unproven=True)


def _kib(size_bytes: int | None) -> float | None:
    return None if size_bytes is None else size_bytes / 1024
