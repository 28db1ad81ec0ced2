"""Test the throughput of queued frames and the conversion of outputs, with figures for the toy device."""

import pytest
from graphs import lowered
from toy_device import toy

from npusweep import simulate
from npusweep.compiler.timing.frame_queue import memory_wait

# The convolution takes 4 cycles. It has 64 bytes of weights, and its input and output have 128 bytes each.
CONVOLUTION = "g (float[1,8,4,4] x) => (float[1,8,4,4] y) { y = Conv(x, w) }"
WITH_FALLBACK = "g (float[1,8,4,4] x) => (float[1,8,4,4] y) { c = Conv(x, w)\n y = Tanh(c) }"


def estimate(text=CONVOLUTION, **changes):
    keys = {"dram_bandwidth_gb_s": 1e9, "layer_overhead_cycles": 996} | changes
    return simulate(lowered(text, w=(8, 8, 1, 1)), toy(**keys))


def latency_and_interval_us(text=CONVOLUTION, **changes):
    found = estimate(text, **changes)
    return pytest.approx((found.latency_ms * 1000, 1e6 / found.fps))


def test_without_a_queue_a_frame_starts_when_the_previous_one_has_ended():
    assert latency_and_interval_us(inference_overhead_us=0.5) == (1.5, 1.5)


@pytest.mark.parametrize("copies", [1, 4])
@pytest.mark.parametrize("overhead_us", [0.5, 3])
def test_each_copy_overlaps_with_its_own_thread_on_the_host(copies, overhead_us):
    found = latency_and_interval_us(parallel_frames=copies, inference_overhead_us=overhead_us)
    assert found == (1 + overhead_us, max(1, overhead_us) / copies)


def test_the_copies_share_the_link():
    found = latency_and_interval_us(parallel_frames=4, io_on_chip=False, host={"link_gb_s": 0.128})
    assert found == (1 + 2, 2)


def test_the_copies_share_the_host_for_operators_that_fall_back():
    found = estimate(WITH_FALLBACK, parallel_frames=4)
    [fallback] = [layer for layer in found.layers if layer.fallback_reason]
    assert 1000 / found.fps == pytest.approx(fallback.latency_ms + 0.05 / 4)


def test_two_copies_wait_for_each_others_transfers():
    # The weights take 500 of the frame's 1000 cycles.
    keys = {"dram_bandwidth_gb_s": 0.128, "layer_overhead_cycles": 500}
    assert latency_and_interval_us(parallel_frames=2, **keys) == (1, (1 + 0.5**2) / 2)


@pytest.mark.parametrize("copies", [1, 2, 3, 64])
@pytest.mark.parametrize("memory", [0, 0.1, 0.5, 1])
def test_the_interval_lies_between_perfect_overlap_and_none(copies, memory):
    interval = (1 + memory_wait(1, memory, copies)) / copies
    assert max(1 / copies, memory) - 1e-9 <= interval <= (1 - memory) / copies + memory + 1e-9


def test_the_host_converts_each_element_of_the_outputs():
    assert latency_and_interval_us(output_conversion_ns=10) == (2.28, 2.28)
    assert latency_and_interval_us(output_conversion_ns=10, parallel_frames=1) == (2.28, 1.28)


def test_an_output_that_the_host_computes_needs_no_conversion():
    assert estimate(WITH_FALLBACK, output_conversion_ns=10).latency_ms == estimate(WITH_FALLBACK).latency_ms
