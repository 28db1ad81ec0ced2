"""Expected failures that still fail the suite when their figure gets worse."""

from typing import NamedTuple

import pytest


class KnownMiss(NamedTuple):
    """A figure that misses its target. `ceiling` is the figure's current value, rounded up."""

    ceiling: float
    reason: str


def assert_at_most(figure, target, known_miss=None):
    """Assert that the figure meets its target, or else report a known miss as an expected failure.

    A known miss fails if the figure exceeds its ceiling, and also if the figure meets the target.
    """
    if known_miss is None:
        assert figure <= target, f"{figure:.5g} misses the target of {target:.5g}"
        return
    assert figure <= known_miss.ceiling, f"{figure:.5g} is worse than the known {known_miss.ceiling:.5g}"
    assert figure > target, f"{figure:.5g} meets the target of {target:.5g}; remove its known miss"
    pytest.xfail(f"{figure:.3g} misses the target of {target:.3g}. {known_miss.reason}")
