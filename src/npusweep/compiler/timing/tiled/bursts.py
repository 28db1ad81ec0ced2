"""Count the short reads that a channels-last layout forces on an NPU. Each short read costs a whole burst."""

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
    """Return how a convolution or a pooling reads its input, one block of channels at a time."""
    channels = extent.channels if loops.depthwise else reduction_step(loops, hardware.array).channels
    read = read_in_runs(extent, layout, on_chip, channels, hardware)
    # Each block of outputs fetches again the input rows that it shares with the next block.
    rows_per_block = loops.batch * loops.height / pixel_blocks(loops, hardware)
    return read._replace(bursts=round(read.bursts * (1 + loops.halo_rows / max(1, rows_per_block))))


def read_in_runs(
    extent: Extent, layout: DataLayout, on_chip: bool, channels: int, hardware: TiledHardware
) -> Access:
    """Return a read that takes `channels` channels of each position at a time.

    In a channels-last layout, each such run of channels is a short burst of its own. The runs merge into long
    reads only if one run holds all of a position's channels, and those channels fill the array's inputs
    evenly.
    """
    whole_rows = extent.channels <= channels and extent.channels % (hardware.array.input_channels or 1) == 0
    if whole_rows or not layout.channels_last or extent.positions == 1:
        return Access(extent.bytes_in(layout), on_chip)
    return Access(
        extent.bytes_in(layout),
        on_chip,
        bursts=extent.batch * extent.positions * ceil_div(extent.channels, channels),
    )
