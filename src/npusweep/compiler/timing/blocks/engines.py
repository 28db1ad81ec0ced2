"""Split an operation into blocks, and work out how long the engines take over each block."""

from dataclasses import dataclass
from functools import lru_cache
from itertools import product
from typing import NamedTuple

from npusweep.compiler.plan.operations import BRICK_CHANNELS, Box, Operation, OutputFunction
from npusweep.compiler.plan.work import Loops
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.blocks.block_search import BlockLimits, Window, best_block
from npusweep.compiler.timing.blocks.keys import BlockHardware, Blocks, BlockVectorRates
from npusweep.compiler.timing.mac_arrays.array_cycles import reduction_step
from npusweep.compiler.timing.mac_arrays.keys import StagedArray, WindowEngine

# The fewest weights of one output channel that the weight decoder delivers at once.
_DECODED_WEIGHTS = 32
# An operation that overlaps with another is split into about this many blocks along its width.
_OVERLAPPING_BLOCKS = 3


@dataclass(frozen=True, slots=True, eq=False)
class EngineKeys:
    """The device keys that an operation's blocking depends on.

    Devices that differ only in other keys share their cached blockings.
    """

    cores: int
    array: StagedArray
    depthwise: WindowEngine | None
    pooling: WindowEngine | None
    elements_per_cycle: BlockVectorRates
    blocks: Blocks


# Equal sets of keys are interned as one object, which is hashed by identity and so is much quicker to look
# up.
_interned = lru_cache(maxsize=128)(EngineKeys)


def engines_of(hardware: BlockHardware) -> EngineKeys:
    return _interned(
        hardware.cores,
        hardware.array,
        hardware.depthwise,
        hardware.pooling,
        hardware.elements_per_cycle,
        hardware.blocks,
    )


class Blocking(NamedTuple):
    """The split of an operation into blocks.

    The cycles are for one block. In `blocks`, an incomplete block at an edge counts as a fraction.
    """

    block: Box
    input_block: Box
    blocks: float
    mac_cycles: float
    output_cycles: float
    unit_channels: int = 1


def blocking_of(operation: Operation, stripe_rows: int | None, engines: EngineKeys) -> Blocking:
    """Return the operation's split into blocks. In a cascade, no block is taller than `stripe_rows`."""
    blocks = engines.blocks
    result = largest = operation.write.box
    if result.width <= blocks.largest[1] and any(one.hidden for one in (*operation.reads, operation.write)):
        # This operation overlaps with another, which is possible only if each has several blocks.
        largest = result._replace(width=ceil_div(result.width, _OVERLAPPING_BLOCKS))
    if operation.engine in ("elementwise", "resize", "dma"):
        block = _elementwise_block(operation, largest, blocks)
        return Blocking(
            block,
            block,
            result.elements / block.elements,
            0,
            block.elements * _output_cycles(operation, engines),
        )
    unit, held_channels = _unit(operation, engines), _held_channels(operation, engines)
    source = operation.reads[0].box
    depth = {"product": operation.taps * source.channels, "depthwise": operation.taps}.get(
        operation.engine, 0
    )
    window = Window(
        source,
        largest,
        operation.reads[0].element_bytes,
        operation.span,
        operation.stride,
        operation.upscale,
        depth,
        held_channels,
    )
    if stripe_rows:
        rows = (stripe_rows - 1) * operation.stride[0] + operation.span[0]
        window = window._replace(
            source=source._replace(height=min(source.height, rows)),
            result=result._replace(height=stripe_rows),
        )
    block, input_block = best_block(window, _block_limits(unit, held_channels is None, blocks))
    block = Box(*map(min, block, result))
    if (
        result.height == 1
        and operation.engine == "product"
        and operation.kernel[0] == 1
        and result.width % 2 == 0
    ):
        # If the output is a single row, the array can place all of its pixels side by side in that row.
        unit = Box(1, unit.pixels, unit.channels)
    units = Box(*map(ceil_div, block, unit))
    return Blocking(
        block,
        input_block,
        Box(*map(ceil_div, result, unit)).elements / units.elements,
        _mac_cycles(operation, unit, units, engines) * operation.passes / engines.cores,
        block.elements * _output_cycles(operation, engines),
        unit.channels,
    )


def _elementwise_block(operation: Operation, result: Box, blocks: Blocks) -> Box:
    """Return an elementwise operation's block: the most pixels allowed, and then as many channels as fit."""
    rows, columns, room_bytes = blocks.elementwise
    elements = max(1, room_bytes // operation.reads[0].element_bytes)
    width = min(result.width, columns)
    if operation.engine == "dma":
        return Box(1, width, result.channels)
    height = min(result.height, rows, max(1, elements // (width * BRICK_CHANNELS)))
    channels = max(1, elements // (height * width * BRICK_CHANNELS)) * BRICK_CHANNELS
    return Box(height, width, min(channels, result.channels))


def _window_engine(operation: Operation, engines: EngineKeys) -> WindowEngine | None:
    return {"depthwise": engines.depthwise, "pooling": engines.pooling}.get(operation.engine)


def _unit(operation: Operation, engines: EngineKeys) -> Box:
    """Return the outputs that one core computes at once, in the array's shape that pads least."""
    if engine := _window_engine(operation, engines):
        return Box(*engine.pixels, engine.channels)
    array = engines.array
    outputs = array.pixels[0] * array.pixels[1] * (array.output_channels or 1)
    shapes = (
        Box(rows, columns, outputs // (rows * columns))
        for rows, columns in (array.pixels, *array.other_pixels)
    )
    return min(shapes, key=lambda unit: Box(*map(round_up, operation.write.box, unit)).elements)


def _loops(operation: Operation) -> Loops:
    return Loops(1, 1, 1, operation.reads[0].box.channels, 1, kernel=operation.kernel)


def _held_channels(operation: Operation, engines: EngineKeys) -> int | None:
    if operation.engine not in ("product", "sum"):
        return None
    array, step = engines.array, reduction_step(_loops(operation), engines.array)
    deepest = max(
        (one.channels for one in array.reduction_steps if (one.taps > 1) == (step.taps > 1)),
        default=step.channels,
    )
    if engines.blocks.pads_inputs:
        return deepest
    return min(deepest, round_up(operation.reads[0].box.channels, array.input_channels or 1))


def _block_limits(unit: Box, by_channel: bool, blocks: Blocks) -> BlockLimits:
    """Return the limits on a block.

    With double buffering, a block gets half of each buffer (512 bytes per KiB).
    """
    share_bytes = 512 if blocks.double_buffers_windows or not by_channel else 1024
    buffers_bytes = tuple((inputs * share_bytes, sums * share_bytes) for inputs, sums in blocks.buffers_kib)
    return BlockLimits(unit, blocks.largest, buffers_bytes, blocks.kernel_side)


def _mac_cycles(operation: Operation, unit: Box, units: Box, engines: EngineKeys) -> float:
    """Return the MAC cycles of one block.

    A large kernel is split into pieces, and each piece is padded separately. If a block has few pixels, the
    array waits for the weight decoder.
    """
    array, engine, side = engines.array, _window_engine(operation, engines), engines.blocks.kernel_side
    step = reduction_step(_loops(operation), array)
    channels = (
        round_up(operation.reads[0].box.channels, step.channels)
        if operation.engine in ("product", "sum")
        else 1
    )
    decoded_weights = max(_DECODED_WEIGHTS, _held_channels(operation, engines) or 0)
    decode_cycles = (
        _DECODED_WEIGHTS * unit.channels / array.weights_per_cycle if array.weights_per_cycle else 0
    )
    pieces = [[(side, size // side), (size % side, 1)] for size in operation.kernel]
    cycles = 0.0
    for (rows, down), (columns, across) in product(*pieces):
        if not (taps := rows * columns):
            continue
        if engine:
            steps = ceil_div(max(taps, engine.min_taps), engine.taps)
            busy = steps * engine.taps * engine.cycles_per_tap * units.pixels
        else:
            depth = channels * round_up(taps, step.taps)
            steps, busy = (
                ceil_div(depth, decoded_weights),
                ceil_div(depth, array.input_channels or 1) * units.pixels,
            )
        waiting = 0 if operation.engine == "pooling" else steps * decode_cycles
        cycles += max(busy, waiting) * units.channels * down * across
    return cycles


def _output_cycles(operation: Operation, engines: EngineKeys) -> float:
    """Return the output stage's cycles per element.

    Chained functions run one after another, and a table look-up runs in parallel with them.
    """
    rates = engines.elements_per_cycle
    if operation.engine == "dma":
        return 0
    if operation.engine == "resize":
        return 1 / ((rates.resize or rates.elementwise) * engines.cores)
    plain_rate = engines.array.outputs_per_cycle or rates.elementwise
    by_function: dict[OutputFunction, float | None] = {
        "multiply": rates.multiply,
        "divide": rates.divide,
        "wide": rates.wide,
        "widen": rates.widening_multiply or rates.multiply,
        "plain": plain_rate,
    }
    functions = operation.functions if operation.engine == "elementwise" else ("plain", *operation.functions)
    cycles = sum(1 / (by_function.get(function) or rates.elementwise) for function in functions)
    return max(cycles, 1 / (rates.activation or rates.elementwise) if operation.table else 0) / engines.cores
