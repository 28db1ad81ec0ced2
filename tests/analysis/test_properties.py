"""Test the properties that must hold for any network on any device."""

import pytest
from graphs import device
from hypothesis import given, settings
from hypothesis import strategies as st
from random_networks import networks
from sampling import examples

from npusweep.analysis.simulate import simulate
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.ir.precision import WIDTHS

SLACK = 1 + 1e-9
devices = st.sampled_from(catalogue_names()).map(load_device)


@settings(max_examples=200)
@given(networks(), devices)
def test_layers_respect_the_bounds_and_sum_to_the_total(graph, chip):
    result = simulate(graph, chip)
    assert result == simulate(graph, chip)
    assert result.macs == graph.macs
    assert sum(layer.latency_ms for layer in result.layers) == pytest.approx(result.latency_ms)
    assert result.latency_ms <= result.greedy_latency_ms * SLACK
    fastest_gb_s = max(chip.hardware.dram_bandwidth_gb_s, chip.hardware.weight_bandwidth_gb_s or 0)
    for layer in result.layers:
        if layer.unit == "npu":
            assert (
                chip.hardware.milliseconds(layer.macs / chip.hardware.peak_macs_per_cycle)
                <= layer.latency_ms * SLACK
            )
            assert (layer.dram_bytes - 1) / fastest_gb_s / 1e6 <= layer.latency_ms * SLACK


@settings(max_examples=100)
@given(networks())
def test_weights_cross_the_bus_at_least_once(graph):
    chip = load_device("systolic-32x32-os")
    weights = sum(tensor.elements for tensor in graph.tensors.values() if tensor.constant)
    assert simulate(graph, chip).dram_bytes >= weights * WIDTHS[chip.hardware.precision].weight_bits / 8


@pytest.mark.slow
@settings(max_examples=examples(400))
@given(
    networks(),
    devices,
    st.sampled_from(
        [
            "dram_bandwidth_gb_s",
            "weight_bandwidth_gb_s",
            "sram_bytes_per_cycle",
            "weight_cache_kib",
            "weight_buffer_kib",
        ]
        + ["sram_kib"] * 3
    ),
    st.sampled_from([0.02, 0.1, 0.5, 1]),
    st.sampled_from([1.1, 2, 8]),
)
def test_more_bandwidth_or_memory_is_never_slower(graph, chip, key, share, factor):
    less = (chip.value_of(key) or 64) * share
    slower, faster = (
        simulate(graph, device(chip, **{key: value})).latency_ms for value in (less, less * factor)
    )
    assert faster <= slower * SLACK
