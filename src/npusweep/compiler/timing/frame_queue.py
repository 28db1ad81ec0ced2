"""The time between frames on a chip whose runtime keeps a queue of frames, so that several are under way."""

from collections.abc import Sequence

from npusweep.compiler.timing.model import Event
from npusweep.compiler.timing.work_times import Parts, scaled, total
from npusweep.devices.hardware import Hardware

# Each copy of the NPU has a thread on the host, which starts its frames and takes their results.
_WORK_OF_THREADS = ("inference-overhead", "handover")


def queued_interval(events: Sequence[Event], hardware: Hardware) -> Parts | None:
    """Return the cycles of the busiest resource for one frame, or None if frames run one at a time.

    The NPU's copies, the host and the link all work at once, on different frames.
    """
    copies = hardware.parallel_frames
    if copies is None:
        return None
    npu, host = (
        tuple(part for one in events if one.unit == unit for part in scaled(one.cost.parts, one.repeats))
        for unit in ("npu", "host")
    )
    off_chip_bytes = sum(one.cost.dram_bytes * one.repeats for one in events if one.unit == "npu")
    bandwidth_gb_s = max(hardware.dram_bandwidth_gb_s, hardware.weight_bandwidth_gb_s or 0)
    memory_cycles = off_chip_bytes / hardware.bytes_per_cycle(
        bandwidth_gb_s * hardware.work_rate("activations")
    )
    waiting: Parts = (("activations", memory_wait(total(npu), memory_cycles, copies)),)
    resources: list[Parts] = [
        scaled(npu + waiting, 1 / copies),
        tuple(
            (kind, cycles / copies if kind in _WORK_OF_THREADS else cycles)
            for kind, cycles in host
            if kind != "link"
        ),
        tuple(part for part in host if part[0] == "link"),
    ]
    return max(resources, key=total)


def memory_wait(frame_cycles: float, memory_cycles: float, copies: int) -> float:
    """Return the cycles for which a frame waits while the other copies use the off-chip memory.

    A frame alone takes `frame_cycles`, and keeps the memory busy for `memory_cycles` of them. This is the
    mean value analysis of a closed queue: a transfer finds as many others ahead of it as there would be on
    average with one copy fewer.
    """
    if not memory_cycles:
        return 0
    memory_cycles, wait = min(memory_cycles, frame_cycles), 0.0
    for others in range(1, copies):
        wait = memory_cycles * others * (memory_cycles + wait) / (frame_cycles + wait)
    return wait
