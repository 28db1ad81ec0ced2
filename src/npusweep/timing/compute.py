"""How long the NPU's engines take over a layer, memory aside."""

from typing import NamedTuple

from npusweep.devices.device import Device
from npusweep.plan.work import Loops, Work, ceil_div, round_up
from npusweep.timing.arrays import array_cycles, output_block, window_cycles

# The depth of a block of accumulators, when a layer has that many channels.
_BLOCK_CHANNELS = 64


class Compute(NamedTuple):
    cycles: float
    # Fetching each block's biases and scales, which goes on beside the engines.
    parameter_cycles: float = 0


def compute_of(work: Work, device: Device) -> Compute:
    cycles = work.elements / (_vector_rate(work, device) * device.cores)
    parameter_cycles = 0.0
    if work.poolings:
        cycles = max(cycles, sum(_pooling_cycles(loops, device) for loops in work.poolings))
    if work.products:
        product_cycles = sum(_product_cycles(loops, device) for loops in work.products)
        # A recurrent cell's gates wait for its product; a fused addition takes results as they come.
        cycles = cycles + product_cycles if work.category == "recurrent" else max(cycles, product_cycles)
        last = work.products[-1]
        channels = round_up(last.channels, _channel_step(last, device))
        parameter_cycles = channels * pixel_blocks(last, device) * device.channel_parameter_cycles
    rate = device.rates[work.precision]
    return Compute(cycles * work.steps / (rate * device.efficiency), parameter_cycles * work.steps)


def _vector_rate(work: Work, device: Device) -> float:
    rates = device.elements_per_cycle
    return getattr(rates, work.category or "", None) or rates.elementwise


def _pooling_cycles(loops: Loops, device: Device) -> float:
    if device.pooling:
        return window_cycles(loops, device.pooling, device.cores)
    return loops.pixels * loops.channels * loops.taps / (device.elements_per_cycle.elementwise * device.cores)


def _product_cycles(loops: Loops, device: Device) -> float:
    """The MACs and the output stage are a pipeline: the slower one's time, plus one block of the other's."""
    array = device.array
    if loops.depthwise and device.depthwise:
        mac_cycles = window_cycles(loops, device.depthwise, device.cores)
    else:
        mac_cycles = array_cycles(loops, array, device.cores)
    if array.weights_per_cycle:
        weights = loops.taps * loops.input_channels * loops.channels
        mac_cycles = max(mac_cycles, weights / (array.weights_per_cycle * device.cores))
    if not array.outputs_per_cycle:
        return mac_cycles
    outputs = loops.pixels * loops.channels
    output_cycles = outputs / (array.outputs_per_cycle * device.cores)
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
