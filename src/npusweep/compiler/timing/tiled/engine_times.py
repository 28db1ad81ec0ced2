"""How long the NPU's engines take over a layer, memory aside."""

from typing import NamedTuple

from npusweep.compiler.plan.work import Loops, Work, ceil_div, round_up
from npusweep.compiler.timing.mac_arrays.array_cycles import (
    array_cycles,
    output_block,
    packed_groups,
    window_cycles,
)
from npusweep.devices.device import Device
from npusweep.ir.operators.kinds import PRODUCT_CATEGORIES

# The depth of a block of accumulators, when a layer has that many channels.
_BLOCK_CHANNELS = 64


class Compute(NamedTuple):
    cycles: float
    # Fetching each block's biases and scales, which goes on beside the engines.
    parameter_cycles: float = 0


def compute_of(work: Work, device: Device) -> Compute:
    cores = _cores(work, device)
    array_rate = device.rates[work.precision]
    vector_rate = device.vector_precision_rates.get(work.precision, array_rate)
    cycles = work.elements / (_elements_per_cycle(work, device) * cores)
    if work.poolings:
        cycles = max(cycles, sum(_pooling_cycles(loops, device, cores) for loops in work.poolings))
    cycles /= vector_rate
    parameter_cycles = 0.0
    if work.products:
        product_cycles = sum(
            _product_cycles(loops, work, device, cores)
            / (vector_rate if loops.depthwise and device.depthwise else array_rate)
            for loops in work.products
        )
        # A recurrent cell's gates wait for its product; a fused addition takes results as they come.
        cycles = cycles + product_cycles if work.category == "recurrent" else max(cycles, product_cycles)
        last = work.products[-1]
        channels = round_up(last.channels, _channel_step(last, device))
        parameter_cycles = channels * pixel_blocks(last, device) * device.channel_parameter_cycles
    if device.elements_per_cycle.table:
        cycles += work.table_elements / (device.elements_per_cycle.table * cores * vector_rate)
    return Compute(cycles * work.steps / device.efficiency, parameter_cycles * work.steps)


def _cores(work: Work, device: Device) -> int:
    """Those that share the layer."""
    kind = "convolution-table" if work.category == "convolution" and work.table_elements else work.category
    return 1 if kind in device.on_one_core else device.cores


def _elements_per_cycle(work: Work, device: Device) -> float:
    case = "fused" if work.category in PRODUCT_CATEGORIES else work.case
    return device.elements_per_cycle.first_of(case, work.category)


def _pooling_cycles(loops: Loops, device: Device, cores: int) -> float:
    if device.pooling:
        return window_cycles(loops, device.pooling, cores)
    return loops.pixels * loops.channels * loops.taps / (device.elements_per_cycle.elementwise * cores)


def _product_cycles(loops: Loops, work: Work, device: Device, cores: int) -> float:
    """The MACs and the output stage are a pipeline: the slower one's time, plus one block of the other's."""
    array = device.array
    if loops.depthwise and device.depthwise:
        mac_cycles = window_cycles(loops, device.depthwise, cores)
    elif work.category == "matmul":
        share = array.matmul_efficiency if work.weights else array.activation_product_efficiency
        mac_cycles = array_cycles(loops, array, cores) / share
    else:
        mac_cycles = array_cycles(packed_groups(loops, array), array, cores)
    if array.weights_per_cycle:
        weights = loops.taps * loops.input_channels * loops.channels
        mac_cycles = max(mac_cycles, weights / (array.weights_per_cycle * cores))
    output_rate = (work.category == "matmul" and array.matmul_outputs_per_cycle) or array.outputs_per_cycle
    if not output_rate:
        return mac_cycles
    outputs = loops.pixels * loops.channels
    output_cycles = outputs / (output_rate * cores)
    blocks = ceil_div(outputs, array.accumulators or 1)
    return max(mac_cycles, output_cycles) + min(mac_cycles, output_cycles) / blocks


def _channel_step(loops: Loops, device: Device) -> int:
    if loops.depthwise and device.depthwise:
        return device.depthwise.channels
    return output_block(loops, device.array)[1]


def pixel_blocks(loops: Loops, device: Device) -> int:
    """How many blocks the accumulators force a layer's pixels into."""
    if device.array.accumulators is None:
        return 1
    return ceil_div(loops.pixels * min(loops.channels, _BLOCK_CHANNELS), device.array.accumulators)
