"""What must hold for any network on any device."""

import pytest
from graphs import device
from hypothesis import given, settings
from hypothesis import strategies as st

from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.precision import WIDTHS
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.operators import kinds
from npusweep.simulation.simulate import simulate

SLACK = 1 + 1e-9
devices = st.sampled_from(catalogue_names()).map(load_device)
channel_counts = st.sampled_from([1, 3, 8, 17, 64, 200, 512])


@st.composite
def networks(draw):
    """Convolutions, pooling, activations and skip connections, over a wide range of sizes."""
    shape = (
        draw(st.integers(1, 2)),
        draw(channel_counts),
        draw(st.integers(1, 120)),
        draw(st.integers(1, 120)),
    )
    made = [Tensor("x", shape)]
    nodes = [ComputeNode("x", kinds.Input(shape))]
    for index in range(draw(st.integers(1, 7))):
        name, source = f"n{index}", made[-1]
        shape, inputs = source.shape, [source.name]
        match draw(st.sampled_from(["conv", "conv", "depthwise", "pool", "relu", "add", "softmax"])):
            case "conv" | "depthwise" as choice:
                kernel, stride = draw(st.sampled_from([1, 3, 7])), draw(st.integers(1, 2))
                groups, channels = (1, draw(channel_counts)) if choice == "conv" else (shape[1], shape[1])
                weights = Tensor(f"w{index}", (channels, shape[1] // groups, kernel, kernel), constant=True)
                nodes.append(ComputeNode(weights.name, kinds.Constant(), outputs=[weights]))
                kind = kinds.Convolution((kernel, kernel), (stride, stride), groups=groups)
                shape = (shape[0], channels, *(-(-size // stride) for size in shape[2:]))
                inputs.append(weights.name)
            case "pool":
                kind = kinds.Pooling((3, 3))
            case "relu":
                kind = kinds.Activation("Relu")
            case "softmax":
                kind = kinds.Softmax((draw(st.integers(1, 3)),))
            case _:
                kind = kinds.Elementwise("Add")
                inputs.append(draw(st.sampled_from([one.name for one in made if one.shape == shape])))
        made.append(Tensor(name, shape))
        nodes.append(ComputeNode(name, kind, inputs, [made[-1]]))
    return ComputeGraph([*nodes, ComputeNode("y", kinds.Output(made[-1].shape), [made[-1].name])])


@settings(max_examples=200)
@given(networks(), devices)
def test_layers_respect_the_bounds_and_sum_to_the_total(graph, chip):
    result = simulate(graph, chip)
    assert result == simulate(graph, chip)
    assert result.macs == graph.macs
    assert sum(layer.latency_ms for layer in result.layers) == pytest.approx(result.latency_ms)
    assert result.latency_ms <= result.greedy_latency_ms * SLACK
    fastest_gb_s = max(chip.dram_bandwidth_gb_s, chip.weight_bandwidth_gb_s or 0)
    for layer in result.layers:
        if layer.unit == "npu":
            assert chip.milliseconds(layer.macs / chip.peak_macs_per_cycle) <= layer.latency_ms * SLACK
            assert (layer.dram_bytes - 1) / fastest_gb_s / 1e6 <= layer.latency_ms * SLACK


@settings(max_examples=100)
@given(networks())
def test_weights_cross_the_bus_at_least_once(graph):
    chip = load_device("systolic-32x32-os")
    weights = sum(tensor.elements for tensor in graph.tensors.values() if tensor.constant)
    assert simulate(graph, chip).dram_bytes >= weights * WIDTHS[chip.precision].weight_bits / 8


@settings(max_examples=400)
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
    less = (getattr(chip, key) or 64) * share
    slower, faster = (
        simulate(graph, device(chip, **{key: value})).latency_ms for value in (less, less * factor)
    )
    assert faster <= slower * SLACK
