"""Whether a plan fits the device's memories, and the sentences that say why not, or why it is not known."""

from collections.abc import Iterator
from typing import NamedTuple

from npusweep.compiler.memory.lifetimes import NO_ROOM
from npusweep.compiler.plan.plan import Plan
from npusweep.devices.device import Device

# How each note begins that says why a model doesn't fit, or why that is not known.
MISFIT_NOTE = "Doesn't fit: "
UNKNOWN_FIT_NOTE = "Whether it fits is not known: "
_MIB = 1 << 20


class Capacity(NamedTuple):
    fits: bool | None
    weight_bytes: int
    notes: tuple[str, ...]


def capacity_findings(plan: Plan, device: Device) -> Capacity:
    weight_bytes = sum(buffer.bytes for buffer in plan.weights)
    off_chip_bytes = max(map(_off_chip_bytes, plan.paths))
    notes = tuple(_shortfalls(plan, device, weight_bytes, off_chip_bytes))
    fits: bool | None = not notes
    if fits and (unknown := _unknown_sizes(device, weight_bytes, off_chip_bytes)):
        fits, notes = None, (f"{UNKNOWN_FIT_NOTE}the device has no {unknown}.",)
    if plan.min_sram_bytes is None and device.hardware.activations_stay_on_chip:
        notes += ("The least SRAM is empty: with any amount, the network would take several contexts.",)
    elif plan.min_sram_bytes is None:
        notes += ("The least SRAM is empty: the device keeps no activation on chip.",)
    return Capacity(fits, weight_bytes, notes)


def _off_chip_bytes(plan: Plan) -> int:
    return max(plan.live_bytes("dram"), default=0)


def _live_bytes(plan: Plan) -> int:
    return max(map(sum, zip(plan.live_bytes("sram"), plan.live_bytes("dram"), strict=True)))


def _shortfalls(plan: Plan, device: Device, weight_bytes: int, off_chip_bytes: int) -> Iterator[str]:
    """Each way in which the model doesn't fit."""
    if device.hardware.flash_mib and weight_bytes > device.hardware.flash_mib * _MIB:
        yield f"{MISFIT_NOTE}weights take {weight_bytes / _MIB:,.1f} MiB of a {device.hardware.flash_mib:g} MiB flash."
    activations = (buffer for path in plan.paths for buffer in path.activations)
    barred = (one for one in activations if one.off_chip_reason not in (None, NO_ROOM))
    arena_bytes = max(path.arena_bytes for path in plan.paths)
    if device.hardware.dram_mib == 0 and (first := next(barred, None)):
        yield (
            f"{MISFIT_NOTE}`dram_mib` is 0, but '{first.tensors[0]}' must lie off chip, because "
            f"{first.off_chip_reason}. The latency is as if it could."
        )
    elif device.hardware.dram_mib == 0 and (off_chip_bytes or arena_bytes > device.hardware.sram_bytes):
        live_bytes = max(map(_live_bytes, plan.paths))
        needed_kib = max(live_bytes if off_chip_bytes else 0, plan.min_sram_bytes or 0) / 1024
        assumed = "the rest could go off chip" if off_chip_bytes else "each layer had the least that it needs"
        yield (
            f"{MISFIT_NOTE}activations take {needed_kib:,.0f} KiB of a {device.hardware.sram_kib:,g} KiB SRAM. "
            f"The latency is as if {assumed}."
        )
    needed_bytes = off_chip_bytes + (0 if device.hardware.flash_mib else weight_bytes)
    if device.hardware.dram_mib and needed_bytes > device.hardware.dram_mib * _MIB:
        yield f"{MISFIT_NOTE}it takes {needed_bytes / _MIB:,.1f} MiB of a {device.hardware.dram_mib:g} MiB DRAM."


def _unknown_sizes(device: Device, weight_bytes: int, off_chip_bytes: int) -> str | None:
    """The keys that would give the size of a memory that the plan uses."""
    if off_chip_bytes and device.hardware.dram_mib is None:
        return "`dram_mib`"
    if weight_bytes and not (device.hardware.flash_mib or device.hardware.dram_mib):
        return "`flash_mib`" if device.hardware.dram_mib == 0 else "`flash_mib` or `dram_mib`"
    return None
