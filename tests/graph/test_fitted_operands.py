"""After a shape that can't be known, a product still counts the work that its weights call for."""

import numpy as np
import onnx
import pytest
from graphs import lowered, parsed
from onnx_text import run

from npusweep import load, lower, simulate

WEIGHTS = {"w": (64, 256), "v": (256, 256), "t": (256, 64), "kernel": (16, 8, 3, 3), "up": (8, 4, 2, 2)}


@pytest.mark.parametrize(
    ("target", "body", "depth"),
    [
        ([2, 64], "y = MatMul(r, w)", 64),
        ([2, 64], "a = Relu(r) y = MatMul(a, w)", 64),
        ([1, 2, 64], "y = MatMul(r, w)", 64),
        ([64, 2], "y = MatMul(t, r)", 64),
        ([2, 64], "y = Gemm<transB=1>(r, t)", 64),
        ([64, 2], "y = Gemm<transA=1>(r, w)", 64),
        ([1, 8, 4, 4], "y = Conv(r, kernel)", 72),
        ([1, 8, 4, 4], "y = Conv<pads=[1,1,1,1]>(r, kernel)", 72),
        ([1, 8, 4, 4], "y = ConvTranspose<strides=[2,2]>(r, up)", 8),
    ],
)
def test_a_reshape_at_run_time_keeps_its_elements(target, body, depth):
    text = f"g (float[2,4,4,4] x, int64[{len(target)}] s) => (y) {{ r = Reshape(x, s) {body} }}"
    proto = parsed(text, **WEIGHTS)
    (result,) = run(proto, {"x": np.ones((2, 4, 4, 4), np.float32), "s": np.int64(target)})
    simulation = simulate(lower(load(proto)), "ethos-u65-256")
    assert (simulation.macs, simulation.uncounted_ops) == (result.size * depth, ())
    assert any("can't be known ahead of time" in note for note in simulation.notes)


@pytest.mark.parametrize(
    ("shape", "body", "macs"),
    [
        ("1,32", "a = MatMul(f, w) b = Relu(a) y = MatMul(b, v)", 64 * 256 + 256 * 256),
        ("1,10,128", "y = MatMul(f, w)", 10 * 64 * 256),
        ("1,3,10,10", "y = Conv(f, kernel)", 8 * 8 * 16 * 72),
        ("1,3,4,4", "y = Gemm(f, w)", 64 * 256),
    ],
)
def test_an_unknown_operator_gives_the_depth_that_the_next_weights_take(shape, body, macs):
    graph = lowered(f"g (float[{shape}] x) => (y) {{ f = acme.Foo(x) {body} }}", **WEIGHTS)
    assert simulate(graph, "ethos-u65-256").macs == macs


def test_a_product_that_no_correction_fits_is_said_to_be_uncounted():
    graph = lowered("g (float[1,3,2,2] x) => (y) { f = acme.Foo(x) y = Conv(f, kernel) }", **WEIGHTS)
    assert simulate(graph, "ethos-u65-256").uncounted_ops == ("Conv", "acme.Foo")


def test_an_unknown_operator_reads_the_weights_in_its_attributes():
    proto = parsed("g (float[1,8] x) => (float[1,8] y) { y = acme.Foo(x) }")
    bare = simulate(lower(load(proto)), "ethos-u65-256")
    table = onnx.numpy_helper.from_array(np.ones((100, 100), np.int8))
    proto.graph.node[0].attribute.append(onnx.helper.make_attribute("table", table))
    assert simulate(lower(load(proto)), "ethos-u65-256").dram_bytes == bare.dram_bytes + 10_000
