"""Seeded samples, for tests whose many cases exercise the same code.

With NPUSWEEP_TEST_EVERY_CASE=1 in the environment, no case is left out.
"""

import os
import re
from itertools import cycle, groupby, islice
from random import Random

import pytest

from npusweep.devices.catalogue import catalogue_names

EVERY_CASE = os.environ.get("NPUSWEEP_TEST_EVERY_CASE") == "1"


def sample(cases, count, seed=0):
    """Return `count` of the cases, in their original order."""
    cases = list(cases)
    if EVERY_CASE or len(cases) <= count:
        return cases
    return [cases[at] for at in sorted(Random(seed).sample(range(len(cases)), count))]


def device_of_each_family(seed):
    """Return one catalogue name from each family. A family's names start with the same word, such as `rk`."""
    families = groupby(sorted(catalogue_names()), key=lambda name: re.match("[a-z]+", name)[0])
    return [name for family, names in families for name in sample(names, 1, f"{seed} {family}")]


def with_devices(cases, count):
    """Pair each case with `count` catalogue names, taken in turn so that every device is used."""
    cases, names = list(cases), list(catalogue_names())
    if EVERY_CASE:
        return [(case, names) for case in cases]
    assert count * len(cases) >= len(names), "some devices would go untested"
    Random(0).shuffle(names)
    turns = cycle(names)
    return [(case, list(islice(turns, count))) for case in cases]


def quick_sample(cases, count, seed=0):
    """Return every case as a pytest parameter, and mark all but `count` of them as slow."""
    cases = list(cases)
    quick = set(Random(seed).sample(range(len(cases)), count))
    return [
        pytest.param(
            *case if isinstance(case, tuple) else [case], marks=() if at in quick else pytest.mark.slow
        )
        for at, case in enumerate(cases)
    ]


def examples(count):
    """Return how many examples a long property test draws: half of `count`, or all if `EVERY_CASE` is set."""
    return count if EVERY_CASE else count // 2
