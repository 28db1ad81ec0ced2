"""The timing model `gpu`."""

from collections.abc import Iterator, Sequence

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Access, Bound, Cost
from npusweep.compiler.timing.gpu.attention import with_attention_kernels
from npusweep.compiler.timing.gpu.kernels import KernelTimes
from npusweep.compiler.timing.gpu.keys import GpuHardware
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.model import Resource, TimingModel
from npusweep.compiler.timing.work_times import overlapped, scaled, total
from npusweep.devices.work_kinds import WorkKind


class GpuTiming(TimingModel[GpuHardware]):
    """A timing model that runs each fused layer as one kernel, or a recurrent layer as a kernel per step."""

    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        if work.table_elements and _lacks_epilogue(work):
            function = Work("activation", work.precision, table_elements=work.table_elements)
            product = self._kernel_cost(work._replace(table_elements=0), reads + writes, cached_bytes)
            return product.then(self._kernel_cost(function, writes + writes))
        return self._kernel_cost(work, reads + writes, cached_bytes)

    def _kernel_cost(self, work: Work, accesses: tuple[Access, ...], cached_bytes: float = 0) -> Cost:
        hardware, kernel = self.hardware, KernelTimes(work, self.hardware)
        computing = scaled(kernel.parts(), work.steps)
        if work.is_inside_kernel:
            return Cost(total(computing), total(computing), bound="compute", parts=computing)
        weight_bytes = self.weight_bytes(work).stored - cached_bytes + work.operand_bytes
        if weight_bytes > hardware.sram_bytes:
            weight_bytes *= work.steps
        tensor_bytes = sum([one.bytes for one in accesses])
        off_chip_bytes = sum([one.bytes for one in accesses if not one.on_chip])
        spilled_bytes = sum([one.bytes for one in accesses if one.spilled and not one.on_chip])
        dram_rate = hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)

        passing = kernel.rated("sram", tensor_bytes / (hardware.cores * hardware.sram_bytes_per_cycle))
        loading = kernel.rated("weights", weight_bytes / hardware.weight_bytes_per_cycle)
        moving = kernel.rated("spills", spilled_bytes / dram_rate)
        moving += kernel.rated("activations", (off_chip_bytes - spilled_bytes) / dram_rate)
        launch_kind: WorkKind = "recurrent" if work.category == "recurrent" else "layer-overhead"
        launching = kernel.rated(launch_kind, hardware.layer_overhead_cycles * work.steps)
        parts = overlapped(overlapped(computing, passing), loading + moving, hardware.activation_overlap)
        bounds: list[tuple[float, Bound]] = [
            (total(computing), "compute"),
            (total(loading), "weights"),
            (max(total(moving), total(passing)), "activations"),
            (total(launching), "overhead"),
        ]
        dram_bytes = weight_bytes + off_chip_bytes
        return Cost(
            total(parts + launching),
            total(computing),
            dram_bytes,
            tensor_bytes + weight_bytes + dram_bytes,
            bound=max(bounds)[1],
            parts=parts + launching,
        )

    def map_onto_chip(self, plan: Plan) -> Plan:
        return with_attention_kernels(plan) if "attention" in self.device.toolchain.fusion else plan

    def resources(self, plan: Plan, npu_layers: Sequence[Layer]) -> Iterator[Resource]:
        yield from super().resources(plan, npu_layers)
        yield Resource("cores", ("cores",))


def _lacks_epilogue(work: Work) -> bool:
    """Return whether no convolution kernel ends in the layer's function, which then takes a second kernel.

    Depthwise kernels are taken to apply only rectifiers, and no convolution to apply a long function.
    """
    return work.category == "convolution" and (work.has_long_function or work.products[-1].depthwise)
