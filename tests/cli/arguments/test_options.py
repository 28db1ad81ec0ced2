import pytest

from npusweep.cli.arguments.options import parse_inputs
from npusweep.errors import ConfigError


@pytest.mark.parametrize("shape", ["1,3,8", "1x3x8", "[1, 3, 8]", "(1, 3, 8,)", " 1 × 3 × 8", "1 3 8"])
def test_a_shape_may_be_typed_in_the_usual_ways(shape):
    assert parse_inputs([f"serving:0={shape}"]) == {"serving:0": (1, 3, 8)}


def test_a_size_may_be_zero():
    assert parse_inputs(["past=1,0,8", "flat=1x0x8"]) == {"past": (1, 0, 8), "flat": (1, 0, 8)}


def test_a_scalar_and_a_name_with_an_equals_sign():
    assert parse_inputs(["rate=[]", "a=b=2"]) == {"rate": (), "a=b": (2,)}


@pytest.mark.parametrize("options", [["x"], ["=1"], ["x="], ["x=1,,3"], ["x=-1"], ["x=1.5"], ["x=1", "x=2"]])
def test_a_wrong_shape_is_refused_by_name(options):
    with pytest.raises(ConfigError, match=f"--input {options[-1]}: "):
        parse_inputs(options)
