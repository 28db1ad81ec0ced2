"""The time of work on the host CPU, and of handing a tensor over between the host and the NPU."""

from typing import NamedTuple

from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Access, Cost
from npusweep.compiler.timing.cpu.layer_times import CpuSystem, CpuWeights, cpu_cost
from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind
from npusweep.ir.operators import kinds


def host_cost(work: Work, activation_bytes: int, hardware: Hardware, *, sram_bytes: int = 0) -> Cost:
    """Return the cost of a layer on the host, by the timing model `cpu`, in cycles of the NPU's clock.

    `sram_bytes` is the part of `activation_bytes` that is in SRAM. Measurements of whole networks say little
    about a host, so all its work counts as one of only two kinds.
    """
    host = hardware.host
    kind: WorkKind = "host-products" if work.macs else "host-elements"
    rate = hardware.work_rate(kind)
    on_chip_bytes = sram_bytes if hardware.io_on_chip else 0
    weight_bytes = work.raw_weight_bytes + work.scale_bytes
    bytes_per_cycle = host.bandwidth_gb_s * 1e3 / host.clock_mhz
    own = cpu_cost(
        work,
        (Access(on_chip_bytes, on_chip=True), Access(activation_bytes - on_chip_bytes)),
        CpuWeights(weight_bytes),
        CpuSystem(host, bytes_per_cycle, bytes_per_cycle, bytes_per_cycle),
        # A faster host is no reason to exceed a bandwidth.
        lambda part: min(1, rate) if WORK_KINDS[part].engine == "memory" else rate,
    )
    cycles, compute_cycles = (
        hardware.cycles_in(one / host.clock_mhz) for one in (own.cycles, own.compute_cycles)
    )
    bound = own.bound
    if hardware.io_on_chip:
        # A host that can reach the SRAM is on the NPU's chip, so it shares the NPU's ports to off-chip
        # memory.
        tensor_bytes = own.dram_bytes - weight_bytes
        port_cycles = weight_bytes / hardware.weight_bytes_per_cycle
        port_cycles += tensor_bytes / hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)
        overhead = hardware.cycles_in(host.operator_overhead_us) / rate
        if port_cycles > max(cycles - overhead, overhead):
            bound = "weights" if weight_bytes > tensor_bytes else "activations"
        cycles = max(cycles, port_cycles + overhead)
    return Cost(cycles, compute_cycles, own.dram_bytes, bound=bound, parts=((kind, cycles),))


def handover_cost(tensor_bytes: int, hardware: Hardware, *, waits: bool = True) -> Cost:
    """Return the cost of a hand-over: the copy over the link, if any, and the wait while the units switch."""
    host = hardware.host
    wait = hardware.cycles_in(host.handover_us) / hardware.work_rate("handover") if waits else 0
    if host.link_gb_s is None:
        return Cost(wait, parts=(("handover", wait),))
    copy = tensor_bytes / hardware.bytes_per_cycle(host.link_gb_s * hardware.work_rate("link"))
    return Cost(
        wait + copy,
        dram_bytes=tensor_bytes,
        bound="activations" if copy > wait else "overhead",
        parts=(("handover", wait), ("link", copy)),
    )


class Crossing(NamedTuple):
    """All that the cost of a group's hand-over depends on."""

    tensor_bytes: int
    waits: bool
    # The number of elements, if the tensors are outputs of the model.
    output_elements: int

    def cost(self, hardware: Hardware) -> Cost:
        cost = handover_cost(self.tensor_bytes, hardware, waits=self.waits)
        time_us = self.output_elements * hardware.output_conversion_ns / 1000
        cycles = hardware.cycles_in(time_us) / hardware.work_rate("handover")
        return cost.then(Cost(cycles, bound="activations", parts=(("handover", cycles),))) if cycles else cost


def crossing_of(plan: Plan, reader: Group) -> Crossing:
    handover = reader.handover
    assert handover, "the group has no hand-over"
    outputs = handover.tensors if isinstance(reader.main.kind, kinds.Output) else ()
    return Crossing(
        plan.handover_bytes(handover), handover.waits, sum(plan.extents[name].elements for name in outputs)
    )
