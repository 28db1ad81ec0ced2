"""A weight is stored once even if it is small enough for freezing to fold its copies."""

import pytest
from equivalent_forms import model

from npusweep import freeze, load, lower, simulate


def weight_bytes(proto):
    frozen = freeze(load(proto))
    assert frozen.verification.verdict == "equal"
    return simulate(lower(frozen), "systolic-32x32-ws").weight_bytes


@pytest.mark.parametrize("shape", [(4, 32), (1, 4, 32)])
@pytest.mark.parametrize("width", [16, 128, 512])
def test_a_tied_weight_is_stored_once(shape, width):
    first = "h = MatMul(x, w); r = Relu(h)"
    tied = model(shape, f"{first}; t = Transpose(w); y = MatMul(r, t)", w=(32, width))
    apart = model(shape, f"{first}; y = MatMul(r, v)", w=(32, width), v=(width, 32))
    assert weight_bytes(tied) == pytest.approx(weight_bytes(apart) - 32 * width, abs=4 * max(32, width))
    assert weight_bytes(tied) < weight_bytes(apart)


@pytest.mark.parametrize("width", [64, 8192])
def test_a_class_token_is_stored_once_for_any_batch(width):
    def stored(batch):
        body = f"e = Expand(token, [{batch}, 1, {width}]); j = Concat<axis=1>(e, x); y = Relu(j)"
        return weight_bytes(model((batch, 4, width), body, token=(1, 1, width)))

    assert stored(8) == stored(2) == stored(1) >= width
