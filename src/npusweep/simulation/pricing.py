"""What each step of a schedule costs in given layouts."""

from collections.abc import Sequence

from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import Tensor
from npusweep.layout.channel_axes import has_layout
from npusweep.layout.problem import Choice
from npusweep.operators import kinds
from npusweep.simulation.schedule import Schedule
from npusweep.timing.conversions import Extent, Place, block_read, conversion_cost
from npusweep.timing.cost import FREE, Access, Cost, Unit
from npusweep.timing.host import host_cost
from npusweep.timing.npu import Npu


class Prices:
    def __init__(self, schedule: Schedule, device: Device) -> None:
        self.schedule, self.device, self.npu = schedule, device, Npu(device)
        self._conversions: dict[tuple[Extent, DataLayout, DataLayout, Place], tuple[Unit, Cost]] = {}
        # The weight cache goes to the first layers, until it is full.
        self._cached_bytes = []
        room_bytes = device.weight_cache_kib * 1024
        for step in schedule.steps:
            cached = (
                min(room_bytes, self.npu.weight_bytes(step.work)) if room_bytes and step.unit == "npu" else 0
            )
            self._cached_bytes.append(cached)
            room_bytes -= cached

    def step(self, index: int, choice: Choice) -> Cost:
        """One run of a step."""
        step = self.schedule.steps[index]
        if step.unit is None:
            return FREE
        reads, writes = self._accesses(step.inputs, choice.reads), self._accesses(step.outputs, choice.writes)
        if isinstance(step.main.kind, kinds.DataMovement):
            # A slice or a look-up reads no more than it writes.
            written = sum(access.bytes for access in writes)
            reads = [access._replace(bytes=min(access.bytes, written)) for access in reads]
        if step.unit == "host":
            return host_cost(step.work, sum(access.bytes for access in reads + writes), self.device)
        loops = step.work.feeder or step.work.product or step.work.pooling
        minds_bursts = self.device.dram_burst_cycles or self.device.sram_burst_cycles
        if minds_bursts and loops and step.inputs and has_layout(step.inputs[0]):
            extent = self.schedule.extents[step.inputs[0].name]
            reads[0] = block_read(extent, choice.reads[0], reads[0].on_chip, loops, self.device)
        return self.npu.cost(step.work, tuple(reads), tuple(writes), self._cached_bytes[index])

    def conversion(self, tensor: str, source: DataLayout, target: DataLayout) -> tuple[Unit, Cost]:
        key = (self.schedule.extents[tensor], source, target, self.schedule.memory.places[tensor])
        if key not in self._conversions:
            self._conversions[key] = conversion_cost(*key, self.npu)
        return self._conversions[key]

    def _accesses(self, tensors: Sequence[Tensor], layouts: Sequence[DataLayout]) -> list[Access]:
        extents, places, chosen = self.schedule.extents, self.schedule.memory.places, iter(layouts)
        return [
            Access(
                extents[tensor.name].bytes_in(next(chosen) if has_layout(tensor) else None),
                places[tensor.name].on_chip,
            )
            for tensor in tensors
        ]
