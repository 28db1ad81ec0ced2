"""Work out how long the NPU's engines take over a layer, leaving out the time of memory transfers."""

from math import inf, prod
from typing import NamedTuple

from npusweep.compiler.plan.work import Loops, Work
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.mac_arrays.array_cycles import (
    array_cycles,
    output_block,
    padded_depth,
    reduction_step,
    window_cycles,
)
from npusweep.compiler.timing.tiled.keys import TiledArray, TiledHardware
from npusweep.compiler.timing.work_times import Parts, overlapped, product_kind, total, vector_kind
from npusweep.devices.work_kinds import WorkKind
from npusweep.ir.operators.kinds import PRODUCT_CATEGORIES

# The most output channels that one block of accumulators holds.
_BLOCK_CHANNELS = 64


class Compute(NamedTuple):
    cycles: float
    # The time to fetch each block's biases and scales, which overlaps with the engines' work.
    parameter_cycles: float = 0
    # The time of a fused look-up table, which is added to the engines' time.
    table_cycles: float = 0
    # The kinds of work in `cycles` and `table_cycles` together.
    parts: Parts = ()


def compute_of(work: Work, hardware: TiledHardware) -> Compute:
    cores, scale = _cores(work, hardware), work.steps / hardware.efficiency
    array_rate = hardware.rates[work.precision]
    vector_rate = hardware.vector_precision_rates.get(work.precision, array_rate)

    def part(kind: WorkKind, cycles: float, rate: float = vector_rate) -> Parts:
        return ((kind, cycles * scale / (rate * hardware.work_rate(kind, work.precision))),) if cycles else ()

    padding, rates = _padding(work, hardware), hardware.elements_per_cycle
    vector_cycles = work.elements * padding / _elements_per_cycle(work, hardware)
    parts = part(vector_kind(work), (vector_cycles + work.rows * hardware.row_overhead_cycles) / cores)
    if work.poolings:
        pooling_cycles = sum(_pooling_cycles(loops, hardware, cores) for loops in work.poolings)
        parts = overlapped(parts, part("pooling", pooling_cycles), hardware.engine_overlap)
    table = part("table", work.table_elements * padding / ((rates.table or inf) * cores))
    if not work.products:
        return Compute(total(parts + table), parts=parts + table)

    products: Parts = ()
    for loops in work.products:
        rate = vector_rate if loops.depthwise and hardware.depthwise else array_rate
        macs = part(product_kind(loops, work), _mac_cycles(loops, work, hardware, cores), rate)
        output_kind: WorkKind = "product-outputs" if work.category == "matmul" else "output-stage"
        outputs = part(output_kind, _output_cycles(loops, work, hardware.array, cores), rate)
        # The MAC array and the output stage overlap, except in one block of the outputs.
        blocks = ceil_div(loops.pixels * loops.channels, hardware.array.accumulators or 1)
        products += overlapped(macs, outputs, hardware.engine_overlap * (1 - 1 / max(1, blocks)))
        if rates.gathering and (loops.stride_area > 1 or loops.frames > 1):
            products += part("gathering", _gathered_elements(loops, hardware) / (rates.gathering * cores))
    # A recurrent cell's gates must wait for its matrix product, so their times add up. A fused addition
    # consumes results as they arrive, so it can overlap with the product.
    parts = overlapped(products, parts, 0 if work.category == "recurrent" else hardware.engine_overlap)
    last = work.products[-1]
    channels = round_up(last.channels, _channel_step(last, hardware))
    parameter_cycles = channels * pixel_blocks(last, hardware) * hardware.channel_parameter_cycles
    return Compute(total(parts), parameter_cycles * work.steps, total(table), parts + table)


def _padding(work: Work, hardware: TiledHardware) -> float:
    """Return the factor by which whole blocks enlarge the feature map that the vector engine works on."""
    image = work.image
    if hardware.tensor_block and work.category == "convolution" and work.products:
        last = work.products[-1]
        image = None if last.flat else (last.height, last.width, last.channels)
    if not (hardware.tensor_block and image) or image[0] * image[1] <= 1 or not image[2]:
        return 1
    return prod(map(round_up, image, hardware.tensor_block)) / prod(image)


def _gathered_elements(loops: Loops, hardware: TiledHardware) -> int:
    channel_step = hardware.tensor_block[2] if hardware.tensor_block else 1
    channels = round_up(loops.groups * loops.input_channels * loops.frames, channel_step)
    return loops.pixels * loops.stride_area * channels


def _cores(work: Work, hardware: TiledHardware) -> int:
    """Return the number of cores that work on the layer."""
    kind = "convolution-table" if work.category == "convolution" and work.table_elements else work.category
    return 1 if work.on_one_core or kind in hardware.on_one_core else hardware.cores


def _elements_per_cycle(work: Work, hardware: TiledHardware) -> float:
    case: str | None = "fused" if work.category in PRODUCT_CATEGORIES else work.case
    if vector_kind(work) == "thin":
        case = "thin"
    return hardware.elements_per_cycle.first_of(case, work.category)


def _pooling_cycles(loops: Loops, hardware: TiledHardware, cores: int) -> float:
    if hardware.pooling:
        return window_cycles(loops, hardware.pooling, cores)
    return loops.pixels * loops.channels * loops.taps / (hardware.elements_per_cycle.elementwise * cores)


def _mac_cycles(loops: Loops, work: Work, hardware: TiledHardware, cores: int) -> float:
    """Return the cycles that the MAC array, or the depthwise engine, takes over one product."""
    array = hardware.array
    if work.category == "matmul" and not (loops.depthwise and hardware.depthwise):
        share = array.matmul_efficiency if work.weights else array.activation_product_efficiency
        cycles = array_cycles(loops, array, cores) / share
    else:
        padded = _in_runs(_in_blocks(_gathered(loops, hardware), hardware), array)
        if loops.depthwise and hardware.depthwise:
            cycles = window_cycles(padded, hardware.depthwise, cores)
        else:
            cycles = array_cycles(_deep_enough(_packed_groups(padded, array), array), array, cores)
    weights = loops.taps * loops.input_channels * loops.channels
    return max(cycles, weights / ((array.weights_per_cycle or inf) * cores))


def _output_cycles(loops: Loops, work: Work, array: TiledArray, cores: int) -> float:
    rate = (work.category == "matmul" and array.matmul_outputs_per_cycle) or array.outputs_per_cycle
    return loops.pixels * loops.channels / (rate * cores) if rate else 0


def _channel_step(loops: Loops, hardware: TiledHardware) -> int:
    if loops.depthwise and hardware.depthwise:
        return hardware.depthwise.channels
    return output_block(loops, hardware.array)[1]


def pixel_blocks(loops: Loops, hardware: TiledHardware) -> int:
    """Return the number of blocks into which a layer's pixels must be split to fit in the accumulators."""
    if hardware.array.accumulators is None:
        return 1
    return ceil_div(loops.pixels * min(loops.channels, _BLOCK_CHANNELS), hardware.array.accumulators)


def _gathered(loops: Loops, hardware: TiledHardware) -> Loops:
    """Turn a kernel's frames into channels, and its taps too if its windows don't overlap."""
    if not hardware.elements_per_cycle.gathering or loops.groups > 1:
        return loops
    folded = loops.taps if loops.stride_area >= loops.taps else loops.frames
    kernel = (1, 1) if folded == loops.taps else (loops.kernel[0], loops.kernel[1] // folded)
    return loops._replace(input_channels=loops.input_channels * folded, kernel=kernel)


def _in_blocks(loops: Loops, hardware: TiledHardware) -> Loops:
    if not (block := hardware.tensor_block) or loops.flat:
        return loops
    return loops._replace(height=round_up(loops.height, block[0]), width=round_up(loops.width, block[1]))


def _in_runs(loops: Loops, array: TiledArray) -> Loops:
    """Line up each image's output pixels, and pad them to whole runs."""
    if array.pixel_run == 1:
        return loops
    return loops._replace(height=round_up(loops.height * loops.width, array.pixel_run), width=1, flat=True)


def _deep_enough(loops: Loops, array: TiledArray) -> Loops:
    """Pad a short sum with input channels, until it takes the fewest cycles that a block can."""
    least_depth = array.min_block_cycles * (array.input_channels or 1)
    if array.min_block_cycles == 1 or padded_depth(loops, reduction_step(loops, array)) >= least_depth:
        return loops
    return loops._replace(input_channels=least_depth, kernel=(1, 1))


def _packed_groups(loops: Loops, array: TiledArray) -> Loops:
    """Pack a convolution's narrow groups side by side into wider groups, with zero weights between them."""
    if not array.packs_groups or loops.groups == 1:
        return loops
    inputs, outputs = array.input_channels or array.rows or 1, array.output_channels or array.columns or 1
    room = min(inputs // max(1, loops.input_channels), outputs // max(1, loops.output_channels))
    together = min(max(1, room), loops.groups)
    return loops._replace(
        input_channels=loops.input_channels * together,
        output_channels=loops.output_channels * together,
        groups=ceil_div(loops.groups, together),
    )
