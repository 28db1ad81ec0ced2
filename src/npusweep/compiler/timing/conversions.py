"""What a tensor's layout costs: the short reads that it forces on a layer, and converting it to another."""

from itertools import pairwise
from typing import NamedTuple, Self

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Buffer
from npusweep.compiler.plan.work import Loops, Unit, Work, ceil_div
from npusweep.compiler.timing.cost import FREE, Access, Cost
from npusweep.compiler.timing.host import handover_cost, host_cost
from npusweep.compiler.timing.mac_arrays.array_cycles import reduction_step
from npusweep.compiler.timing.tiled.engine_times import pixel_blocks
from npusweep.compiler.timing.tiled.layer_times import Npu
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.ir.precision import WIDTHS, Precision


def block_read(extent: Extent, layout: DataLayout, on_chip: bool, loops: Loops, device: Device) -> Access:
    """A windowed layer's read of its input, which takes a block of channels at a time."""
    channels = extent.channels if loops.depthwise else reduction_step(loops, device.array).channels
    read = _read_in_runs(extent, layout, on_chip, channels, device)
    # Each block of outputs fetches the rows that it shares with the next.
    rows_per_block = loops.batch * loops.height / pixel_blocks(loops, device)
    return read._replace(bursts=round(read.bursts * (1 + loops.halo_rows / max(1, rows_per_block))))


def _read_in_runs(extent: Extent, layout: DataLayout, on_chip: bool, channels: int, device: Device) -> Access:
    """A read that takes `channels` of each position at a time.

    Channels-last, each such run is a short burst of its own. Runs join up into long reads only if one
    holds all of a position's channels, and those fill the array's inputs evenly.
    """
    whole_rows = extent.channels <= channels and extent.channels % (device.array.input_channels or 1) == 0
    if whole_rows or not layout.channels_last or extent.positions == 1:
        return Access(extent.bytes_in(layout), on_chip)
    return Access(
        extent.bytes_in(layout),
        on_chip,
        extent.batch * extent.positions * ceil_div(extent.channels, channels),
    )


class Place(NamedTuple):
    """Where a tensor lives, and which units touch it."""

    on_chip: bool = False
    on_npu: bool = True
    on_host: bool = False

    @classmethod
    def of(cls, buffer: Buffer) -> Self:
        return cls(buffer.memory == "sram", buffer.on_npu, buffer.on_host)


def conversion_cost(
    extent: Extent, source: DataLayout, target: DataLayout, place: Place, npu: Npu
) -> tuple[Unit, Cost]:
    """The unit that converts a tensor, and the cost. The copy lies in the same memory as the original.

    The NPU does it if it uses the tensor and has Transpose. Otherwise the host does.
    """
    device = npu.device
    if extent.same_bytes(source, target):
        return "npu", FREE
    work = Work("movement", _copying_precision(extent, device), elements=extent.elements)
    if not (place.on_npu and device.supports("Transpose")):
        moved_bytes = extent.bytes_in(source) + extent.bytes_in(target)
        cost = host_cost(work, moved_bytes, device, sram_bytes=moved_bytes if place.on_chip else 0)
        if not place.on_host:
            cost = cost.then(handover_cost(extent.bytes_in(source), device))
            cost = cost.then(handover_cost(extent.bytes_in(target), device))
        return "host", cost
    # Blocks are cut from, and joined into, channels-last data; a transposition is a step of its own.
    route = [source, target]
    if source.blocked != target.blocked and (source.channels_first or target.channels_first):
        route.insert(1, DataLayout.NHWC)
    cost = FREE
    for before, after in pairwise(route):
        if not extent.same_bytes(before, after):
            read = Access(extent.bytes_in(before), place.on_chip)
            if after.blocked:
                run = after.block_channels(extent.element_bytes)
                read = _read_in_runs(extent, before, place.on_chip, run, device)
            cost = cost.then(npu.cost(work, (read,), (Access(extent.bytes_in(after), place.on_chip),)))
    return "npu", cost


def _copying_precision(extent: Extent, device: Device) -> Precision:
    """A copy minds only how wide the elements are."""
    as_wide = (one for one in device.rates if WIDTHS[one].activation_bytes == extent.element_bytes)
    return next(as_wide, device.precision)
