"""The time of work on the host CPU, and of handing a tensor over between the host and the NPU."""

from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Bound, Cost
from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WorkKind

# The number of operations per element, for the categories that need more than one.
_OPERATIONS_PER_ELEMENT = {"softmax": 4, "normalization": 3}


def host_cost(work: Work, activation_bytes: int, hardware: Hardware, *, sram_bytes: int = 0) -> Cost:
    """Return the cost of a layer on the host, by a roofline model, since only the host's rates are known.

    `sram_bytes` is the part of `activation_bytes` that is in SRAM.
    """
    host = hardware.host
    elements = work.elements * work.steps * _OPERATIONS_PER_ELEMENT.get(work.category or "", 1)
    elements += sum(loops.pixels * loops.channels * loops.taps for loops in work.poolings)
    per_element = host.cycles_per_copied_element if work.category == "movement" else host.cycles_per_element
    kind: WorkKind = "host-products" if work.macs else "host-elements"
    speed = hardware.work_rate(kind)
    compute_cycles = hardware.cycles_in(
        (work.macs / host.macs_per_cycle + elements * per_element) / host.clock_mhz / speed
    )
    weight_bytes = work.raw_weight_bytes + work.scale_bytes
    # A faster host is no reason to exceed a bandwidth.
    rate = hardware.bytes_per_cycle(host.bandwidth_gb_s) * min(1, speed)
    overhead = hardware.cycles_in(host.operator_overhead_us) / speed
    moved_bytes = weight_bytes + activation_bytes
    transfer_cycles, dram_bytes = moved_bytes / rate, moved_bytes
    if hardware.io_on_chip:
        # A host that can reach the SRAM is on the NPU's chip, so it shares the NPU's ports to off-chip
        # memory.
        dram_bytes -= sram_bytes
        port_cycles = weight_bytes / hardware.weight_bytes_per_cycle
        port_cycles += (activation_bytes - sram_bytes) / hardware.bytes_per_cycle(
            hardware.dram_bandwidth_gb_s
        )
        transfer_cycles = max(transfer_cycles, port_cycles)
    bounds: list[tuple[float, Bound]] = [
        (compute_cycles, "compute"),
        (transfer_cycles, "weights" if weight_bytes > activation_bytes else "activations"),
        (overhead, "overhead"),
    ]
    cycles = max(compute_cycles, transfer_cycles) + overhead
    return Cost(cycles, compute_cycles, dram_bytes, bound=max(bounds)[1], parts=((kind, cycles),))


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
