"""What a plan's groups and conversions cost on a device. The compiler asks this, and so does the timeline."""

from collections.abc import Sequence

from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import Tensor
from npusweep.layout.channel_axes import has_layout
from npusweep.layout.extent import Extent
from npusweep.operators import kinds
from npusweep.plan.plan import Plan
from npusweep.plan.work import Tiling, Unit
from npusweep.timing.conversions import Place, block_read, conversion_cost
from npusweep.timing.cost import FREE, Access, Cost
from npusweep.timing.host import host_cost
from npusweep.timing.npu import Npu


class CostModel:
    """Answers are remembered, so one model serves every plan that is tried for its device."""

    def __init__(self, device: Device) -> None:
        self.device, self.npu = device, Npu(device)
        self._conversions: dict[tuple[Extent, DataLayout, DataLayout, Place], tuple[Unit, Cost]] = {}

    def group_cost(
        self,
        plan: Plan,
        position: int,
        read_layouts: Sequence[DataLayout],
        write_layouts: Sequence[DataLayout],
        tiling: Tiling | None = None,
    ) -> Cost:
        """One run of a group, in these layouts. Without a tiling, it takes the fastest."""
        group, device = plan.groups[position], self.device
        if group.unit is None:
            return FREE
        reads, writes = (
            _accesses(plan, group.inputs, read_layouts),
            _accesses(plan, group.outputs, write_layouts),
        )
        if isinstance(group.main.kind, kinds.DataMovement):
            # A slice or a look-up reads no more than it writes.
            written_bytes = sum(access.bytes for access in writes)
            reads = [access._replace(bytes=min(access.bytes, written_bytes)) for access in reads]
        if group.unit == "host":
            return host_cost(group.work, sum(access.bytes for access in reads + writes), device)
        windows = group.work.products or group.work.poolings
        minds_bursts = device.dram_burst_cycles or device.sram_burst_cycles
        if minds_bursts and windows and group.inputs and has_layout(group.inputs[0]):
            extent = plan.extents[group.inputs[0].name]
            reads[0] = block_read(extent, read_layouts[0], reads[0].on_chip, windows[0], device)
        cached_bytes = plan.cached_weight_bytes.get(position, 0)
        return self.npu.cost(group.work, tuple(reads), tuple(writes), cached_bytes, tiling)

    def conversion_cost(
        self, plan: Plan, tensor: str, source: DataLayout, target: DataLayout
    ) -> tuple[Unit, Cost]:
        """The unit that converts an activation between these layouts, and what that costs once."""
        buffer = plan.buffer_of[tensor]
        place = Place(buffer.memory == "sram", buffer.on_npu, buffer.on_host)
        key = (plan.extents[tensor], source, target, place)
        if key not in self._conversions:
            self._conversions[key] = conversion_cost(*key, self.npu)
        return self._conversions[key]


def _accesses(plan: Plan, tensors: Sequence[Tensor], layouts: Sequence[DataLayout]) -> list[Access]:
    chosen = iter(layouts)
    return [
        Access(
            plan.extents[tensor.name].bytes_in(next(chosen) if has_layout(tensor) else None),
            plan.buffer_of[tensor.name].memory == "sram",
        )
        for tensor in tensors
    ]
