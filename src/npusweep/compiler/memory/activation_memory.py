"""Give activations their buffers, and decide by their lifetimes which stay on chip."""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.memory.addresses import packed
from npusweep.compiler.memory.lifetimes import (
    NO_ROOM,
    Draft,
    drafts_of,
    extents_of,
    keep_off_chip,
    merged_in_place,
    overwritable,
    pad_for_layouts,
)
from npusweep.compiler.memory.occupancy import Occupancy
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device


@reusable
def place_activations(plan: Plan, device: Device) -> Plan:
    """A device with cascades or a pipeline gets ample SRAM here, and a later pass fits the plan into it."""
    plan = replace(plan, extents=plan.extents or extents_of(plan))
    drafts = drafts_of(plan.groups, plan.extents)
    keep_off_chip(drafts, device)
    if device.toolchain.cascades or timing_model(device).PLACES_ACTIVATIONS:
        groups = tuple(
            group._replace(schedule=None, cascade=None) if group.schedule else group for group in plan.groups
        )
        return replace(
            plan, groups=groups, activations=tuple(draft.buffer(None) for draft in drafts), staging=()
        )
    pad_for_layouts(drafts, plan.groups, plan.extents, device, chosen=False)
    if device.toolchain.in_place:
        drafts = merged_in_place(drafts, overwritable(plan.groups, drafts).values())
    wanted = [draft for draft in drafts if not draft.off_chip_reason]
    whole = arena = packed(wanted)
    if whole.bytes > device.hardware.sram_bytes:
        needs = _needed_bytes(wanted, len(plan.groups))
        kept = sorted(
            (draft for draft in wanted if needs[draft] <= device.hardware.sram_bytes), key=needs.__getitem__
        )
        # Gaps between the buffers may cost the room of the neediest.
        while (arena := packed(kept)).bytes > device.hardware.sram_bytes:
            kept = [draft for draft in kept if needs[draft] < needs[kept[-1]]]
    for draft in wanted:
        draft.off_chip_reason = None if draft in arena.offsets else NO_ROOM
    return replace(
        plan,
        activations=tuple(draft.buffer(arena.offsets.get(draft)) for draft in drafts),
        arena_bytes=arena.bytes,
        min_sram_bytes=whole.bytes if device.hardware.activations_stay_on_chip else None,
    )


def _needed_bytes(drafts: Sequence[Draft], group_count: int) -> dict[Draft, int]:
    """The SRAM in which each buffer always fits beside all smaller ones.

    This leaves some room unused, but unlike first-fit it never evicts a buffer because the SRAM grew.
    """
    occupancy = Occupancy(group_count)
    return {
        draft: occupancy.add(draft.first_group, draft.last_group, draft.bytes)
        for draft in sorted(drafts, key=lambda draft: draft.bytes)
    }
