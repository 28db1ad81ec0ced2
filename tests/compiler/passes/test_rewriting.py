"""The layers that a Rockchip's rewrites give, with the NPU cycles that RKNN-Toolkit2 2.3.2 lists for them."""

import re

import pytest
from graphs import device, lowered, row, rows

from npusweep import simulate


def graph(body, shape, **weights):
    return lowered(f"g (float{list(shape)} x) => (float[?] y) {{ {body} }}", **weights)


def conv(shape, weights, op="Conv", **attributes):
    listed = ", ".join(f"{key}={value}" for key, value in attributes.items())
    return graph(f"y = {op}<{listed}>(x, w)", shape, w=weights)


GROUPED = conv((1, 336, 14, 14), (336, 24, 3, 3), group=14, pads=[1] * 4)
DEPTHWISE = conv((1, 144, 112, 112), (144, 1, 3, 3), group=144, pads=[1] * 4, strides=[2, 2])


@pytest.mark.parametrize(
    ("model", "chip", "cycles"),
    [
        (conv((1, 3, 224, 224), (16, 3, 16, 16), strides=[16, 16]), "rk3588", [720896, 208]),
        (conv((1, 16, 96, 96), (16, 16, 14, 14), strides=[14, 14]), "rk3588", [28224, 48]),
        (conv((1, 16, 96, 96), (16, 16, 9, 9), strides=[9, 9]), "rk3588", [9072]),
        (conv((1, 40, 14, 14), (240, 40, 1, 1), group=1), "rk3588", [6656]),
        (conv((1, 1024, 14, 14), (1024, 1024, 1, 1), group=1), "rk3576", [212992]),
        (conv((1, 64, 32, 32), (64, 64, 2, 2), "ConvTranspose", strides=[2, 2]), "rk3568", [131072]),
        (DEPTHWISE, "rk3588", [84672]),
        (GROUPED, "rk3588", [226512]),
        (GROUPED, "rk3568", [14 * 3744]),
        (graph("y = GlobalAveragePool(x)", (1, 16, 56, 56)), "rk3588", [3136, 784, 64]),
        (graph("y = ReduceMean<axes=[2,3], keepdims=0>(x)", (1, 16, 32, 32)), "rk3588", [1568, 400]),
        (graph("y = ReduceMean<axes=[1]>(x)", (1, 16, 32, 32)), "rk3588", [4096]),
        (
            graph("y = AveragePool<kernel_shape=[16,16], strides=[16,16]>(x)", (1, 16, 32, 32)),
            "rk3588",
            [8192, 16],
        ),
        (graph("y = DepthToSpace<blocksize=4>(x)", (1, 48, 32, 32)), "rk3588", [524288]),
    ],
)
def test_the_cycles_are_those_of_the_compilers_table(model, chip, cycles):
    found = simulate(model, device(chip, efficiency=1))
    assert [layer.compute_cycles for layer in rows(found)] == cycles
    assert found.macs == model.macs


@pytest.mark.parametrize(
    ("model", "operators"),
    [
        (conv((1, 16, 96, 96), (16, 16, 3, 3), dilations=[24, 24], pads=[24] * 4), ["Pad", "Conv"]),
        (conv((1, 16, 96, 96), (16, 1, 3, 3), group=16, dilations=[15, 15], pads=[15] * 4), ["Conv"]),
        (conv((1, 16, 96, 96), (16, 1, 3, 3), group=16, dilations=[32, 32]), ["Conv"]),
        (conv((1, 16, 96, 96), (16, 1, 3, 3), group=16, dilations=[33, 33]), ["Gather", "Conv"]),
        (graph("y = MaxPool<kernel_shape=[13,13], pads=[6,6,6,6]>(x)", (1, 16, 20, 20)), ["MaxPool"] * 4),
        (graph("y = GlobalMaxPool(x)", (1, 16, 113, 113)), ["MaxPool", "MaxPool", "GlobalMaxPool"]),
    ],
)
def test_a_rewritten_operator_keeps_its_name_and_says_what_was_done(model, operators):
    found = simulate(model, "rk3588")
    assert [layer.op for layer in rows(found)] == operators
    assert row(found, "y").macs == model.macs
    assert any("own rewrites" in note for note in found.notes) == (len(operators) > 1)
    # Without a layout search the plan is compiled again, which must not rewrite anything twice.
    assert len(rows(simulate(model, "rk3588", plan_layouts=False))) == len(operators)


def test_a_pattern_whose_inner_result_is_read_elsewhere_is_not_merged():
    body = """m = ReduceL2<axes=[1]>(x) d = Div(x, m) y = {}"""
    merged, shared = (
        simulate(graph(body.format(last), (1, 16, 8, 8)), "rk3588") for last in ("Relu(d)", "Add(d, m)")
    )
    assert (merged.fallback_ops, shared.fallback_ops) == (0, 2)


def test_a_rewrite_keeps_a_quantised_model_in_its_precision():
    body = """a = DequantizeLinear(x, scale) b = GlobalAveragePool(a) y = QuantizeLinear(b, scale, zero)"""
    model = lowered(
        f"g (int8[1,16,56,56] x) => (int8[?] y) <float scale = {{0.1}}, int8 zero = {{0}}> {{ {body} }}"
    )
    found = simulate(model, device("rk3588", precision="fp16"))
    assert [layer.compute_cycles for layer in rows(found)] == [3136, 784, 64]


@pytest.mark.parametrize(
    ("body", "is_shared"),
    [
        ("Conv(x, w)", True),
        ("Add(x, x)", True),
        ("Mul(x, x)", True),
        ("Sub(x, x)", False),
        ("Sigmoid(x)", False),
    ],
)
def test_only_some_operators_use_several_cores(body, is_shared):
    weights = {"w": (96, 96, 1, 1)} if re.search(r"\bw\b", body) else {}
    model = graph(f"y = {body}", (1, 96, 48, 48), **weights)
    one, three = (
        row(simulate(model, device("rk3588", cores=cores, work_rates=None)), "y").compute_cycles
        for cores in (1, 3)
    )
    assert one / three == (3 if is_shared else 1)


@pytest.mark.parametrize(
    ("chip", "precision"), [("rk3562", "w8a16"), ("qcs6490", "w4a16"), ("snapdragon-8gen3", "w4a16")]
)
def test_a_chip_has_the_precisions_that_its_vendor_lists(chip, precision):
    found = simulate(DEPTHWISE, chip, precision=precision)
    assert (found.precision, found.missing_precisions) == (precision, ())


def test_narrower_weights_leave_the_vector_engine_as_fast_as_it_was():
    model = graph("y = Add(x, x)", (1, 96, 48, 48))
    narrow, wide = (simulate(model, "qcs8550", precision=one).latency_ms for one in ("w4a16", "w8a16"))
    assert narrow == pytest.approx(wide, rel=0.05)
