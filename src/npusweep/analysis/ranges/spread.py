"""How far a range extends below and above a figure."""

from math import exp, hypot, log
from typing import NamedTuple

# The share of real latencies that their ranges should contain.
COVERAGE = 0.8
# Small errors on a few networks say little about the next network: a DPU that was within 4% on five networks
# was 21% off on another. So a log error of `THIN_EVIDENCE` ÷ (networks + 1) is added, in squares, to the
# observed errors. That is 65% for one network, 18% for five and 2% for forty.
THIN_EVIDENCE = 1.0
# Networks of one family have similar errors, so a family counts as at most this many networks.
NETWORKS_PER_FAMILY = 4
# A range extends at least this far on each side, so that it contains its figure even if all the observed
# errors had the same sign.
_LEAST_REACH = 0.02
_MOST_REACH = log(1e6)


class Spread(NamedTuple):
    """The extent of a range below and above its figure, each as the natural logarithm of a ratio."""

    down: float
    up: float

    @classmethod
    def around(cls, centre: float, reach: float, *, networks: int) -> "Spread":
        """Return the spread for log errors of which four in five lie within `reach` of `centre`.

        The fewer `networks` the errors were observed on, the wider the spread is.
        """
        reach = hypot(reach, THIN_EVIDENCE / (networks + 1))
        return cls(*(min(max(_LEAST_REACH, side), _MOST_REACH) for side in (reach - centre, reach + centre)))

    @classmethod
    def between(cls, low_factor: float, high_factor: float) -> "Spread":
        return cls(-log(low_factor), log(high_factor))

    def widened(self, other: "Spread") -> "Spread":
        """Return this spread combined with an independent one, by adding each side in squares."""
        return Spread(hypot(self.down, other.down), hypot(self.up, other.up))

    def factors(self, *, digits: int = 17) -> tuple[float, float]:
        """Return the two factors that turn a figure into the low and the high end of its range."""
        return float(f"{exp(-self.down):.{digits}g}"), float(f"{exp(self.up):.{digits}g}")
