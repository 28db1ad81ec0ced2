import pytest

from npusweep.formats.numbers import rounded


@pytest.mark.parametrize(
    ("value", "text"),
    [(4234.5, "4,230"), (3.0, "3"), (0.00001234, "0.0000123"), (0, "0"), (-12.36, "-12.4"), (999.7, "1,000")],
)
def test_a_figure_has_no_exponent(value, text):
    assert rounded(value) == text
