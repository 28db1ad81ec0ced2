"""Compare a dataflow chip's contexts and timing with closed forms, brute force and published figures."""

import csv
import random
from dataclasses import replace
from itertools import combinations
from statistics import median

import numpy as np
import pytest
from graphs import device, lowered, row, rows
from hypothesis import given, settings
from hypothesis import strategies as st
from known_misses import KnownMiss, assert_at_most
from random_networks import networks
from toy_device import toy

from npusweep import freeze, load, lower
from npusweep.analysis.simulate import simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.streaming.context_search import contexts_between
from npusweep.compiler.timing.streaming.stage_graph import stage_graph
from npusweep.compiler.timing.timeline import time_plan
from npusweep.devices.catalogue import load_device
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds

HAILOS = ("hailo-8", "hailo-8l", "hailo-10h")
NS = 1e-6
# The layer is a 1 × 1 convolution of 16 channels on 8 × 8 pixels. One toy core takes 16 blocks of pixels × 2
# × 2 blocks of channels, at one cycle each.
SHAPE, TENSOR_BYTES, WEIGHT_BYTES, CORE_CYCLES = (1, 16, 8, 8), 1024, 256, 64
# A layer holds its weights and two rows of its input, which are double-buffered.
LAYER_BYTES = WEIGHT_BYTES + 2 * 2 * 128
IMAGE = "g (float[1,16,8,8] x) => (float[?,?,?,?] y)"


def chip(pipeline=(), **changes):
    return toy(**({"cores": 4, "pipeline": {"fill_share": 0} | dict(pipeline)} | changes))


def chain(length):
    names = ["x", *(f"n{at}" for at in range(1, length)), "y"]
    steps = " ".join(f"{names[at + 1]} = Conv({names[at]}, w{at})" for at in range(length))
    return lowered(f"{IMAGE} {{ {steps} }}", **{f"w{at}": (16, 16, 1, 1) for at in range(length)})


def planned(graph, target):
    return compile_graph(graph, CostModel(target))


def frame_ns(timed):
    return 1e9 / timed.fps


def test_the_layers_of_one_context_share_out_the_cores_and_load_nothing():
    found = simulate(chain(4), chip({"context_switch_us": 100}))
    assert (found.contexts, found.dram_bytes, rows(found, "context")) == (1, 0, [])
    assert frame_ns(found) == pytest.approx(4 * CORE_CYCLES / 4)
    assert found.peak_sram_bytes == found.min_sram_bytes == 4 * LAYER_BYTES


def test_a_frame_waits_for_a_row_at_each_stage_but_throughput_and_utilisation_do_not():
    found = simulate(chain(4), chip({"fill_share": 1}))
    assert found.latency_ms == pytest.approx(CORE_CYCLES * (1 + 4 / 8) * NS)
    assert (frame_ns(found), found.utilization) == pytest.approx((CORE_CYCLES, 1))


def test_branches_fill_side_by_side_and_the_shorter_one_queues():
    text = f"{IMAGE} {{ a = Conv(x, w) b = Conv(a, w) c = Conv(x, w) y = Mul(b, c) }}"
    [context] = planned(lowered(text, w=(16, 16, 1, 1)), chip()).contexts
    assert sum(stage.lag_frames for stage in context.stages) == 2 / 8
    assert context.stages[-1].buffer_bytes == (0, 2 * TENSOR_BYTES // 8)


def test_a_gate_from_global_pooling_holds_the_whole_frame_back():
    text = f"{IMAGE} {{ a = GlobalAveragePool(x) b = Conv(a, w) y = Mul(x, b) }}"
    [context] = planned(lowered(text, w=(16, 16, 1, 1)), chip()).contexts
    assert [stage.lag_frames for stage in context.stages] == [1, 0, 0]
    assert context.stages[-1].buffer_bytes == (2 * TENSOR_BYTES, 0)


def test_the_slowest_stage_sets_the_throughput_however_many_cores_there_are():
    graph = lowered(f"{IMAGE} {{ a = Conv(x, w) y = Conv(a, v) }}", w=(8, 16, 1, 1), v=(64, 8, 1, 1))
    for cores in (4, 400):
        found = simulate(graph, chip({"stage_bytes_per_cycle": 2}, cores=cores))
        assert frame_ns(found) == pytest.approx(64 * 64 / 2)
        assert (row(found, "a").bound, row(found, "y").bound) == ("compute", "activations")


def test_a_softmax_has_its_own_rate_and_controllers():
    graph = lowered("g (float[100,10] x) => (float[?,?] y) { y = Softmax(x) }")
    pipeline = {"normalization_elements_per_cycle": 0.5, "normalization_controllers": 6}
    target = chip(pipeline, operators=["softmax"])
    assert frame_ns(simulate(graph, target)) == pytest.approx(2000)
    assert planned(graph, target).contexts[0].controllers == 6


def test_the_link_carries_inputs_and_outputs_at_once_while_the_chip_works():
    found = simulate(chain(4), chip(host={"link_gb_s": 1}))
    assert frame_ns(found) == pytest.approx(TENSOR_BYTES)
    assert found.latency_ms == pytest.approx((2 * TENSOR_BYTES + CORE_CYCLES) * NS)


@pytest.mark.parametrize("frames", [1, 8])
def test_contexts_are_loaded_once_for_each_batch_of_frames(frames):
    target = chip({"controllers": 2, "context_switch_us": 1, "controller_setup_us": 0.1})
    timed = time_plan(planned(chain(4), target), CostModel(target), frames=frames)
    load_ns, cross_ns, run_ns = 1000 + 2 * 100 + 2 * WEIGHT_BYTES / 2, TENSOR_BYTES / 2, 2 * CORE_CYCLES / 4
    first_ns = 2 * (load_ns + cross_ns + run_ns)
    assert (timed.contexts, timed.latency_ms) == (2, pytest.approx(first_ns * NS))
    assert frame_ns(timed) == pytest.approx((first_ns + (frames - 1) * 2 * cross_ns) / frames)
    assert [(layer.layer, layer.dram_bytes) for layer in rows(timed, "context")] == [
        ("load context 1", 2 * WEIGHT_BYTES),
        ("write from context 1", TENSOR_BYTES),
        ("load context 2", 2 * WEIGHT_BYTES),
        ("read into context 2", TENSOR_BYTES),
    ]


def test_a_batch_has_at_least_one_frame():
    with pytest.raises(ValueError, match="at least 1"):
        time_plan(planned(chain(1), chip()), CostModel(chip()), frames=0)


@pytest.mark.parametrize(
    ("target", "reason", "least_bytes"),
    [
        (chip({"controllers": 3}), "4.0 of 3 controllers", None),
        (chip({"controllers": 6, "kib_per_controller": 0.75}), "8.0 of 6 controllers", None),
        (chip(sram_kib=2), "3 KiB of a 2 KiB SRAM", 4 * LAYER_BYTES),
    ],
)
def test_a_cut_says_what_ran_out(target, reason, least_bytes):
    found = simulate(chain(4), target)
    assert (found.contexts, found.min_sram_bytes) == (2, least_bytes)
    assert any("No minimum SRAM is given" in note for note in found.notes) == (least_bytes is None)
    assert f"ends here, because it and the next context together need {reason}" in str(
        planned(chain(4), target)
    )


def test_the_least_sram_is_where_one_context_becomes_several():
    least_kib = simulate(chain(4), chip()).min_sram_bytes / 1024
    assert [simulate(chain(4), chip(sram_kib=kib)).contexts for kib in (least_kib, least_kib - 0.01)] == [
        1,
        2,
    ]


def test_a_cut_goes_where_least_crosses():
    text = f"{IMAGE} {{ a = Conv(x, w) b = Conv(a, v) c = Conv(b, u) y = Conv(c, u) }}"
    graph = lowered(text, w=(1, 16, 1, 1), v=(16, 1, 1, 1), u=(16, 16, 1, 1))
    first, second = planned(graph, chip({"controllers": 3})).contexts
    assert (len(first.stages), first.written_bytes, second.read_bytes) == (1, 64, 64)


def test_a_layer_that_is_too_large_runs_in_parts():
    graph = lowered("g (float[1,100] x) => (float[?,?] y) { y = MatMul(x, w) }", w=(100, 100))
    found = simulate(graph, chip({"context_switch_us": 1}, sram_kib=4))
    assert (found.contexts, found.peak_sram_bytes) == (3, 10_000 // 3)
    assert row(found, "load contexts 1-3").cycles == 3 * 1000 + 10_000 / 2
    assert any("run in parts: 'y'" in note for note in found.notes)


def test_the_host_in_the_middle_cuts_the_network_and_stalls_the_chip():
    graph = lowered(f"{IMAGE} {{ a = Conv(x, w) b = Sin(a) y = Conv(b, w) }}", w=(16, 16, 1, 1))
    found = simulate(graph, chip())
    assert (found.contexts, found.fps) == (2, pytest.approx(1000 / found.latency_ms))
    assert "ends here, because 'y' waits for 'b', which is on the host" in str(planned(graph, chip()))


def test_the_host_at_an_end_is_one_more_stage():
    graph = lowered(f"{IMAGE} {{ a = Conv(x, w) y = Sin(a) }}", w=(16, 16, 1, 1))
    found = simulate(graph, chip(host={"handover_us": 0}))
    assert (found.contexts, found.fps) == (1, pytest.approx(1000 / row(found, "y").latency_ms))


@pytest.mark.parametrize(("op", "takes_time"), [("Sin", True), ("Identity", False)])
def test_a_model_with_nothing_for_the_chip_has_no_context(op, takes_time):
    found = simulate(lowered(f"{IMAGE} {{ y = {op}(x) }}"), chip())
    assert (found.contexts, found.fps) == (0, 1000 / found.latency_ms if takes_time else None)


def test_each_iteration_of_a_loop_that_is_cut_loads_its_contexts_again():
    graph = lowered(
        f"""{IMAGE} {{
            y = Loop<body = body (int64 i, bool go, float[1,16,8,8] a) => (bool on, float[1,16,8,8] c) {{
                on = Identity(go)
                b = Conv(a, w)
                c = Conv(b, v)
            }}>(passes, , x)
        }}""",
        w=(16, 16, 1, 1),
        v=(16, 16, 1, 1),
        passes=np.array(5),
    )
    whole, cut = (simulate(graph, chip({"controllers": count})) for count in (2, 1))
    assert sum(layer.cycles for layer in whole.layers if layer.unit == "npu") == 5 * 2 * CORE_CYCLES / 4
    assert [layer.dram_bytes for layer in rows(cut, "context")] == [5 * WEIGHT_BYTES, 5 * TENSOR_BYTES] * 2


def test_advice_offers_room_in_a_context_and_saves_what_it_says():
    target = chip({"controllers": 2})
    found = simulate(chain(4), target, advise=True)
    assert found.advice[0].entry == {"sram_kib": 128, "pipeline": {"controllers": 4}}
    roomier = simulate(chain(4), device(target, sram_kib=128, pipeline={"controllers": 4}))
    assert found.advice[0].saving_ms == pytest.approx(found.latency_ms - roomier.latency_ms)


def test_keys_that_a_pipeline_ignores_change_nothing_and_are_named():
    ignored = {"cascades": True, "elements_per_cycle": {"table": 0.01}}
    plain, found = (simulate(chain(4), chip(**keys)) for keys in ({}, ignored))
    assert (found.layers, found.peak_sram_bytes) == (plain.layers, plain.peak_sram_bytes)
    named = " ".join(note for note in found.notes if "no effect" in note)
    assert "cascades" in named
    assert "elements_per_cycle.table" in named


def branching_graph(rng):
    made = [Tensor("x", SHAPE)]
    nodes = [ComputeNode("x", kinds.Input(SHAPE))]
    for index in range(rng.randint(3, 7)):
        source, channels = rng.choice(made[-3:]), rng.choice([4, 16, 40])
        if rng.random() < 0.3:
            kind, channels = kinds.Elementwise("Mul"), source.shape[1]
            inputs = [source.name, rng.choice([one.name for one in made if one.shape == source.shape])]
        else:
            kernel = rng.choice([(1, 1), (3, 3)])
            weights = Tensor(f"w{index}", (channels, source.shape[1], *kernel), constant=True)
            nodes.append(ComputeNode(weights.name, kinds.Constant(), outputs=[weights]))
            kind, inputs = kinds.Convolution(kernel), [source.name, weights.name]
        made.append(Tensor(f"n{index}", (1, channels, 8, 8)))
        nodes.append(ComputeNode(made[-1].name, kind, inputs, [made[-1]]))
    return ComputeGraph([*nodes, ComputeNode("y", kinds.Output(made[-1].shape), [made[-1].name])])


@pytest.mark.slow
def test_no_other_cuts_pass_a_frame_sooner():
    cut_count = 0
    for seed in range(120):
        rng = random.Random(seed)
        pipeline = {
            "controllers": rng.choice([2, 3, 5]),
            "fill_share": rng.random(),
            "stage_bytes_per_cycle": rng.choice([1, 100]),
            "context_switch_us": rng.choice([0, 1]),
        }
        target = chip(pipeline, sram_kib=rng.choice([4, 16, 64]), dram_bandwidth_gb_s=rng.choice([2, 50]))
        plan, costs = planned(branching_graph(rng), target), CostModel(target)
        if plan.context_count == 1:
            continue
        graph, latencies_ms = stage_graph(plan, target.hardware), []
        count = len(graph.stages)
        for cuts in (cuts for size in range(count) for cuts in combinations(range(1, count), size)):
            contexts = tuple(contexts_between([0, *cuts, count], graph, plan, target.hardware))
            if all(
                len(one.stages) == 1
                or (
                    one.memory_bytes <= target.hardware.sram_bytes
                    and one.controllers <= pipeline["controllers"]
                )
                for one in contexts
            ):
                latencies_ms.append(time_plan(replace(plan, contexts=contexts), costs).latency_ms)
        assert time_plan(plan, costs).latency_ms == pytest.approx(min(latencies_ms), rel=1e-12), seed
        cut_count += 1
    assert cut_count > 80


@pytest.mark.slow
@settings(max_examples=100)
@given(networks(), st.sampled_from(HAILOS), st.sampled_from([0.01, 0.1, 1]))
def test_every_context_fits_and_a_batch_helps_only_where_there_are_several(graph, name, share):
    target = device(name, sram_kib=load_device(name).hardware.sram_kib * share, host={"link_gb_s": None})
    target = device(target, inference_overhead_us=0)
    plan, costs = planned(graph, target), CostModel(target)
    staged = [stage.position for context in plan.contexts for stage in context.stages]
    assert staged == [at for at, group in enumerate(plan.groups) if group.unit == "npu"]
    assert max(plan.live_bytes("sram")) <= plan.arena_bytes <= target.hardware.sram_bytes
    one, eight = (time_plan(plan, costs, frames=frames) for frames in (1, 8))
    assert one.layers == eight.layers
    if one.contexts == 1:
        assert 1000 / one.latency_ms <= one.fps * (1 + 1e-9) == eight.fps * (1 + 1e-9)
    else:
        assert pytest.approx(1000 / one.latency_ms) == one.fps < eight.fps < 8 * one.fps


@pytest.mark.parametrize(("name", "tops"), [("hailo-8", 26), ("hailo-8l", 13), ("hailo-10h", 20)])
def test_peak_rates_are_the_quoted_ones(name, tops):
    target = load_device(name)
    assert 2 * target.hardware.peak_macs_per_cycle * target.hardware.clock_mhz / 1e6 == pytest.approx(
        tops, rel=0.03
    )


def test_resnet_50_has_about_the_latency_of_the_zoos_example_with_several_frames_under_way(shared):
    graph = lower(freeze(load(shared / "topologies/resnet50_slim_224.onnx"), verify=False))
    found = simulate(graph, "hailo-8")
    # hailo_model_zoo v2.18, docs/BENCHMARKS.rst, gives 2.936 ms on the chip at 1328.8 fps. The device was not
    # fitted to that latency.
    on_chip_ms = sum(layer.latency_ms for layer in found.layers if layer.unit == "npu")
    assert found.contexts == 1
    assert found.fps * on_chip_ms / 1000 == pytest.approx(1328.8 * 2.936 / 1000, rel=0.3)
    assert_at_most(abs(on_chip_ms / 2.936 - 1), 0.2, KnownMiss(0.21, "Its 1 × 1 convolutions are too slow."))


@pytest.mark.slow
def test_the_hailos_agree_with_the_zoos_tables(shared):
    with (shared / "reference/silicon_modern.csv").open(encoding="utf-8") as file:
        measured = [cells for cells in csv.DictReader(file) if cells["device"] in HAILOS]
    fps = {(cells["network"], cells["device"], cells["batch"]): float(cells["value"]) for cells in measured}
    errors, agreed = ({name: [] for name in HAILOS} for _ in range(2))
    for network in dict.fromkeys(cells["network"] for cells in measured):
        [path] = shared.glob(f"*/{network}.onnx")
        graph = lower(freeze(load(path), verify=False))
        for name in (name for name in HAILOS if (network, name, "1") in fps):
            found, alone, batched = simulate(graph, name), fps[network, name, "1"], fps[network, name, "8"]
            errors[name].append(abs(found.fps / alone - 1))
            agreed[name].append((found.contexts > 1) == (batched > 1.1 * alone))
    for name in HAILOS:
        assert sum(agreed[name]) >= 0.9 * len(agreed[name]) > 36, name
    worst = max(map(median, errors.values()))
    assert_at_most(worst, 0.15, KnownMiss(0.17, "The rates serve other kinds of network too."))
