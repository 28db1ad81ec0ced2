"""What a plan's groups and conversions cost on a device. The compiler asks this, and so does the timeline."""

from collections.abc import Sequence
from itertools import repeat

from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.layout.channel_axes import has_layout
from npusweep.layout.extent import Extent
from npusweep.operators import kinds
from npusweep.plan.plan import Plan
from npusweep.plan.work import Unit
from npusweep.timing.block_npu import BlockNpu
from npusweep.timing.conversions import Place, block_read, conversion_cost
from npusweep.timing.cost import FREE, Access, Cost
from npusweep.timing.group_prices import GroupPrices, Setting
from npusweep.timing.npu import Npu


class CostModel:
    """Answers are remembered, so one model serves every plan that is tried for its device."""

    def __init__(self, device: Device) -> None:
        self.device, self.npu = device, Npu(device)
        self._block_npu = (
            BlockNpu(device, device.blocks) if device.works_in_blocks and device.blocks else None
        )
        self._prices: dict[Setting, GroupPrices] = {}
        self._conversions: dict[tuple[Extent, DataLayout, DataLayout, Place], tuple[Unit, Cost]] = {}

    def group_cost(
        self,
        plan: Plan,
        position: int,
        read_layouts: Sequence[DataLayout],
        write_layouts: Sequence[DataLayout],
    ) -> Cost:
        """One run of a group, in these layouts and under its own schedule."""
        group = plan.groups[position]
        if group.unit is None:
            return FREE
        return self.prices(plan, position, read_layouts, write_layouts).cost(group.schedule)

    def prices(
        self,
        plan: Plan,
        position: int,
        read_layouts: Sequence[DataLayout],
        write_layouts: Sequence[DataLayout],
    ) -> GroupPrices:
        return self.prices_of(self.setting(plan, position, read_layouts, write_layouts))

    def prices_of(self, setting: Setting) -> GroupPrices:
        """Networks repeat their layers, and those that are alike share their prices."""
        if (prices := self._prices.get(setting)) is None:
            prices = self._prices[setting] = GroupPrices(setting, self.npu, self._block_npu)
        return prices

    def setting(
        self,
        plan: Plan,
        position: int,
        read_layouts: Sequence[DataLayout],
        write_layouts: Sequence[DataLayout],
    ) -> Setting:
        group, device = plan.groups[position], self.device
        tensors, chosen = (*group.inputs, *group.outputs), iter((*read_layouts, *write_layouts))
        layouts = [next(chosen) if has_layout(tensor) else None for tensor in tensors]
        sizes = [
            (tensor.name, plan.extents[tensor.name].bytes_in(layout))
            for tensor, layout in zip(tensors, layouts, strict=True)
        ]
        spilled = (group.schedule and group.schedule.spilled) or repeat(False)
        accesses = [
            Access(size_bytes, off or plan.buffer_of[name].memory == "sram")
            for (name, size_bytes), off in zip((*sizes, *group.scratch), spilled, strict=False)
        ]
        input_count = len(group.inputs)
        if isinstance(group.main.kind, kinds.DataMovement):
            # A slice or a look-up reads no more than it writes.
            written_bytes = sum(size_bytes for _, size_bytes in sizes[input_count:])
            accesses[:input_count] = [
                read._replace(bytes=min(read.bytes, written_bytes)) for read in accesses[:input_count]
            ]
        windows = group.work.products or group.work.poolings
        minds_bursts = group.unit == "npu" and (device.dram_burst_cycles or device.sram_burst_cycles)
        if minds_bursts and windows and group.inputs and layouts[0]:
            extent = plan.extents[group.inputs[0].name]
            accesses[0] = block_read(extent, layouts[0], accesses[0].on_chip, windows[0], device)
        blocked = tuple(layout is not None and layout.blocked for layout in layouts) if group.recipe else ()
        cached_bytes = plan.cached_weight_bytes.get(position, 0)
        return Setting(
            group.work,
            group.recipe,
            group.unit == "host",
            tuple(accesses),
            blocked,
            input_count,
            len(tensors),
            cached_bytes,
        )

    def conversion_cost(
        self, plan: Plan, tensor: str, source: DataLayout, target: DataLayout
    ) -> tuple[Unit, Cost]:
        """The unit that converts an activation between these layouts, and what that costs once."""
        key = (plan.extents[tensor], source, target, Place.of(plan.buffer_of[tensor]))
        if key not in self._conversions:
            self._conversions[key] = conversion_cost(*key, self.npu)
        return self._conversions[key]
