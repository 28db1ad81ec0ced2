"""Decide whether a plan fits the device's memories."""

from collections.abc import Iterator
from typing import NamedTuple

from npusweep.analysis.notes.memory import (
    DoesNotFit,
    DramMissing,
    DramTooSmall,
    FitUnknown,
    FlashTooSmall,
    MemoryNote,
    MemoryShortfall,
    NoMinimumSram,
    SramTooSmall,
)
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Plan
from npusweep.devices.hardware import Hardware

_MIB = 1 << 20


class Capacity(NamedTuple):
    """Whether a plan fits (None if that is not known), the size of its weights, and notes on its memory."""

    fits: bool | None
    weight_bytes: int
    notes: tuple[MemoryNote, ...]


def check_capacity(plan: Plan, hardware: Hardware) -> Capacity:
    weight_bytes = sum(buffer.bytes for buffer in plan.weights)
    off_chip_bytes = max(map(_off_chip_bytes, plan.paths))
    notes = (NoMinimumSram(hardware.activations_stay_on_chip),) if plan.min_sram_bytes is None else ()
    if shortfalls := tuple(_shortfalls(plan, hardware, weight_bytes, off_chip_bytes)):
        return Capacity(False, weight_bytes, (DoesNotFit(shortfalls), *notes))
    if missing_keys := _missing_size_keys(hardware, weight_bytes, off_chip_bytes):
        return Capacity(None, weight_bytes, (FitUnknown(missing_keys), *notes))
    return Capacity(True, weight_bytes, notes)


def _off_chip_bytes(plan: Plan) -> int:
    """Return the peak size of the activations that are live in DRAM."""
    return max(plan.live_bytes("dram"), default=0)


def _live_bytes(plan: Plan) -> int:
    """Return the peak size of the activations that are live in SRAM and DRAM together."""
    return max(map(sum, zip(plan.live_bytes("sram"), plan.live_bytes("dram"), strict=True)))


def _shortfalls(
    plan: Plan, hardware: Hardware, weight_bytes: int, off_chip_bytes: int
) -> Iterator[MemoryShortfall]:
    if hardware.flash_mib and weight_bytes > hardware.flash_mib * _MIB:
        yield FlashTooSmall(weight_bytes, hardware.flash_mib)
    activations = (buffer for path in plan.paths for buffer in path.activations)
    forced_off_chip = (
        DramMissing(one.tensors[0], one.off_chip_reason)
        for one in activations
        if one.off_chip_reason and one.off_chip_reason != OffChipReason.NO_ROOM
    )
    arena_bytes = max(path.arena_bytes for path in plan.paths)
    if hardware.dram_mib == 0 and (first := next(forced_off_chip, None)):
        yield first
    elif hardware.dram_mib == 0 and (off_chip_bytes or arena_bytes > hardware.sram_bytes):
        live_bytes = max(map(_live_bytes, plan.paths))
        sram_bytes = max(live_bytes if off_chip_bytes else 0, plan.min_sram_bytes or 0)
        yield SramTooSmall(sram_bytes, hardware.sram_kib, spills=off_chip_bytes > 0)
    dram_bytes = off_chip_bytes + (0 if hardware.flash_mib else weight_bytes)
    if hardware.dram_mib and dram_bytes > hardware.dram_mib * _MIB:
        yield DramTooSmall(dram_bytes, hardware.dram_mib)


def _missing_size_keys(hardware: Hardware, weight_bytes: int, off_chip_bytes: int) -> tuple[str, ...]:
    """Return the keys that could give the size of a memory that the plan uses, if that size is not known."""
    if off_chip_bytes and hardware.dram_mib is None:
        return ("dram_mib",)
    if weight_bytes and not (hardware.flash_mib or hardware.dram_mib):
        return ("flash_mib",) if hardware.dram_mib == 0 else ("flash_mib", "dram_mib")
    return ()
