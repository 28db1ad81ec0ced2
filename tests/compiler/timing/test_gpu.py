"""Closed forms of the timing model `gpu`, on four cores that each do 1,024 MACs a cycle."""

import pytest
from graphs import device, lowered, row, rows

from npusweep import freeze, load, lower, simulate
from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.timing.model import timing_model
from npusweep.compiler.timing.work_times import work_times
from npusweep.devices.catalogue import load_device

GPU = device(
    "orin-nano", cores=4, efficiency=1, tiles=[[128, 128]], work_rates=None, layer_overhead_cycles=5000
)
GPU = device(GPU, sram_bytes_per_cycle=64, dram_bandwidth_gb_s=1e6, activation_overlap=1)
TILE_CYCLES = 128 * 128 * 64 / 1024


def cycles(rows, columns, depth=64, chip=GPU, precision="fp16"):
    work = Work("matmul", precision, products=(Loops(1, rows, 1, depth, columns, flat=True),), weights=1)
    return work_times([(timing_model(chip).layer_cost(work, (), ()).parts, 1)])


@pytest.mark.parametrize(
    ("rows", "columns", "waves"), [(100, 100, 1), (256, 256, 1), (257, 256, 2), (512, 512, 4)]
)
def test_tiles_run_in_whole_waves(rows, columns, waves):
    found = cycles(rows, columns)
    assert (found["matrix-product"], found["layer-overhead"]) == (waves * TILE_CYCLES, 5000)


def test_int8_doubles_the_rate_but_pads_the_depth_further():
    assert cycles(256, 256, precision="int8")["matrix-product"] == TILE_CYCLES / 2
    assert cycles(256, 256, 16, precision="int8")["matrix-product"] == cycles(256, 256, 16)["matrix-product"]


def test_a_small_tile_fills_more_cores_but_waits_for_the_cache():
    chip = device(GPU, tiles=[[128, 128], [32, 32]])
    assert cycles(64, 64, chip=chip)["sram"] == 64 * (32 + 32) * 2 / 64
    assert cycles(256, 256, chip=chip) == cycles(256, 256)


@pytest.mark.parametrize(
    ("function", "groups", "kernels"),
    [("Sigmoid", 1, 1), ("Softplus", 1, 2), ("Relu", 8, 1), ("Sigmoid", 8, 2)],
)
def test_some_functions_take_a_second_kernel(function, groups, kernels):
    text = f"g (float[1,8,4,4] x) => (float[?] y) {{ a = Conv<group={groups}>(x, w) y = {function}(a) }}"
    assert row(simulate(lowered(text, w=(8, 8 // groups, 1, 1)), GPU), "a").cycles // 5000 == kernels


def test_attention_is_one_kernel():
    graph = lowered(
        """g (float[1,16,2,8] x) => (float[?] y, float[?] z) {
            q = Transpose<perm=[0,2,1,3]>(x) k = Transpose<perm=[0,2,3,1]>(x) s = MatMul(q, k)
            p = Softmax<axis=-1>(s) y = MatMul(p, q) z = Softmax<axis=-1>(x) }"""
    )

    def launched(chip):
        return {layer.layer for layer in rows(simulate(graph, chip)) if layer.cycles >= 5000}

    assert launched(GPU) == {"y", "z"}
    assert launched(device(GPU, fusion=[])) >= {"s", "p", "y", "z"}


@pytest.mark.parametrize(
    ("node", "compiles"), [("CumSum(x, axis)", True), ("acme.Magic(x)", False), ("Bernoulli(x)", False)]
)
def test_tensorrt_leaves_nothing_to_the_host(node, compiles):
    graph = lowered(f"g (float[4,4] x) => (float[4,4] y) {{ y = {node} }}", axis=1)
    found = simulate(graph, "agx-orin")
    assert found.compiles == compiles
    assert (found.fallback_ops == 0) if compiles else ("the GPU has no" in found.compile_error)


def test_the_jetsons_have_their_published_peaks_and_run_in_that_order():
    dense_int8_tops = {
        "orin-nano": 20,
        "orin-nx": 30,
        "orin-nano-super": 33,
        "orin-nx-super": 38,
        "agx-orin": 85,
    }
    for name, tops in dense_int8_tops.items():
        hardware = load_device(name).hardware
        assert 2 * hardware.peak_macs_per_cycle * hardware.clock_mhz / 1e6 == pytest.approx(tops, abs=0.5)
    graph = lower(freeze(load("builtin:resnet50"), verify=False))
    times_ms = [simulate(graph, name).latency_ms for name in dense_int8_tops]
    assert times_ms == sorted(times_ms, reverse=True)
