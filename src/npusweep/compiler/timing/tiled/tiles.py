"""List the ways to split a layer into tiles that fit the buffers, and the re-reading that each causes."""

from functools import lru_cache
from math import ceil

from npusweep.compiler.plan.work import Loops, Tiling
from npusweep.compiler.rounding import ceil_div

_PARTIAL_SUM_BYTES = 2


@lru_cache(maxsize=1 << 14)
def tilings(
    loops: Loops, input_bytes: int, weight_bytes: int, buffer_bytes: float, weight_buffer_bytes: float
) -> tuple[Tiling, ...]:
    """Return the Pareto-optimal tilings: no other tiling re-reads both the input and the weights less.

    A convolution's groups are independent of each other, so they are tiled one at a time.
    """
    row_bytes = input_bytes / (loops.groups * loops.batch * loops.height)
    # The input has half of the buffer; the output takes the rest.
    stripes, overlap = _stripes(loops, row_bytes, row_bytes * loops.halo_rows, buffer_bytes / 2)
    weight_slices = max(1, ceil(weight_bytes / loops.groups / weight_buffer_bytes))
    # Either keep a slice of the weights on chip and stream the input, or keep a stripe of the input on chip
    # and stream the weights.
    options = [Tiling(overlap * weight_slices, 1, stripes), Tiling(overlap, stripes, stripes)]
    # A third way keeps partial sums on chip, and streams both the input and the weights.
    slices = 1
    while slices <= loops.output_channels:
        sums_per_row = loops.width * ceil_div(loops.output_channels, slices)
        stripes, overlap = _stripes(loops, sums_per_row * _PARTIAL_SUM_BYTES, 0, buffer_bytes)
        options.append(Tiling(overlap * slices, stripes, stripes))
        if stripes == 1:
            break
        slices = max(slices + 1, slices * 3 // 2)
    best: list[Tiling] = []
    for option in sorted(options):
        if not best or option.weight_reads < best[-1].weight_reads:
            best.append(option)
    return tuple(best)


def _stripes(loops: Loops, row_bytes: float, halo_bytes: float, room_bytes: float) -> tuple[int, float]:
    """Return the number of stripes of output rows, and the factor by which their overlap inflates reads."""
    rows = loops.batch * loops.height
    if rows * row_bytes <= room_bytes:
        return 1, 1.0
    rows_per_stripe = int((room_bytes - halo_bytes) // row_bytes)
    if rows_per_stripe < 1:
        return rows * min(loops.width, ceil((row_bytes + halo_bytes) / room_bytes)), 1 + loops.halo_rows
    stripes = ceil_div(rows, rows_per_stripe)
    return stripes, 1 + loops.halo_rows * max(0, stripes - loops.batch) / rows
