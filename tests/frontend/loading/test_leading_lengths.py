"""A dynamic leading dimension is taken as a batch of 1 only if nothing shows that it is a length."""

import numpy as np
import pytest
from onnx_text import parse

from npusweep import ModelError, load

CONSTANTS = {
    "w": (3, 8),
    "taps": (4, 3, 5),
    "tap": (4, 3, 1),
    "gates": (1, 8, 3),
    "recurrence": (1, 8, 2),
    "first": np.int64([0]),
    "rows": np.int64([1, -1, 3]),
    "steps": np.int64([-1, 1, 3]),
}
AS_SIGNAL = "r = Reshape(x, rows) t = Transpose<perm=[0,2,1]>(r)"


def model_of(inputs, body="y = Relu(x)"):
    return parse(f"({inputs}) => (y) {{ {body} }}", **CONSTANTS)


def shapes_of(proto, **pins):
    return [list(value.shape) for value in load(proto, **pins).onnx.graph.inputs]


@pytest.mark.parametrize("name", ["T", "L", "N", "points", "unk__12", "?"])
def test_an_only_axis_is_a_length(name):
    with pytest.raises(ModelError, match=r"not pinned: 'x' is \[.*add `inputs: \{x: \["):
        load(model_of(f"float[{name}] x"))


@pytest.mark.parametrize(
    ("inputs", "shapes"),
    [("float[batch_size] x", [[1]]), ("float[N] x, float[N,3] other", [[1], [1, 3]])],
)
def test_an_only_axis_may_be_known_as_the_batch(inputs, shapes):
    assert shapes_of(model_of(inputs)) == shapes


@pytest.mark.parametrize(
    "body",
    [
        "h = MatMul(x, w) a = Relu(h) y = ReduceMax<axes=[0]>(a)",
        f"{AS_SIGNAL} y = Conv(t, taps)",
        f"{AS_SIGNAL} c = Conv(t, tap) y = GlobalMaxPool(c)",
        f"{AS_SIGNAL} y = MaxPool<kernel_shape=[2], pads=[1,1]>(t)",
        "s = Reshape(x, steps) y = LSTM<hidden_size=2>(s, gates, recurrence)",
        "t = Transpose(x) scores = MatMul(x, t) p = Softmax(scores) y = MatMul(p, x)",
    ],
)
def test_an_axis_whose_entries_the_graph_combines_is_a_length(body):
    for name in ("N", "?"):
        with pytest.raises(ModelError, match=r"not pinned: 'x' is \[., 3\]"):
            load(model_of(f"float[{name},3] x", body))
    assert shapes_of(model_of("float[N,3] x", body), dims={"N": 50}) == [[50, 3]]
    assert shapes_of(model_of("float[batch,3] x", body)) == [[1, 3]]


@pytest.mark.parametrize(
    "body",
    [
        "h = MatMul(x, w) y = ReduceMax<axes=[1]>(h)",
        "top = ReduceMax(x) y = Div(x, top)",
        "each = ReduceMean<axes=[1]>(x) y = ReduceMean<axes=[0]>(each)",
        f"{AS_SIGNAL} y = Conv(t, tap)",
        "s = Unsqueeze(x, first) y = LSTM<hidden_size=2>(s, gates, recurrence)",
        "u = vendor.Unknown(x) y = ReduceMax<axes=[0]>(u)",
    ],
)
def test_a_batch_is_not_refused_without_a_plain_sign(body):
    assert shapes_of(model_of("float[N,3] x", body)) == [[1, 3]]
