import pytest
from known_misses import KnownMiss, assert_at_most

MISS = KnownMiss(ceiling=7, reason="The reason.")


@pytest.mark.parametrize(
    ("figure", "known_miss", "outcome", "words"),
    [
        (6, None, AssertionError, "misses the target"),
        (6, MISS, pytest.xfail.Exception, "The reason"),
        (8, MISS, AssertionError, "worse than the known 7"),
        (4, MISS, AssertionError, "remove its known miss"),
    ],
)
def test_a_miss_is_expected_only_between_its_target_and_its_ceiling(figure, known_miss, outcome, words):
    with pytest.raises(outcome, match=words):
        assert_at_most(figure, 5, known_miss)
