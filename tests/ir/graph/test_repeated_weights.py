"""A weight is stored once and read once, however the model repeats or rearranges it."""

import numpy as np
import onnx
import pytest
from graphs import device, parsed, row
from onnx_text import frozen_soundly

from npusweep import GraphOptimization, freeze, load, lower, simulate

BATCH, ROWS = 4, 8
DEVICES = ["ethos-u55-128", "ethos-u85-512", "rk3588", "hailo-8", "systolic-32x32-ws"]
LEVELS = ["disabled", "basic", "all"]
DEQUANTISED = "d = DequantizeLinear(q, scale)"
# Each entry has the nodes that make the repeated weight `r`, and equivalent nodes without the repetition.
SPELLINGS = {
    "Expand": ("r = Expand(w, whole)", "r = Identity(w)"),
    "Tile": ("u = Unsqueeze(w, zero) r = Tile(u, times)", "r = Identity(w)"),
    "stack": ("u = Unsqueeze(w, zero) r = Concat<axis=0>(u, u, u, u)", "r = Identity(w)"),
    "Expand and Transpose": ("e = Expand(w, whole) r = Transpose<perm=[0,2,1]>(e)", "r = Transpose(w)"),
    "Expand and scale": ("e = Expand(w, whole) r = Mul(e, scale)", "r = Mul(w, scale)"),
    "dequantise and Expand": (f"{DEQUANTISED} r = Expand(d, whole)", f"{DEQUANTISED} r = Identity(d)"),
    "Expand and dequantise": (
        "e = Expand(q, whole) r = DequantizeLinear(e, scale)",
        f"{DEQUANTISED} r = Identity(d)",
    ),
}


def model_of(nodes, side, **more):
    values = np.random.default_rng(0).integers(-127, 128, (side, side))
    weights = {
        "w": values.astype(np.float32),
        "q": values.astype(np.int8),
        "scale": np.float32(0.5),
        "whole": [BATCH, side, side],
        "times": [BATCH, 1, 1],
        "zero": [0],
    } | more
    shape = f"float[{BATCH},{ROWS},{side}]"
    used = {name: value for name, value in weights.items() if f"({name}" in nodes or f" {name}" in nodes}
    return parsed(f"g ({shape} x) => ({shape} y) {{ {nodes} }}", **used)


def graph_of(model, level):
    return lower(freeze(load(model, name="test"), optimization=GraphOptimization(level), verify=False))


def assert_costs_alike(model, plain, level):
    graphs = graph_of(model, level), graph_of(plain, level)
    for name in DEVICES:
        # A small weight's share of zeros depends on its orientation, so fix that share.
        found, wanted = (simulate(graph.with_zero_weights(0.01), name) for graph in graphs)
        for figure in ("latency_ms", "weight_bytes", "dram_bytes", "macs", "precision"):
            assert getattr(found, figure) == getattr(wanted, figure), (name, figure)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("side", [16, 128], ids=["folded", "too large to fold"])
@pytest.mark.parametrize("name", SPELLINGS)
def test_a_weight_that_is_repeated_over_the_batch_costs_what_the_plain_one_does(name, side, level):
    repeated, plain = (model_of(f"{nodes} y = MatMul(x, r)", side) for nodes in SPELLINGS[name])
    assert_costs_alike(repeated, plain, level)


@pytest.mark.parametrize("side", [16, 128])
@pytest.mark.parametrize("name", SPELLINGS)
def test_freezing_a_repeated_weight_keeps_the_results(name, side):
    frozen_soundly(model_of(f"{SPELLINGS[name][0]} y = MatMul(x, r)", side))


@pytest.mark.parametrize("side", [16, 128])
def test_a_weight_that_ones_broadcast_costs_what_the_plain_one_does(side):
    model = model_of("r = Mul(w, each) y = MatMul(x, r)", side, each=(BATCH, 1, 1))
    assert_costs_alike(frozen_soundly(model), model_of("y = MatMul(x, w)", side), "basic")


@pytest.mark.parametrize("external", [False, True])
def test_copies_that_an_exporter_folded_are_stored_once(external, tmp_path):
    one = np.random.default_rng(0).standard_normal((128, 128), np.float32)
    model = model_of("y = MatMul(x, w)", 128, w=np.stack([one] * BATCH))
    onnx.save(model, tmp_path / "m.onnx", save_as_external_data=external, location="w.bin")
    assert_costs_alike(tmp_path / "m.onnx", model_of("y = MatMul(x, w)", 128, w=one), "basic")


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("side", [16, 256])
def test_a_constant_that_is_added_to_each_item_is_stored_once(side, level):
    bias = np.random.default_rng(0).standard_normal((1, ROWS, side), np.float32)
    repeated = model_of("r = Expand(b, whole) y = Add(x, r)", side, b=bias, whole=[BATCH, ROWS, side])
    assert_costs_alike(repeated, model_of("y = Add(x, b)", side, b=bias), level)


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize(
    ("nodes", "more"),
    [
        (
            "y = MatMul(x, w)",
            {"w": np.arange(BATCH * 64 * 64, dtype=np.float32).reshape(BATCH, 64, 64) // 16383},
        ),
        ("r = Mul(w, each) y = MatMul(x, r)", {"each": np.float32([1, 2, 3, 4]).reshape(BATCH, 1, 1)}),
        ("r = Expand(scale, whole) y = MatMul(x, r)", {}),
    ],
    ids=["unequal in the last value", "scaled for each item", "a stand-in"],
)
def test_weights_that_differ_between_items_are_all_stored(nodes, more, level):
    assert simulate(graph_of(model_of(nodes, 64, **more), level), "rk3588").weight_bytes >= BATCH * 64 * 64


@pytest.mark.parametrize("level", LEVELS)
@pytest.mark.parametrize("quantised", [False, True])
def test_a_tied_embedding_is_stored_once(quantised, level):
    table = np.random.default_rng(0).integers(-127, 128, (8192, 96)).astype(np.int8)
    first = "w = DequantizeLinear(q, scale)" if quantised else ""
    weights = {"q": table, "scale": np.float32(0.5)} if quantised else {"w": table.astype(np.float32)}
    nodes = f"{first} e = Gather(w, tokens) t = Transpose(w) y = MatMul(e, t)"
    model = parsed(f"g (int64[1,4] tokens) => (float[1,4,8192] y) {{ {nodes} }}", **weights)
    result = simulate(graph_of(model, level), device("rk3588", flash_mib=1))
    assert table.size <= result.weight_bytes < 1.1 * table.size
    assert result.fits


@pytest.mark.parametrize(
    ("node", "constants"),
    [
        ("Resize(x, , scales)", {"scales": np.float32([1, 1, 2, 2])}),
        ("Pad(x, amounts, value)", {"amounts": [0, 0, 4, 4, 0, 0, 4, 4], "value": np.float32(1)}),
    ],
)
def test_settings_are_no_weights(node, constants):
    model = parsed(f"g (float[1,8,8,8] x) => (float[1,8,16,16] y) {{ y = {node} }}", **constants)
    result = simulate(graph_of(model, "disabled"), device("systolic-32x32-ws", operators=["Relu"]))
    assert (result.weight_bytes, row(result, "y").dram_bytes) == (0, 8 * (8 * 8 + 16 * 16))


def test_the_constant_of_a_fused_sum_is_stored_and_read():
    def fused(operands, **more):
        text = f"g (float[1,16,8,8] x) => (float[1,16,8,8] y) {{ c = Conv(x, w) y = Sum({operands}) }}"
        graph = graph_of(parsed(text, w=(16, 16, 1, 1), **more), "disabled")
        result = simulate(graph, device("systolic-32x32-ws", fusion=["add"]))
        assert row(result, "c").fused == ("y",)
        return np.array([result.weight_bytes, result.dram_bytes])

    assert list(fused("c, x, k", k=(1, 16, 8, 8)) - fused("c, x")) == [16 * 8 * 8] * 2
