"""The timing model `cpu`."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Access, Cost
from npusweep.compiler.timing.cpu.keys import REACHED_BANDWIDTH_SHARE, CpuHardware
from npusweep.compiler.timing.cpu.layer_times import CpuSystem, CpuWeights, cpu_cost
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.model import Resource, TimingModel


class CpuTiming(TimingModel[CpuHardware]):
    """A timing model that runs one layer at a time on all of a CPU's cores."""

    @cached_property
    def _system(self) -> CpuSystem:
        hardware = self.hardware
        return CpuSystem(
            hardware,
            REACHED_BANDWIDTH_SHARE * hardware.sram_bytes_per_cycle,
            REACHED_BANDWIDTH_SHARE * hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s),
            REACHED_BANDWIDTH_SHARE * hardware.weight_bytes_per_cycle,
        )

    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        hardware = self.hardware
        weights = CpuWeights(self.weight_bytes(work).stored - cached_bytes, cached_bytes)
        work_rate = partial(hardware.work_rate, precision=work.precision)
        # A CPU also runs types that it lists no rate for, such as indices.
        speed = hardware.rates.get(work.precision, 1)
        return cpu_cost(work, reads + writes, weights, self._system, work_rate, speed)

    def map_onto_chip(self, plan: Plan) -> Plan:
        """Keep the weights in the shared cache if all fit. Otherwise each is evicted before its next use."""
        if sum(buffer.bytes for buffer in plan.weights) + plan.arena_bytes > self.hardware.sram_bytes:
            return plan
        cached = {
            at: float(self.weight_bytes(group.work).stored)
            for at, group in enumerate(plan.groups)
            if group.unit == "npu"
        }
        return replace(plan, cached_weight_bytes=cached)

    def resources(self, plan: Plan, npu_layers: Sequence[Layer]) -> Iterator[Resource]:
        yield from super().resources(plan, npu_layers)
        yield Resource("cores", ("cores",))
