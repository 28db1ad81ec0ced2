"""Hold a pair's figures against the limits of its budget."""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from npusweep.config.budget import Limits
from npusweep.formats.numbers import rounded


class Figures(Protocol):
    """What a simulation and a row of results have in common."""

    @property
    def latency_ms(self) -> float | None: ...
    @property
    def peak_sram_bytes(self) -> int | None: ...
    @property
    def energy_mj(self) -> float | None: ...
    @property
    def weight_bytes(self) -> int | None: ...
    @property
    def fallback_ops(self) -> int | None: ...
    @property
    def fits(self) -> bool | None: ...


class Finding(NamedTuple):
    """A limit that a pair broke, or that can't be checked for want of a figure."""

    text: str
    broken: bool = True
    # For a figure that is over its limit.
    times_limit: float = 1.0


def limit_findings(figures: Figures, limits: Limits) -> Iterator[Finding]:
    for what, unit, value, limit in (
        ("latency", "ms", figures.latency_ms, limits.latency_ms),
        ("on-chip memory", "KiB", _kib(figures.peak_sram_bytes), limits.peak_sram_kib),
        ("energy", "mJ", figures.energy_mj, limits.energy_mj),
        ("weight size", "KiB", _kib(figures.weight_bytes), limits.weights_kib),
    ):
        if limit is not None and value is None:
            yield Finding(f"the {what} budget is not checked: the device has no such figure", broken=False)
        elif limit is not None and value is not None and value > limit:
            text = f"{what} of {rounded(value, 4)} {unit} is over the budget of {rounded(limit, 10)} {unit}"
            yield Finding(text, times_limit=value / limit)
    if limits.no_fallback and figures.fallback_ops:
        yield Finding(f"{figures.fallback_ops} operator(s) run on the host, and the budget allows none")
    if limits.fits and figures.fits is None:
        yield Finding("whether it fits is not checked: the size of a memory is not known", broken=False)
    elif limits.fits and not figures.fits:
        yield Finding("doesn't fit the device's memory, which the budget requires")


def _kib(size_bytes: int | None) -> float | None:
    return None if size_bytes is None else size_bytes / 1024
