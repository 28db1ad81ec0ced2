"""How far a range extends below and above a figure, given how well the rates under that figure are known."""

from collections.abc import Mapping
from math import exp, hypot, log
from typing import NamedTuple

from npusweep.compiler.timing.work_times import WorkTimes
from npusweep.devices.evidence import CheckedWork
from npusweep.devices.work_kinds import (
    ENGINE_DEVIATION,
    FOUR_IN_FIVE_DEVIATIONS,
    SCATTER_SHARE,
    WORK_KINDS,
    WorkKind,
)

# The share of real latencies that their ranges should contain.
COVERAGE = 0.8
# Small errors on a few networks say little about the next network: a DPU that was within 4% on five networks
# was 21% off on another. So a log error of `THIN_EVIDENCE` ÷ (networks + 1) is added, in squares, to the
# observed errors. That is 65% for one network, 18% for five and 2% for forty.
THIN_EVIDENCE = 1.0
# Networks of one family have similar errors, so a family counts as at most this many networks.
NETWORKS_PER_FAMILY = 4
_LEAN = 0.15
_MOST_REACH = log(1e6)


class Spread(NamedTuple):
    """The extent of a range below and above its figure, each as the natural logarithm of a ratio."""

    down: float
    up: float

    @classmethod
    def even(cls, reach: float) -> "Spread":
        return cls(min(reach, _MOST_REACH), min(reach, _MOST_REACH))

    @classmethod
    def leaning(cls, reach: float) -> "Spread":
        """Return a spread that reaches further up than down, since what a simulator leaves out adds time."""
        down, up = cls.even(reach)
        return cls(down * (1 - _LEAN), up * (1 + _LEAN))

    @classmethod
    def between(cls, low_factor: float, high_factor: float) -> "Spread":
        return cls(-log(low_factor), log(high_factor))

    def widened(self, other: "Spread") -> "Spread":
        """Return this spread combined with an independent one, by adding each side in squares."""
        return Spread(hypot(self.down, other.down), hypot(self.up, other.up))

    def shifted(self, log_ratio: float) -> "Spread":
        """Return the spread of a range of this width around another figure, relative to the first figure."""
        return Spread(self.down - log_ratio, self.up + log_ratio)

    def covering(self, other: "Spread") -> "Spread":
        return Spread(max(self.down, other.down), max(self.up, other.up))

    def factors(self, *, digits: int = 17) -> tuple[float, float]:
        """Return the two factors that turn a figure into the low and the high end of its range."""
        return float(f"{exp(-self.down):.{digits}g}"), float(f"{exp(self.up):.{digits}g}")


def thin_evidence_spread(networks: int) -> Spread:
    return Spread.even(THIN_EVIDENCE / (networks + 1))


def unchecked_deviation(kind: WorkKind) -> float:
    """Return the deviation of a kind of work that no check had, which follows from its prior alone."""
    prior = WORK_KINDS[kind].prior_deviation
    return hypot(prior, SCATTER_SHARE * prior, ENGINE_DEVIATION)


def work_spread(shares: WorkTimes, checked: Mapping[WorkKind, CheckedWork], scale: float) -> Spread:
    """Return the spread of a time that consists of these shares of work, whose errors are independent."""
    reaches = []
    for kind, share in shares.items():
        unchecked = unchecked_deviation(kind)
        deviation = checked[kind].deviation if kind in checked else unchecked
        # Small errors on other work are no reason to trust a rate more than its prior allows. So the less the
        # checks have narrowed a rate, the less a small scale applies to it.
        least_scale = FOUR_IN_FIVE_DEVIATIONS * min(1, deviation / unchecked) ** 2
        reaches.append(share * deviation * max(scale, least_scale))
    return Spread.leaning(hypot(*reaches))
