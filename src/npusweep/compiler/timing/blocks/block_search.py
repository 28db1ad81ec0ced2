"""Find the block of outputs that fits the NPU's internal buffers and fetches the least data."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from npusweep.compiler.plan.operations import BRICK_CHANNELS, Box
from npusweep.compiler.rounding import ceil_div, round_up

_Sides = tuple[NDArray[np.float64], ...]

_SUM_BYTES = 4
# Among blocks that fetch equally much, a block with sides up to `_SMALL_SIDE` is preferred, because it starts
# soonest. An operation without weights may be `_BURST_SIDE` wide, so that it reads whole bursts.
_SMALL_SIDE, _BURST_SIDE = 4, 8


class Window(NamedTuple):
    """The properties of a convolution or a pooling that the choice of its block depends on."""

    source: Box
    result: Box
    element_bytes: int
    span: tuple[int, int]
    stride: tuple[int, int]
    upscale: int
    # The number of weights per output channel.
    depth: int
    # The number of input channels that are buffered at once. It is None if they are the output block's own
    # channels, as in a depthwise convolution.
    held_channels: int | None


class BlockLimits(NamedTuple):
    """The hardware's limits on a block.

    A block is a multiple of `unit`, which is the outputs that the engine computes at once, and is at most
    `largest`.
    """

    unit: Box
    largest: tuple[int, int, int]
    # The ways to divide the internal buffers, each as (bytes for inputs, bytes for partial sums).
    buffers_bytes: tuple[tuple[float, float], ...]
    kernel_side: int


@lru_cache(maxsize=1 << 13)
def best_block(window: Window, limits: BlockLimits) -> tuple[Box, Box]:
    """Return the best block of outputs, and the block of inputs that it needs."""
    source, result, unit = window.source, window.result, limits.unit
    largest = Box(*map(round_up, map(min, result, limits.largest), unit))
    most_sums = max(sums for _, sums in limits.buffers_bytes) // _SUM_BYTES
    height, width, channels = _blocks(unit, largest, most_sums)

    rows, columns = (
        np.ceil(((size - 1) * stride + min(span, limits.kernel_side)) / window.upscale / step) * step
        for size, stride, span, step in zip((height, width), window.stride, window.span, unit, strict=False)
    )
    held = channels if window.held_channels is None else np.full_like(channels, window.held_channels)
    inputs, sums = rows * columns * held, height * width * channels
    fits = np.zeros(len(sums), bool)
    for input_bytes, sum_bytes in limits.buffers_bytes:
        fits |= (inputs * window.element_bytes <= input_bytes) & (sums * _SUM_BYTES <= sum_bytes)

    # The weights are fetched again for each block of pixels. The inputs are fetched again for each block of
    # output channels that needs them.
    fetched = (
        np.ceil(result.height / height)
        * np.ceil(result.width / width)
        * float(window.depth * result.channels)
    )
    passes = ceil_div(window.span[0], limits.kernel_side) * ceil_div(window.span[1], limits.kernel_side)
    sharers = 1 if window.held_channels is None else np.ceil(result.channels / channels)
    fetched += rows * columns / (height * width) * sharers * float(source.channels * result.pixels * passes)
    # An input that is less than twice the input block stays in the double buffer, which halves the fetches.
    fetched = np.where(fits, np.where(source.elements < 2 * inputs, fetched / 2, fetched), np.inf)

    best = np.flatnonzero(fetched <= fetched.min() * (1 + 1e-9))
    small = best[
        (height[best] <= _SMALL_SIDE)
        & (width[best] <= (_SMALL_SIDE if window.depth else _BURST_SIDE))
        & fits[best]
    ]
    at = small[np.argmax(sums[small])] if len(small) else best[0]
    return Box(int(height[at]), int(width[at]), int(channels[at])), Box(
        int(rows[at]), int(columns[at]), int(held[at])
    )


@lru_cache(maxsize=1 << 8)
def _blocks(unit: Box, largest: Box, most_sums: float) -> _Sides:
    """Return the heights, widths and channels of all multiples of `unit` with at most `most_sums` outputs."""
    heights, widths, channels = (
        # At most 128 evenly spaced sizes are tried per axis, in case a device has absurdly large limits.
        np.arange(step, limit + 1, step * ceil_div(limit, step * 128), dtype=float)
        for step, limit in zip(unit, largest, strict=True)
    )
    channels = channels[(channels % BRICK_CHANNELS == 0) | (channels == largest[2])]
    deep, high, wide = np.nonzero(np.multiply.outer(channels, np.outer(heights, widths)) <= most_sums)
    if not len(deep):
        return tuple(np.array([side], float) for side in unit)
    return heights[high], widths[wide], channels[deep]
