"""Test the limits of pattern recognition: graphs that only resemble a pattern, and graphs that hide one."""

import pytest
from equivalent_forms import model

from npusweep import freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names


def graph_of(spelling):
    return lower(freeze(load(spelling, name="test"), verify=False))


@pytest.mark.parametrize(
    "body",
    [
        "c = Greater(x, 0.01); y = Where(c, x, 0)",
        "r = Relu(x); c = Greater(r, 100); y = Where(c, 0, r)",
        "r = Relu(x); s = Div(r, 500); t = Tanh(s); y = Mul(t, 500)",
        "c = Clip(x, 0, 255); m = Mul(c, 3); y = Div(m, 3)",
    ],
)
def test_a_function_that_differs_only_near_zero_or_far_from_it_is_no_relu(body):
    operators = [node.op for node in graph_of(model((2, 8, 16), body)).nodes]
    assert set(operators) - {"Input", "Constant", "Relu", "Output"}


@pytest.mark.parametrize(
    ("equation", "shapes", "matmul"),
    [
        (
            "bhqd,bhxyd->bhqxy",
            [(1, 4, 32, 16), (1, 4, 6, 8, 16)],
            "r = Reshape(z, [1, 4, 48, 16]); t = Transpose<perm=[0, 1, 3, 2]>(r); p = MatMul(x, t); "
            "y = Reshape(p, [1, 4, 32, 6, 8])",
        ),
        (
            "bqc,bchw->bqhw",
            [(1, 20, 32), (1, 32, 8, 8)],
            "r = Reshape(z, [1, 32, 64]); p = MatMul(x, r); y = Reshape(p, [1, 20, 8, 8])",
        ),
        (
            "bchw,bkc->bkhw",
            [(1, 32, 8, 8), (1, 20, 32)],
            "r = Reshape(x, [1, 32, 64]); p = MatMul(z, r); y = Reshape(p, [1, 20, 8, 8])",
        ),
        (
            "bxyd,bdq->bxyq",
            [(2, 6, 8, 16), (2, 16, 32)],
            "r = Reshape(x, [2, 48, 16]); p = MatMul(r, z); y = Reshape(p, [2, 6, 8, 32])",
        ),
    ],
)
def test_an_einsum_with_several_free_axes_costs_what_its_matmul_does(equation, shapes, matmul):
    bodies = f'y = Einsum<equation="{equation}">(x, z)', matmul
    graphs = [graph_of(model(shapes[0], body, inputs={"z": shapes[1]})) for body in bodies]
    for device in catalogue_names():
        found, wanted = (simulate(graph, device).latency_ms for graph in graphs)
        assert found == pytest.approx(wanted, rel=1e-9), device
