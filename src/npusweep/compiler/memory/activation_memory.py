"""Give activations their buffers, and decide from the buffers' lifetimes which of them stay on chip."""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.memory.addresses import packed
from npusweep.compiler.memory.lifetimes import (
    LiveRange,
    extents_of,
    keep_off_chip,
    live_ranges_of,
    merged_in_place,
    overwritable,
    pad_for_layouts,
)
from npusweep.compiler.memory.occupancy import Occupancy
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device


@reusable
def place_activations(plan: Plan, device: Device) -> Plan:
    """Create the activation buffers, and put as many of them in SRAM as fit.

    A device with cascades or a pipeline is treated here as if its SRAM were unlimited, because a later pass
    fits its plan into the real SRAM.
    """
    plan = replace(plan, extents=plan.extents or extents_of(plan))
    live_ranges = live_ranges_of(plan.groups, plan.extents)
    keep_off_chip(live_ranges, device)
    if device.toolchain.cascades or timing_model(device).PLACES_ACTIVATIONS:
        groups = tuple(
            group._replace(schedule=None, cascade=None) if group.schedule else group for group in plan.groups
        )
        return replace(
            plan,
            groups=groups,
            activations=tuple(live_range.buffer(None) for live_range in live_ranges),
            staging=(),
        )
    pad_for_layouts(live_ranges, plan.groups, plan.extents, device, chosen=False)
    if device.toolchain.in_place:
        live_ranges = merged_in_place(live_ranges, overwritable(plan.groups, live_ranges).values())
    wanted = [live_range for live_range in live_ranges if not live_range.off_chip_reason]
    whole = arena = packed(wanted)
    if whole.bytes > device.hardware.sram_bytes:
        needs = _needed_bytes(wanted, len(plan.groups))
        kept = sorted(
            (live_range for live_range in wanted if needs[live_range] <= device.hardware.sram_bytes),
            key=needs.__getitem__,
        )
        # Fragmentation may make the packing too large. The buffers that need the most SRAM are then dropped
        # first.
        while (arena := packed(kept)).bytes > device.hardware.sram_bytes:
            kept = [live_range for live_range in kept if needs[live_range] < needs[kept[-1]]]
    for live_range in wanted:
        live_range.off_chip_reason = None if live_range in arena.offsets else OffChipReason.NO_ROOM
    return replace(
        plan,
        activations=tuple(live_range.buffer(arena.offsets.get(live_range)) for live_range in live_ranges),
        arena_bytes=arena.bytes,
        min_sram_bytes=whole.bytes if device.hardware.activations_stay_on_chip else None,
    )


def _needed_bytes(live_ranges: Sequence[LiveRange], group_count: int) -> dict[LiveRange, int]:
    """Return, for each buffer, the size of SRAM in which it fits beside all smaller buffers.

    Choosing buffers by this size leaves some SRAM unused. But unlike first-fit, it never evicts a buffer
    because the SRAM has grown.
    """
    occupancy = Occupancy(group_count)
    return {
        live_range: occupancy.add(live_range.first_group, live_range.last_group, live_range.bytes)
        for live_range in sorted(live_ranges, key=lambda live_range: live_range.bytes)
    }
