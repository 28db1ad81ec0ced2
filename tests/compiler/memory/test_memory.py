"""Test the placement of activations: invariants of every plan, and sizes that are worked out on paper."""

from itertools import combinations, pairwise

import numpy as np
import pytest
from graphs import device, lowered
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import networks
from sampling import examples
from toy_device import toy

from npusweep import simulate
from npusweep.compiler.compile import PASSES, compile_graph
from npusweep.compiler.passes.off_chip_layouts import try_off_chip_layouts
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.precisions import Precisions
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import time_plan

# These devices cover three cases: cascades without off-chip memory for activations, cascades with DRAM, and
# no cascades.
CHIPS = ["ethos-u55-128", "ethos-u65-256", "ethos-u85-512", "stm32n6", "dpu-b4096-kv260"]
SPILLED = ("the SRAM has no room for it", "the plan needs the SRAM for other buffers")
SLACK = 1 + 1e-9
shares = st.sampled_from([0.1, 0.5, 0.9, 1, 1.1, 1.5, 3])


def with_sram(chip, size_bytes):
    return device(chip, sram_kib=max(1, int(size_bytes)) / 1024)


def plan_of(graph, chip):
    return compile_graph(graph, CostModel(chip))


def spills(plan):
    return any(buffer.off_chip_reason in SPILLED for buffer in plan.activations)


@settings(max_examples=examples(150))
@given(networks(), st.sampled_from(CHIPS), shares)
def test_live_buffers_lie_apart_and_within_the_sram_that_is_claimed(graph, name, share):
    chip = with_sram(name, share * simulate(graph, name).min_sram_bytes)
    plan, found = plan_of(graph, chip), simulate(graph, chip)
    on_chip = [buffer for buffer in (*plan.activations, *plan.staging) if buffer.memory == "sram"]
    assert all(0 <= one.offset <= found.peak_sram_bytes - one.bytes for one in on_chip)
    assert not found.fits or plan.arena_bytes <= chip.hardware.sram_bytes
    for one, other in combinations(on_chip, 2):
        if one.first_group <= other.last_group and other.first_group <= one.last_group:
            assert one.offset + one.bytes <= other.offset or other.offset + other.bytes <= one.offset
    for position, group in enumerate(plan.groups):
        first, last = group.cascade or (position, position)
        for tensor in (*group.inputs, *group.outputs):
            buffer = plan.buffer_of[tensor.name]
            assert buffer.first_group <= first <= last <= buffer.last_group
            assert buffer.rolling_rows or buffer.bytes >= tensor.elements


@pytest.mark.slow
@settings(max_examples=80)
@given(networks(), st.sampled_from(CHIPS))
def test_a_model_stays_on_chip_in_its_least_sram_and_not_in_a_twentieth_less(graph, name):
    chip = device(name, dram_mib=0, flash_mib=1024, io_on_chip=True)
    least_bytes = simulate(graph, chip).min_sram_bytes
    enough, too_little = (simulate(graph, with_sram(chip, share * least_bytes)) for share in (1, 0.95))
    assert (enough.fits, enough.min_sram_bytes) == (True, least_bytes)
    assert not spills(plan_of(graph, with_sram(chip, least_bytes)))
    assert too_little.fits is False or least_bytes == 1


@pytest.mark.slow
@settings(max_examples=60)
@given(networks(), st.sampled_from(CHIPS))
def test_more_sram_is_never_slower(graph, name):
    least_bytes = simulate(graph, name).min_sram_bytes
    sizes = (share * least_bytes for share in (0.3, 0.8, 1, 1.2, 2, 8))
    latencies_ms = [simulate(graph, with_sram(name, size)).latency_ms for size in sizes]
    assert all(more <= less * SLACK for less, more in pairwise(latencies_ms))


def image_graph(body, channels=8, side=32, **weights):
    return lowered(f"g (float[1,{channels},{side},{side}] x) => (float[?] y) {{ {body} }}", **weights)


BOTTLENECK = image_graph(
    "a = Conv(x, wide) b = Conv<group=64, pads=[1,1,1,1]>(a, each) y = Conv(b, narrow)",
    wide=(64, 8, 1, 1),
    each=(64, 1, 3, 3),
    narrow=(8, 64, 1, 1),
)
END_BYTES, WIDE_ROW_BYTES = 8 * 32 * 32, 64 * 32


def test_a_cascade_holds_only_rows_between_its_layers():
    chip = toy(layouts=["NHWC"], host={"layouts": ["NHWC"]}, cascades=True, dram_mib=0, flash_mib=1)
    # The first rolling buffer has one row being written and three being read, which rounds up to six rows.
    # The second has one row being written and one being read.
    least_bytes = 2 * END_BYTES + (6 + 2) * WIDE_ROW_BYTES
    tight, ample = (simulate(BOTTLENECK, with_sram(chip, size)) for size in (least_bytes, 1 << 20))
    assert (tight.fits, tight.min_sram_bytes, tight.peak_sram_bytes) == (True, least_bytes, least_bytes)
    [cascade] = tight.plan.cascades
    assert (cascade.first_layer, cascade.last_layer, cascade.stripe_rows) == ("a", "y", 1)
    assert sum(buffer.bytes for buffer in tight.plan.peak_buffers) == least_bytes
    # The SRAM has no room for the weights, so they are fetched again for each of the 32 stripes.
    assert tight.dram_bytes == 32 * ample.dram_bytes
    assert tight.latency_ms > ample.latency_ms
    assert ample.plan.cascades == ()
    assert simulate(BOTTLENECK, device(chip, cascades=False)).min_sram_bytes == 2 * 32 * WIDE_ROW_BYTES


@pytest.mark.parametrize(
    ("body", "in_place", "buffers"),
    [
        ("a = Conv(x, w) y = Add(a, x)", False, 3),
        ("a = Conv(x, w) y = Add(a, x)", True, 2),
        ("a = Conv(x, w) b = Add(a, x) c = Mul(b, x) y = Add(c, a)", True, 3),
    ],
)
def test_an_elementwise_operator_overwrites_only_an_input_that_dies(body, in_place, buffers):
    found = simulate(image_graph(body, w=(8, 8, 1, 1)), toy(in_place=in_place))
    assert found.min_sram_bytes == buffers * END_BYTES


def test_branches_run_one_after_the_other_if_that_lowers_the_peak():
    graph = image_graph(
        "a = Conv(x, wide) b = Conv(x, wide) c = Conv(a, narrow) d = Conv(b, narrow) y = Add(c, d)",
        wide=(64, 8, 1, 1),
        narrow=(8, 64, 1, 1),
    )
    as_written, reordered = (simulate(graph, toy(reorders=flag)).min_sram_bytes for flag in (False, True))
    assert (as_written, reordered) == (17 * END_BYTES, 10 * END_BYTES)


def test_a_blocked_tensor_is_padded_to_whole_blocks():
    graph = image_graph("a = Conv(x, w) y = Conv(a, v)", w=(17, 8, 1, 1), v=(8, 17, 1, 1))
    plan = plan_of(graph, toy(layouts=["NHCWB16"], sram_kib=1024))
    assert plan.buffer_of["a"].bytes == 32 * 32 * 32


def test_streamed_weights_take_only_slices_of_the_sram():
    graph = image_graph("y = Conv(x, w)", channels=512, side=8, w=np.ones((512, 512, 3, 3), np.float32))
    found = simulate(graph, device("ethos-u55-128", sram_kib=256))
    assert found.fits
    assert found.weight_bytes > 8 * found.peak_sram_bytes


def test_spilled_tensors_take_the_layout_that_suits_the_dram():
    graph = image_graph(
        "a = Conv(x, w) b = Conv<group=8, pads=[1,1,1,1]>(a, each) c = Add(a, b) y = Conv(c, w)",
        side=96,
        w=(8, 8, 1, 1),
        each=(8, 1, 3, 3),
    )
    chip = device("ethos-u65-256", sram_kib=16)
    costs = CostModel(chip)
    for_ample_sram = Plan(chip.name, graph, Precisions(graph, chip))
    for one in PASSES[: PASSES.index(try_off_chip_layouts)]:
        for_ample_sram = one(for_ample_sram, costs)
    found = simulate(graph, chip)
    assert found.layout_optimal
    assert found.latency_ms < 0.9 * time_plan(for_ample_sram, costs).latency_ms
