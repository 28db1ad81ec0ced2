"""A model that onnxruntime has converted to its NCHWc layout costs the same as the original."""

import numpy as np
import onnx
import pytest
from equivalent_forms import model, weights
from runtime_copies import COPIES

from npusweep import freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names

SAME = "pads=[1, 1, 1, 1]"
SCALES = np.float32([1, 1, 2, 2])
# Each body computes `b`, which has 20 channels, from `a`, which has 32.
BODIES = {
    "filler between layers": (
        f"c = Conv(a, narrow); r = Relu(c); d = Conv<group=20, {SAME}>(r, each);"
        "s = Add(d, r); b = Clip(s, 0, 6)"
    ),
    "padding": "c = Conv(a, narrow); p = Pad(c, [0, 0, 1, 1, 0, 0, 1, 1]); b = Conv(p, square)",
    "normalisation": "c = Conv(a, narrow); r = Relu(c); b = BatchNormalization(r, k, k, k, k)",
    "scaling": "c = Conv(a, narrow); r = Relu(c); b = Mul(r, gains)",
    "gate": "p = GlobalAveragePool(a); e = Conv(p, wide); g = Sigmoid(e); m = Mul(a, g); b = Conv(m, narrow)",
    "skip connection": (
        'p = MaxPool<kernel_shape=[2, 2], strides=[2, 2]>(a); u = Resize<nearest_mode="floor",'
        'coordinate_transformation_mode="asymmetric">(p, "", scales);'
        "j = Concat<axis=1>(u, a); b = Conv(j, joined)"
    ),
    "channels last": (
        "t = Transpose<perm=[0, 2, 3, 1]>(a); s = Softmax(t); u = Transpose<perm=[0, 3, 1, 2]>(s);"
        "c = Conv(u, narrow); b = LeakyRelu<alpha=0.1>(c)"
    ),
}
SHAPES = {
    "first": (32, 3, 3, 3),
    "narrow": (20, 32, 1, 1),
    "each": (20, 1, 3, 3),
    "square": (20, 20, 3, 3),
    "wide": (32, 32, 1, 1),
    "joined": (20, 64, 3, 3),
    "last": (3, 20, 3, 3),
    "gains": (20, 1, 1),
}


def figures(source, **options):
    graph = lower(freeze(load(source, **options), verify=False))
    results = [simulate(graph, device) for device in catalogue_names()]
    return [figure for one in results for figure in (one.latency_ms, one.macs, one.weight_bytes)]


@pytest.mark.parametrize("name", BODIES)
def test_an_optimised_copy_costs_what_its_original_does(name, tmp_path):
    body = f"f = Conv<{SAME}>(x, first); a = Relu(f); {BODIES[name]}; y = Conv(b, last)"
    statistic = np.abs(weights("k", (20,)))
    onnx.save(model((1, 3, 24, 24), body, scales=SCALES, k=statistic, **SHAPES), tmp_path / "plain.onnx")
    COPIES["all"](tmp_path / "plain.onnx", tmp_path / "blocked.onnx")
    assert figures(tmp_path / "blocked.onnx") == pytest.approx(figures(tmp_path / "plain.onnx"), rel=1e-9)


@pytest.mark.parametrize("block", [8, 16])
def test_either_size_of_block_is_undone(block):
    """On any one CPU onnxruntime writes only one block size, so this test reorders the weights itself."""
    first, last = weights("first", (12, 3, 3, 3)), weights("last", (10, 12, 3, 3))

    def blocked(weight, inputs, input_block):
        padded = np.zeros((16, inputs, 3, 3), np.float32)
        padded[: len(weight), : weight.shape[1]] = weight
        parts = padded.reshape(16 // block, block, inputs // input_block, input_block, 9)
        return parts.transpose(0, 2, 4, 3, 1).reshape(padded.shape)

    body = (
        'a = DOMAIN.Conv<activation="Relu">(x, first); b = DOMAIN.Conv(a, last);'
        "y = DOMAIN.ReorderOutput<channels=10>(b)"
    ).replace("DOMAIN", "com.microsoft.nchwc")
    copy = model((1, 3, 16, 16), body, first=blocked(first, 3, 1), last=blocked(last, 16, block))
    copy.opset_import.append(onnx.helper.make_opsetid("com.microsoft.nchwc", 1))
    plain = model(
        (1, 3, 16, 16), "c = Conv(x, first); a = Relu(c); y = Conv(a, last)", first=first, last=last
    )
    assert figures(copy) == pytest.approx(figures(plain), rel=1e-9)


@pytest.mark.parametrize(
    ("body", "channels"),
    [
        ("y = DOMAIN.Conv(x, w, short)", 16),
        ("a = DOMAIN.Conv(x, w); y = DOMAIN.ReorderOutput<channels=40>(a)", 40),
        ("y = DOMAIN.ReorderOutput<channels=5>(x)", 5),
    ],
)
def test_a_layout_that_the_optimiser_would_not_write_is_simulated_unchanged(body, channels):
    proto = model((1, 16, 8, 8), body.replace("DOMAIN", "com.microsoft.nchwc"), w=(16, 16, 1, 1), short=(5,))
    proto.opset_import.append(onnx.helper.make_opsetid("com.microsoft.nchwc", 1))
    assert lower(freeze(load(proto), verify=False)).nodes[-1].kind.shape == (1, channels, 8, 8)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["unet", "nhwc_cnn"])
def test_an_optimised_copy_of_a_network_costs_the_same(name, shared, tmp_path):
    COPIES["all"](source := shared / f"models/{name}.onnx", tmp_path / "blocked.onnx")
    assert figures(tmp_path / "blocked.onnx") == pytest.approx(figures(source), rel=1e-9)
