"""Test the special rates and overheads of current chips, with figures worked out for the toy device."""

import pytest
from graphs import lowered, row
from toy_device import toy

from npusweep import simulate

# A pointwise convolution from 8 to 8 channels on these 4 × 4 pixels takes 4 cycles and has 128 outputs.
IMAGE = "g (float[1,8,4,4] x) => (float[1,8,4,4] y)"
EVERYTHING = ["convolution", "matmul", "activation", "elementwise", "softmax", "resize", "pooling"]


def cycles(text, layer, weights=None, precision=None, **changes):
    chip = toy(operators=EVERYTHING, **changes)
    return row(simulate(lowered(text, **(weights or {})), chip, precision=precision), layer).compute_cycles


def after_conv(body, **changes):
    """Return the cycles of a convolution and what it fuses, on a chip that never waits for memory."""
    chip = toy(operators=EVERYTHING, dram_bandwidth_gb_s=1e9, **changes)
    return row(simulate(lowered(f"{IMAGE} {{ c = Conv(x, w)\n {body} }}", w=(8, 8, 1, 1)), chip), "c").cycles


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("y = Relu(c)", 4),
        ("y = LeakyRelu(c)", 4),
        ("y = HardSwish(c)", 4 + 128 / 2),
        ("s = Sigmoid(c)\n y = Mul(c, s)", 4 + 128 / 2),
    ],
)
def test_a_fused_table_adds_its_time_and_a_rectifier_does_not(body, expected):
    fusion = ["activation", "silu"]
    assert after_conv(body, fusion=fusion, elements_per_cycle={"table": 2}) == expected
    assert after_conv(body, fusion=fusion) == 4


@pytest.mark.parametrize(("body", "expected"), [("y = Relu(c)", 2), ("y = Tanh(c)", 4 + 128 / 2)])
def test_a_convolution_with_a_table_may_be_held_to_one_core(body, expected):
    changes = {"cores": 2, "on_one_core": ["convolution-table"], "elements_per_cycle": {"table": 2}}
    assert after_conv(body, **changes) == expected


@pytest.mark.parametrize(("function", "fused"), [("Relu", ("y",)), ("LeakyRelu", ("y",)), ("Tanh", ())])
def test_a_toolchain_may_fuse_only_rectifiers(function, fused):
    graph = lowered(f"{IMAGE} {{ c = Conv(x, w)\n y = {function}(c) }}", w=(8, 8, 1, 1))
    assert row(simulate(graph, toy(operators=EVERYTHING, fusion=["rectifier"])), "c").fused == fused


def test_a_softmax_may_be_held_to_one_core():
    text = f"{IMAGE} {{ y = Softmax<axis=1>(x) }}"
    assert (cycles(text, "y", cores=2), cycles(text, "y", cores=2, on_one_core=["softmax"])) == (16, 32)


def test_a_fused_addition_has_its_own_rate():
    fused = {"fusion": ["add"], "body": "y = Add(c, x)"}
    assert (after_conv(**fused), after_conv(**fused, elements_per_cycle={"fused": 16})) == (32, 8)


@pytest.mark.parametrize(
    ("body", "expected"), [("y = Mul(x, g)", 256), ("y = Mul(x, x)", 32), ("y = Mul(x, k)", 32)]
)
def test_only_two_activations_of_different_sizes_go_at_the_broadcast_rate(body, expected):
    text = f"g (float[1,8,4,4] x, float[1,8,1,1] g) => (float[1,8,4,4] y) {{ {body} }}"
    assert cycles(text, "y", {"k": (1, 8, 1, 1)}, elements_per_cycle={"broadcast": 0.5}) == expected


@pytest.mark.parametrize(("mode", "expected"), [("nearest", 512 / 8), ("linear", 512)])
def test_interpolation_has_its_own_rate(mode, expected):
    text = f'g (float[1,8,4,4] x) => (float[1,8,8,8] y) {{ y = Resize<mode="{mode}">(x, "", "", s) }}'
    assert (
        cycles(text, "y", {"s": [1, 8, 8, 8]}, elements_per_cycle={"resize": 8, "interpolation": 1})
        == expected
    )


@pytest.mark.parametrize(("groups", "apart", "packed"), [(4, 16, 4), (2, 8, 4), (1, 4, 4)])
def test_packed_groups_share_the_array(groups, apart, packed):
    text, weights = f"{IMAGE} {{ y = Conv<group={groups}>(x, w) }}", {"w": (8, 8 // groups, 1, 1)}
    assert (cycles(text, "y", weights), cycles(text, "y", weights, array={"packs_groups": True})) == (
        apart,
        packed,
    )


@pytest.mark.parametrize(("operand", "expected"), [("w", 4 / 0.5), ("z", 4 / 0.1)])
def test_matrix_products_have_their_own_efficiencies(operand, expected):
    array = {"matmul_efficiency": 0.5, "activation_product_efficiency": 0.1}
    text = f"g (float[16,8] x, float[8,8] z) => (float[16,8] y) {{ y = MatMul(x, {operand}) }}"
    assert cycles(text, "y", {"w": (8, 8)}, array=array) == expected
    assert after_conv("y = Relu(c)", array=array) == 4


def test_a_matrix_products_outputs_may_be_slower_than_a_convolutions():
    array, text = (
        {"matmul_outputs_per_cycle": 0.5},
        "g (float[16,8] x) => (float[16,8] y) { y = MatMul(x, w) }",
    )
    assert cycles(text, "y", {"w": (8, 8)}, array=array) == 256
    assert after_conv("y = Relu(c)", array=array) == 4


def test_the_vector_engines_may_slow_down_by_another_factor_than_the_array():
    rates = {"precision_rates": {"fp16": 0.5}, "vector_precision_rates": {"fp16": 0.25}, "precision": "fp16"}
    assert cycles(f"{IMAGE} {{ y = Add(x, x) }}", "y", **rates) == 32 / 0.25
    assert after_conv("y = Relu(c)", **rates) == 4 / 0.5


@pytest.mark.parametrize(("precision", "expected_ms"), [("int8", 0.1), ("fp16", 0.3)])
def test_wide_activations_may_cost_more_for_each_inference(precision, expected_ms):
    chip = toy(precision_rates={"fp16": 0.5}, inference_overhead_us=100, wide_overhead_factor=3)
    found = simulate(lowered(f"{IMAGE} {{ y = Relu(x) }}"), chip, precision=precision)
    assert row(found, "inference overhead").latency_ms == pytest.approx(expected_ms)


def test_only_a_matrix_product_pays_its_overhead():
    graph = lowered("g (float[16,8] x) => (float[16,8] y) { p = MatMul(x, w)\n y = Add(p, p) }", w=(8, 8))
    plain, dear = (simulate(graph, toy(matmul_overhead_cycles=cycles)) for cycles in (0, 500))
    assert [row(dear, name).cycles - row(plain, name).cycles for name in "py"] == [500, 0]
