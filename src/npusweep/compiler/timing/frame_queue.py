"""The time between frames on a chip whose runtime keeps a queue of frames, so that several are under way."""

from collections.abc import Sequence

from npusweep.compiler.timing.model import Event
from npusweep.compiler.timing.work_times import Parts, scaled, total
from npusweep.devices.hardware import Hardware


def queued_interval(events: Sequence[Event], hardware: Hardware) -> Parts | None:
    """Return the cycles of the busiest resource for one frame, or None if frames run one at a time.

    The NPU's copies, the host, the link and the off-chip memory all work at once, on different frames.
    """
    if hardware.parallel_frames is None:
        return None
    npu, host = (
        tuple(part for one in events if one.unit == unit for part in scaled(one.cost.parts, one.repeats))
        for unit in ("npu", "host")
    )
    off_chip_bytes = sum(one.cost.dram_bytes * one.repeats for one in events if one.unit == "npu")
    bandwidth_gb_s = max(hardware.dram_bandwidth_gb_s, hardware.weight_bandwidth_gb_s or 0)
    memory_cycles = off_chip_bytes / hardware.bytes_per_cycle(bandwidth_gb_s)
    resources: list[Parts] = [
        scaled(npu, 1 / hardware.parallel_frames),
        tuple(part for part in host if part[0] != "link"),
        tuple(part for part in host if part[0] == "link"),
        (("activations", memory_cycles / hardware.work_rate("activations")),),
    ]
    return max(resources, key=total)
