"""If an operand's shape can't be known, a product still counts the work that its weights imply."""

import numpy as np
import onnx
import pytest
from graphs import lowered, parsed

from npusweep import load, lower, simulate

WEIGHTS = {"w": (64, 256), "v": (256, 256), "t": (256, 64), "kernel": (16, 8, 3, 3), "up": (8, 4, 2, 2)}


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
