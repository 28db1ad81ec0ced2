"""Count the cycles of MAC arrays and window engines, assuming that they never wait for memory."""

from collections.abc import Callable
from functools import lru_cache
from math import inf

from npusweep.compiler.plan.work import Loops
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.mac_arrays.keys import Array, ReductionStep, WindowEngine


def array_cycles(loops: Loops, array: Array, cores: int) -> float:
    count = {"channel-parallel": _channel_parallel, "row-stationary": _row_stationary}.get(
        array.dataflow, _systolic
    )
    return _on_cores(loops, cores, lambda part: count(part, array))


def window_cycles(loops: Loops, engine: WindowEngine, cores: int) -> float:
    def count(part: Loops) -> float:
        blocks = _pixel_blocks(part, engine.pixels) * ceil_div(part.channels, engine.channels)
        return blocks * round_up(max(part.taps, engine.min_taps), engine.taps) * engine.cycles_per_tap

    return _on_cores(loops, cores, count)


def reduction_step(loops: Loops, array: Array) -> ReductionStep:
    """Return the array's step through input channels and kernel taps that needs the least padding."""
    steps = [
        step
        for step in array.reduction_steps
        if step.min_channels <= loops.input_channels <= (step.max_channels or inf)
        and loops.taps <= (step.max_taps or inf)
    ]
    if not steps:
        return _plain_step(array.input_channels or 1)
    return min(steps, key=lambda step: padded_depth(loops, step))


@lru_cache(maxsize=64)
def _plain_step(channels: int) -> ReductionStep:
    """Return a step of one tap.

    It is cached, because validating a new step takes longer than costing a layer.
    """
    return ReductionStep(channels=channels)


def _on_cores(loops: Loops, cores: int, count: Callable[[Loops], float]) -> float:
    """Return the cycles of a layer that is split among the cores along whichever axis is fastest."""
    if cores == 1:
        return count(loops)
    return min(
        count(loops._replace(output_channels=ceil_div(loops.output_channels, cores))),
        count(loops._replace(groups=ceil_div(loops.groups, cores))),
        count(loops._replace(height=ceil_div(loops.height, cores))),
        count(loops._replace(batch=ceil_div(loops.batch, cores))),
    )


def _pixel_blocks(loops: Loops, block: tuple[int, int]) -> int:
    if loops.flat:
        return loops.batch * ceil_div(loops.height * loops.width, block[0] * block[1])
    return loops.batch * ceil_div(loops.height, block[0]) * ceil_div(loops.width, block[1])


def padded_depth(loops: Loops, step: ReductionStep) -> int:
    return round_up(loops.input_channels, step.channels) * round_up(loops.taps, step.taps)


def output_block(loops: Loops, array: Array) -> tuple[int, int]:
    """Return the number of blocks that one convolution group's outputs fill, and the channels in each block.

    Some arrays can trade pixels for channels. The block shape that needs the fewest blocks is then used.
    """
    outputs = array.pixels[0] * array.pixels[1] * (array.output_channels or 1)
    shapes = [(pixels, outputs // (pixels[0] * pixels[1])) for pixels in (array.pixels, *array.other_pixels)]
    counts = [
        (_pixel_blocks(loops, pixels) * ceil_div(loops.output_channels, deep), deep)
        for pixels, deep in shapes
    ]
    return min(counts, key=lambda count: count[0])


def _channel_parallel(loops: Loops, array: Array) -> float:
    depth = padded_depth(loops, reduction_step(loops, array))
    blocks, channels = output_block(loops, array)
    cycles = loops.groups * blocks * ceil_div(depth, array.input_channels or 1)
    return max(cycles, _feeding_cycles(loops, array, channels))


def _feeding_cycles(loops: Loops, array: Array, channels_at_once: int) -> float:
    """Return the cycles to feed the input, which passes through the array once per set of output channels."""
    passes = loops.groups * ceil_div(loops.output_channels, channels_at_once)
    return loops.pixels * loops.input_channels * passes / (array.inputs_per_cycle or inf)


def _systolic(loops: Loops, array: Array) -> int:
    """Return the cycles of an M × K by K × N product on a systolic array, counted as SCALE-Sim counts them.

    Two of the three sizes are split into folds that fit the array. For each fold, the array is filled, the
    third size streams through it, and the array is drained. With R rows and C columns, the cycles are:

        weight-stationary   ⌈K/R⌉ ⌈N/C⌉ (2R + C + M − 2) − 1
        input-stationary    ⌈K/R⌉ ⌈M/C⌉ (2R + C + N − 2) − 1
        output-stationary   ⌈M/R⌉ ⌈N/C⌉ (R + C + K − 2) − 1
    """
    rows, columns = array.rows or 1, array.columns or 1
    m, k, n = loops.pixels, loops.taps * loops.input_channels, loops.output_channels
    along_rows, along_columns, streamed, preload = {
        "weight-stationary": (k, n, m, rows),
        "input-stationary": (k, m, n, rows),
        "output-stationary": (m, n, k, 0),
    }[array.dataflow]
    folds = loops.groups * ceil_div(along_rows, rows) * ceil_div(along_columns, columns)
    # SCALE-Sim reports the index of the last cycle, which is one less than the count. On a one-cell array
    # that would exceed the peak rate, hence the lower bound.
    return max(folds * (preload + rows + columns + streamed - 2) - 1, folds * streamed)


def _row_stationary(loops: Loops, array: Array) -> float:
    """Return the cycles of a row-stationary array, such as Eyeriss has.

    One set of cells convolves one 2-D plane, with a kernel row on each array row and an output row on each
    array column. A set that is wider than the array is split and stacked. Any spare cells hold further sets.
    """
    rows, columns = array.rows or 1, array.columns or 1
    set_height = min(loops.kernel[0], rows)
    stacks = rows // set_height
    set_width = min(loops.height, columns * stacks)
    sets = stacks // ceil_div(set_width, columns) * max(1, columns // set_width)
    planes = loops.batch * loops.input_channels * loops.channels
    passes = ceil_div(loops.height, set_width) * ceil_div(loops.kernel[0], rows) * ceil_div(planes, sets)
    # A wide plane leaves room for the partial sums of only a few filters, so the cells may wait for their
    # input.
    filters = max(1, (array.accumulators or 1 << 62) // (set_width * loops.width))
    return max(passes * loops.width * loops.kernel[1], _feeding_cycles(loops, array, filters))
