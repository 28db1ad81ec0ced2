"""An input's dynamic sizes come from pins or from samples, and never from a placeholder."""

import numpy as np
import pytest
from graphs import parsed
from tflite_examples import window
from tflite_files import Net, small_cnn

from npusweep import ModelError, freeze, load, lower

TEXT = "g (float[N,T,4] x, float[N] gain) => (y) { y = MatMul(x, w) }"


def shapes_of(model):
    return [tuple(value.shape) for value in model.onnx.graph.inputs]


def open_image(tmp_path, signature):
    net = Net()
    image = net.data(*map(abs, signature), name="image", shapeSignature=signature)
    return net.returns(net.op("CONV_2D", image, *net.weights(4, 3, 3, 3), table="Conv2D", **window())).save(
        tmp_path
    )


@pytest.mark.parametrize("several", [(), (5,)])
def test_samples_pin_what_is_left_open(several):
    samples = {"x": np.ones((*several, 2, 7, 4)), "gain": np.ones(2)}
    model = load(parsed(TEXT, w=(4, 3)), samples=samples)
    assert shapes_of(model) == [(2, 7, 4), (2,)]
    assert "from the samples: 'x' [2, 7, 4], 'gain' [2]." in model.assumptions[0]
    assert lower(freeze(model)).macs == 2 * 7 * 4 * 3


def test_samples_leave_a_model_that_is_kept_dynamic():
    samples = {"x": np.ones((2, 7, 4)), "gain": np.ones(2)}
    assert (
        not load(parsed(TEXT, w=(4, 3)), samples=samples, keep_dynamic=True)
        .onnx.graph.inputs[0]
        .shape.is_static()
    )


@pytest.mark.parametrize(
    ("dims", "gains", "cause"),
    [({"T": 9}, 2, "'T' is already pinned to 9"), ({}, 3, "'N' is already pinned to 2")],
)
def test_samples_that_contradict_a_pin_or_each_other_are_refused(dims, gains, cause):
    with pytest.raises(ModelError, match=f"the samples don't fit: .*{cause}"):
        load(parsed(TEXT, w=(4, 3)), dims=dims, samples={"x": np.ones((2, 7, 4)), "gain": np.ones(gains)})


@pytest.mark.parametrize("keep_dynamic", [False, True])
def test_a_tflite_placeholder_is_no_size(tmp_path, keep_dynamic):
    with pytest.raises(ModelError, match=r"'image' is \[1, \?, \?, 3\].*image=1,SIZE,SIZE,3.*--samples"):
        load(open_image(tmp_path, [1, -1, -1, 3]), keep_dynamic=keep_dynamic)


@pytest.mark.parametrize(
    "given", [{"inputs": {"image": [1, 20, 30, 3]}}, {"samples": {"image": np.ones((1, 20, 30, 3))}}]
)
def test_a_tflite_input_takes_its_pin_or_its_sample(tmp_path, given):
    assert lower(freeze(load(open_image(tmp_path, [1, -1, -1, 3]), **given))).macs == 20 * 30 * 4 * 27


def test_a_dynamic_tflite_batch_alone_is_one(tmp_path):
    assert shapes_of(load(open_image(tmp_path, [-1, 8, 8, 3]))) == [(1, 8, 8, 3)]


def test_a_tflite_model_says_what_it_was_compared_with(tmp_path):
    model = load(small_cnn().save(tmp_path))
    verification = freeze(model).verification
    assert verification.verdict == "equal"
    assert "own conversion to ONNX, not with the TFLite file" in verification.reason
    assert "conversion" not in freeze(model, verify=False).verification.reason


@pytest.mark.parametrize("shape", ["seq_len, 1, 8", "T, batch, 8", "num_points, 3", "audio_samples"])
def test_a_leading_length_is_not_taken_for_a_batch_of_one(shape):
    model = parsed(f"g (float[{shape}] x) => (float[{shape}] y) {{ y = Relu(x) }}")
    with pytest.raises(ModelError, match=r"dynamic input dimensions are not pinned: 'x' is"):
        load(model)
