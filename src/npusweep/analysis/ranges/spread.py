"""How far a range reaches below and above a figure, in natural logarithms of the ratio."""

from math import exp, hypot, log
from typing import NamedTuple

# The share of real figures that a range is meant to hold.
COVERAGE = 0.8
# A few networks that agree say little about the next: a DPU within 4% on five was then off by 21%. So errors
# of this size ÷ (networks + 1) are added to those seen: 65% with one network, 18% with five, 2% with forty.
THIN_EVIDENCE = 1.0
# Networks of one family share their errors, so a family counts as this many at most.
NETWORKS_PER_FAMILY = 4
# The figure lies inside its range, even where all the errors had one sign.
_LEAST_REACH = 0.02
_MOST_REACH = log(1e6)


class Spread(NamedTuple):
    down: float
    up: float

    @classmethod
    def around(cls, centre: float, reach: float, *, networks: int) -> "Spread":
        """From errors on this many networks, of which four in five lie within `reach` of `centre`."""
        reach = hypot(reach, THIN_EVIDENCE / (networks + 1))
        return cls(*(min(max(_LEAST_REACH, side), _MOST_REACH) for side in (reach - centre, reach + centre)))

    @classmethod
    def between(cls, low_factor: float, high_factor: float) -> "Spread":
        return cls(-log(low_factor), log(high_factor))

    def widened(self, other: "Spread") -> "Spread":
        """Independent errors add in squares."""
        return Spread(hypot(self.down, other.down), hypot(self.up, other.up))

    def factors(self, *, digits: int = 17) -> tuple[float, float]:
        return float(f"{exp(-self.down):.{digits}g}"), float(f"{exp(self.up):.{digits}g}")
