"""Test that a time is divided among kinds of work, and that each kind's part is what its rate changes."""

from math import log

import numpy as np
import pytest
from graphs import device, lowered, row
from hypothesis import given, settings
from random_networks import networks
from toy_device import toy

from npusweep import ConfigError, simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import time_plan
from npusweep.devices.catalogue import load_device
from npusweep.devices.work_kinds import WORK_KINDS

EVERY_OPERATOR = ["convolution", "matmul", "recurrent", "elementwise", "softmax", "resize", "movement"]
DEVICES = ["qcs8550", "rk3588", "stm32n6", "hailo-8l", "ethos-u55-128", "dpu-b4096-kv260"]


def one_layer(body, shape=(1, 8, 8, 8), **weights):
    return lowered(f"g (float[{','.join(map(str, shape))}] x) => (float[?] y) {{ {body} }}", **weights)


def compute_cycles(graph, **keys):
    return row(simulate(graph, toy(operators=EVERY_OPERATOR, **keys)), "y").compute_cycles


@pytest.mark.parametrize("name", DEVICES)
@settings(max_examples=15)
@given(graph=networks())
def test_the_kinds_of_work_add_up_to_the_latency(name, graph):
    costs = CostModel(load_device(name))
    timeline = time_plan(compile_graph(graph, costs), costs)
    assert sum(timeline.latency_work_ms.values()) == pytest.approx(timeline.latency_ms)
    assert min(timeline.latency_work_ms.values(), default=0) >= 0


@pytest.mark.parametrize(
    "chip",
    [
        *(device(name, work_rates=None) for name in ("qcs8550", "hailo-8", "ethos-u55-128")),
        device("hailo-8", work_rates=None, pipeline={"controllers": 2}),
    ],
    ids=["tiled", "one context", "blocks", "several contexts"],
)
def test_a_kinds_share_is_how_much_the_latency_follows_its_rate(chip):
    graph = one_layer(
        "a = Conv<strides=[2,2]>(x, w) b = Conv<group=32>(a, d) c = Conv(b, p) e = Mul(c, c) y = Conv(e, p)",
        (1, 3, 96, 96),
        w=(32, 3, 3, 3),
        d=(32, 1, 3, 3),
        p=(32, 32, 1, 1),
    )
    costs = CostModel(chip)
    before = time_plan(plan := compile_graph(graph, costs), costs)
    assert len(before.latency_work_ms) >= 3
    for kind in WORK_KINDS:
        after = time_plan(plan, CostModel(chip.with_values({"work_rates": {kind: 0.999}})))
        slope = log(before.latency_ms / after.latency_ms) / log(0.999)
        assert slope == pytest.approx(before.latency_work_ms.get(kind, 0) / before.latency_ms, abs=0.01), kind


@pytest.mark.parametrize(
    ("kind", "graph"),
    [
        ("convolution", one_layer("y = Conv(x, w)", w=(8, 8, 3, 3))),
        ("pointwise", one_layer("y = Conv(x, w)", w=(8, 8, 1, 1))),
        ("first-layer", one_layer("y = Conv(x, w)", (1, 3, 8, 8), w=(8, 3, 3, 3))),
        ("depthwise", one_layer("y = Conv<group=8>(x, w)", w=(8, 1, 3, 3))),
        ("grouped", one_layer("y = Conv<group=2>(x, w)", w=(8, 4, 3, 3))),
        ("dilated", one_layer("y = Conv<dilations=[2,2]>(x, w)", w=(8, 8, 3, 3))),
        ("transposed", one_layer("y = ConvTranspose<strides=[2,2]>(x, w)", w=(8, 8, 2, 2))),
        ("matrix-product", one_layer("y = MatMul(x, w)", (8, 8), w=(8, 8))),
        ("matrix-vector", one_layer("y = MatMul(x, w)", (1, 64), w=(64, 8))),
        ("attention", one_layer("y = MatMul(x, x)", (8, 8))),
        ("elementwise", one_layer("y = Mul(x, x)")),
        ("softmax", one_layer("y = Softmax(x)")),
        ("transpose", one_layer("y = Transpose(x)", (8, 8))),
        ("copy", one_layer("y = Transpose<perm=[1,0,2]>(x)", (8, 8, 8))),
        ("pixel-shuffle", one_layer("y = DepthToSpace<blocksize=2>(x)")),
        ("bilinear-resize", one_layer('y = Resize<mode="linear">(x, , s)', s=np.float32([1, 1, 2, 2]))),
        ("nearest-resize", one_layer("y = Resize(x, , s)", s=np.float32([1, 1, 2, 2]))),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_half_the_rate_of_a_layers_kind_doubles_its_cycles(kind, graph):
    assert compute_cycles(graph, work_rates={kind: 0.5}) == 2 * compute_cycles(graph) > 0


def test_a_precision_without_a_rate_of_its_own_gets_the_mean_of_the_others():
    hardware = toy(work_rates={"Softmax": {"INT8": 1, "fp16": 0.25}}).hardware
    rates = [hardware.work_rate("softmax", one) for one in ("int8", "fp16", "int16")]
    assert rates == pytest.approx([1, 0.25, 0.5])


@pytest.mark.parametrize(
    ("rates", "message"),
    [
        ("{sofmax: 1}", "line 2: work_rates.sofmax: .*Did you mean 'softmax'"),
        ("{softmax: 0}", r"line 2: work_rates.softmax: should be greater[^\n]*$"),
        ("{softmax: {fp16: -1}}", r"line 2: work_rates.softmax.fp16: should be greater[^\n]*$"),
        ("{softmax: {fp61: 1}}", "line 2: work_rates.softmax.fp61: "),
    ],
)
def test_a_wrong_rate_names_the_place_and_the_cause(rates, message, tmp_path):
    (tmp_path / "chip.yaml").write_text(f"extends: eyeriss\nwork_rates: {rates}")
    with pytest.raises(ConfigError, match=message):
        load_device(tmp_path / "chip.yaml")


def test_a_feature_map_is_padded_to_whole_blocks():
    graph = one_layer("a = Conv(x, w) y = Mul(a, a)", (1, 3, 10, 10), w=(3, 3, 1, 1))
    assert compute_cycles(graph, tensor_block=[8, 4, 32]) == 16 * 12 * 32 / 4
    assert compute_cycles(one_layer("y = Mul(x, x)", (1, 3, 10, 10)), tensor_block=[8, 4, 32]) == 300 / 4


@pytest.mark.parametrize(("channels", "cycles"), [(16, 0), (12, 24 * 64 / 4)])
def test_joining_whole_blocks_copies_nothing(channels, cycles):
    graph = one_layer("a = Conv(x, w) y = Concat<axis=1>(a, a)", w=(channels, 8, 1, 1))
    assert compute_cycles(graph, tensor_block=[1, 1, 8]) == cycles


def test_a_strided_convolution_first_gathers_its_input():
    graph = one_layer("y = Conv<strides=[2,2], pads=[1,1,1,1]>(x, w)", w=(8, 8, 3, 3))
    gathering = {"elements_per_cycle": {"gathering": 2}}
    assert compute_cycles(graph, **gathering) == compute_cycles(graph) + 8 * 8 * 8 / 2
