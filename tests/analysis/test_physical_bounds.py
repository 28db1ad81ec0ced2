"""Check from the reported figures that no layer or pair exceeds a device's peak rate or bandwidths."""

from dataclasses import replace
from functools import cache
from math import prod
from random import Random

import pytest
from graphs import device, lowered, row
from sampling import quick_sample, with_devices

from npusweep import ComputeGraph, ComputeNode, Tensor, freeze, load, lower, simulate
from npusweep.analysis.simulate import estimate
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.frontend.loading.model_sources import SEEDED
from npusweep.ir.operators import kinds
from npusweep.ir.precision import WIDTHS

SLACK = 1 + 1e-9
SIZES = (1, 2, 3, 8, 17, 64, 100, 256, 700)
PRODUCT = "g (float[4,64,32] a, float[4,32,64] b) => (float[4,64,64] y) { y = MatMul(a, b) }"


def random_graph(seed):
    """Return a chain of convolutions, matrix products, pooling and elementwise layers.

    Some of the layers fall back to the host.
    """
    random = Random(seed)
    shape = (random.choice((1, 1, 2, 5)), random.choice(SIZES), *random.choices(SIZES[:7], k=2))
    nodes = [ComputeNode("n0", kinds.Input(shape))]

    def operand(shape, constant):
        tensor = Tensor(f"t{len(nodes)}", shape, constant=constant, zero_share=random.choice((None, 0.9)))
        nodes.append(
            ComputeNode(tensor.name, kinds.Constant() if constant else kinds.Input(shape), (), [tensor])
        )
        return tensor.name

    for index in range(1, random.randint(2, 6)):
        inputs, size = [f"n{index - 1}"], random.choice(SIZES)
        match choice := random.choice(
            [
                "conv",
                "grouped",
                "upward",
                "dense",
                "product",
                "add",
                "pool",
                "softmax",
                "Relu",
                "Sigmoid",
                "Sin",
            ]
        ):
            case "conv" | "grouped" | "upward":
                side, step = random.choice((1, 1, 3, 5)), random.randint(1, 2)
                groups, size = (shape[1], shape[1] * step) if choice == "grouped" else (1, size)
                upward = choice == "upward"
                kind = kinds.Convolution((side, side), (step, step), groups=groups, transposed=upward)
                inputs.append(operand((size, shape[1] // groups, side, side), constant=True))
                shape = (shape[0], size, *(one * step if upward else -(-one // step) for one in shape[2:]))
            case "dense" | "product":
                outer = shape[:2] if choice == "product" else ()
                inputs.append(operand((*outer, shape[3], size), constant=choice == "dense"))
                shape = (*shape[:3], size)
                kind = kinds.MatMul(shape)
            case "add":
                kind = kinds.Elementwise(random.choice(("Add", "Mul")))
                inputs.append(operand(random.choice((shape, (1, shape[1], 1, 1))), random.random() < 0.5))
            case "pool":
                kind = kinds.Pooling((3, 3))
            case "softmax":
                kind = kinds.Softmax((3,))
            case _:
                kind = kinds.Activation(choice)
        nodes.append(ComputeNode(f"n{index}", kind, inputs, [Tensor(f"n{index}", shape)]))
    return ComputeGraph([*nodes, ComputeNode("y", kinds.Output(shape), [nodes[-1].name])])


@cache
def built_in(name):
    return lower(freeze(load(f"builtin:{name}"), verify=False))


def peak_macs_per_ms(chip, precisions):
    if chip.hardware.timing in ("cpu", "gpu"):
        # Winograd's transform with tiles of 6 × 6 outputs does 64 multiplications in place of 324.
        saving = 324 / 64 if chip.value_of("winograd") else 1
        rate = max(chip.hardware.rates[one] for one in precisions)
        return (
            chip.hardware.macs_per_cycle * rate * saving * chip.hardware.cores * chip.hardware.clock_mhz * 1e3
        )
    array, engine = chip.hardware.array, chip.hardware.depthwise
    if array.dataflow == "channel-parallel":
        cells = prod(array.pixels) * array.input_channels * array.output_channels
    else:
        cells = array.rows * array.columns
    peak = cells * max(chip.hardware.rates[one] for one in precisions)
    if engine:
        rate = max(
            chip.value_of(f"vector_precision_rates.{one}") or chip.hardware.rates[one] for one in precisions
        )
        peak = max(peak, engine.macs_per_cycle * rate)
    return peak * chip.hardware.cores * chip.hardware.clock_mhz * 1e3


def bandwidth_gb_s(layer, chip):
    off_chip_gb_s = max(chip.hardware.dram_bandwidth_gb_s, chip.hardware.weight_bandwidth_gb_s or 0)
    if layer.unit != "host":
        return off_chip_gb_s
    if layer.role == "handover":
        return chip.hardware.host.link_gb_s
    return (
        min(chip.hardware.host.bandwidth_gb_s, off_chip_gb_s)
        if chip.hardware.io_on_chip
        else chip.hardware.host.bandwidth_gb_s
    )


def assert_within_bounds(result, chip, precision=None):
    # An operator's limits may name the precision that it runs in.
    forced = [
        limits.precision
        for limits in chip.toolchain.limits.values()
        if limits.precision in chip.hardware.rates
    ]
    precisions = [precision, *forced] if precision in chip.hardware.rates else list(chip.hardware.rates)
    macs_per_ms = {
        chip.hardware.processor: peak_macs_per_ms(chip, precisions),
        "host": chip.hardware.host.cores
        * chip.hardware.host.macs_per_cycle
        * chip.hardware.host.clock_mhz
        * 1e3,
    }
    busy_ms, copies = {}, chip.hardware.parallel_frames
    for layer in result.layers:
        # Traffic is rounded to whole bytes, so allow one byte of error.
        moving_ms = (layer.dram_bytes - 1) / bandwidth_gb_s(layer, chip) / 1e6 if layer.dram_bytes else 0
        least_ms = max(layer.macs / macs_per_ms[layer.unit], moving_ms)
        assert least_ms <= layer.latency_ms * SLACK, layer
        resource = "link" if layer.role == "handover" else layer.unit
        if resource == "npu" and copies:
            # Each copy of the NPU has its own MAC array, but they all share the off-chip memory.
            least_ms = moving_ms
        busy_ms[resource] = busy_ms.get(resource, 0) + least_ms
    if chip.hardware.timing == "streaming":
        # The chip, the host and the two directions of the link all work in parallel.
        frame_ms = max(time_ms / 2 if name == "link" else time_ms for name, time_ms in busy_ms.items())
    elif copies:
        npu_macs = sum(layer.macs for layer in result.layers if layer.unit == "npu")
        frame_ms = max(npu_macs / macs_per_ms["npu"] / copies, *busy_ms.values(), 0)
    else:
        frame_ms = sum(busy_ms.values())
    assert frame_ms * result.fps <= 1000 * SLACK
    assert result.utilization <= SLACK
    assert result.macs == sum(layer.macs for layer in result.layers)
    assert result.dram_bytes == sum(layer.dram_bytes for layer in result.layers)


@pytest.mark.parametrize("name", quick_sample(catalogue_names(), 8))
def test_random_graphs_keep_within_the_bounds(name):
    chip, random = load_device(name), Random(name)
    for _ in range(30):
        graph, precision = (
            random_graph(random.getrandbits(32)),
            random.choice([*chip.hardware.rates, *WIDTHS]),
        )
        result = estimate(replace(graph, precision=precision), chip)
        assert result.macs == graph.macs
        assert_within_bounds(result, chip, precision)


@pytest.mark.slow
@pytest.mark.parametrize(("model", "names"), with_devices(SEEDED, 10), ids=SEEDED)
def test_the_built_in_models_keep_within_the_bounds(model, names):
    for chip in map(load_device, names):
        assert_within_bounds(estimate(built_in(model), chip), chip)


def test_the_small_language_model_keeps_within_the_bandwidth_of_a_u65():
    result = simulate(built_in("small_llm"), "ethos-u65-512")
    assert result.dram_bytes * result.fps <= 3.75e9


def test_a_product_of_activations_moves_two_bytes_for_each_mac_as_in_vela():
    chip = load_device("ethos-u65-512")
    product = row(simulate(lowered(PRODUCT), chip), "y")
    # The model's input is read again for each column, which adds a third byte per MAC.
    assert product.dram_bytes / product.macs == pytest.approx(3, rel=0.02)


@pytest.mark.parametrize("key", ["dram_bandwidth_gb_s", "sram_bytes_per_cycle"])
def test_products_that_move_while_others_are_summed_still_wait_for_a_slow_memory(key):
    chip = device("ethos-u65-512" if key.startswith("dram") else "ethos-u55-128", **{key: 0.25})
    product = row(simulate(lowered(PRODUCT), chip), "y")
    # At the U65's clock of 1 GHz, 1 GB/s is one byte per cycle.
    assert product.cycles >= 3 * product.macs / 0.25


def test_a_host_on_the_chip_reads_its_weights_at_the_speed_of_the_flash():
    graph = lowered("g (float[1,512] x) => (float[1,512] y) { y = MatMul(x, w) }", w=(512, 512))
    chip = device("stm32n6", operators=["Relu"], host={"macs_per_cycle": 64})
    product = row(simulate(graph, chip), "y")
    assert (product.unit, product.dram_bytes) == ("host", 512 * 512)
    assert product.latency_ms == pytest.approx(
        512 * 512 / chip.hardware.weight_bandwidth_gb_s / 1e6, rel=0.02
    )
