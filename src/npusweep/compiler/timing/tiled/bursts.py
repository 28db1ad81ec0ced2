"""The short reads that a channels-last layout forces on an NPU, each of which costs a whole burst."""

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.work import Loops
from npusweep.compiler.rounding import ceil_div
from npusweep.compiler.timing.cost import Access
from npusweep.compiler.timing.mac_arrays.array_cycles import reduction_step
from npusweep.compiler.timing.tiled.engine_times import pixel_blocks
from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.devices.data_layout import DataLayout


def window_read(
    extent: Extent, layout: DataLayout, on_chip: bool, loops: Loops, hardware: TiledHardware
) -> Access:
    """A windowed layer's read of its input, which takes a block of channels at a time."""
    channels = extent.channels if loops.depthwise else reduction_step(loops, hardware.array).channels
    read = read_in_runs(extent, layout, on_chip, channels, hardware)
    # Each block of outputs fetches the rows that it shares with the next.
    rows_per_block = loops.batch * loops.height / pixel_blocks(loops, hardware)
    return read._replace(bursts=round(read.bursts * (1 + loops.halo_rows / max(1, rows_per_block))))


def read_in_runs(
    extent: Extent, layout: DataLayout, on_chip: bool, channels: int, hardware: TiledHardware
) -> Access:
    """A read that takes `channels` of each position at a time.

    Channels-last, each such run is a short burst of its own. Runs join up into long reads only if one
    holds all of a position's channels, and those fill the array's inputs evenly.
    """
    whole_rows = extent.channels <= channels and extent.channels % (hardware.array.input_channels or 1) == 0
    if whole_rows or not layout.channels_last or extent.positions == 1:
        return Access(extent.bytes_in(layout), on_chip)
    return Access(
        extent.bytes_in(layout),
        on_chip,
        extent.batch * extent.positions * ceil_div(extent.channels, channels),
    )
