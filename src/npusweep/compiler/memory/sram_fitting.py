"""On a device with cascades, turn the plan for ample SRAM into the fastest one that fits."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.memory.addresses import Arena, in_gaps, packed
from npusweep.compiler.memory.cascades import rolling_bytes, steps_of
from npusweep.compiler.memory.lifetimes import (
    Draft,
    drafts_of,
    keep_off_chip,
    merged_in_place,
    overwritable,
    pad_for_layouts,
)
from npusweep.compiler.memory.memory_search import MemorySearch
from npusweep.compiler.memory.sram_demand import SramDemand
from npusweep.compiler.memory.stretches import PricedStep, Stretch
from npusweep.compiler.plan.plan import Buffer, Group, Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device

# How often the search runs again with less, when gaps between buffers make its plan too large.
_RETRIES = 8
# A buffer may leave though it would fit: weights may need the room more, or a cascade may end off chip.
_OTHER_USES = "the plan has other uses for the SRAM"


class _Layout(NamedTuple):
    """Stretches, with the buffers that they come to."""

    stretches: Sequence[Stretch]
    activations: list[Draft]
    staging: list[Draft]
    arena: Arena


def fit_into_sram(plan: Plan, costs: CostModel) -> Plan:
    """With nowhere to spill to, a model that doesn't fit is planned as if each step had what it needs."""
    device = costs.device
    if not device.toolchain.cascades:
        return plan
    demand = costs.reused(_demand_of, plan.groups, plan.extents, plan.activations)
    steps = demand.steps
    search = MemorySearch(
        demand,
        [PricedStep(step, plan, costs) for step in steps],
        device.toolchain.cascade_ends_off_chip and device.hardware.dram_mib != 0,
    )

    def laid_out(stretches: Sequence[Stretch]) -> _Layout:
        return _laid_out(stretches, demand)

    smallest = costs.reused(_smallest, demand)
    budget_bytes, may_spill, chosen = device.hardware.sram_bytes, device.hardware.dram_mib != 0, smallest
    if smallest.arena.bytes > budget_bytes and not may_spill:
        needed_bytes = [one.sram_bytes for one in smallest.stretches for _ in one.run.schedules]
        chosen = laid_out(
            search.fastest(budget_bytes, may_spill=False, needed_bytes=needed_bytes) or smallest.stretches
        )
    else:
        for attempt in range(_RETRIES + 1):
            if attempt == _RETRIES and smallest.arena.bytes > device.hardware.sram_bytes:
                budget_bytes = 0
            if not (stretches := search.fastest(budget_bytes, may_spill=may_spill)):
                break
            if (trial := laid_out(stretches)).arena.bytes <= device.hardware.sram_bytes:
                chosen = trial
                break
            budget_bytes = max(stretch.sram_bytes for stretch in stretches) - 1

    groups = list(plan.groups)
    for first, last, run, *_ in chosen.stretches:
        cascade = (steps[first].position, steps[last].position) if last > first else None
        for step, schedule in zip(steps[first : last + 1], run.schedules, strict=True):
            groups[step.position] = step.group._replace(schedule=schedule, cascade=cascade)
    offsets, pieces = chosen.arena.offsets, in_gaps(chosen.staging, chosen.arena)
    return replace(
        plan,
        groups=tuple(groups),
        activations=tuple(draft.buffer(offsets.get(draft)) for draft in chosen.activations),
        staging=tuple(piece.buffer(offset) for piece, offset in pieces.offsets.items()),
        arena_bytes=pieces.bytes,
        min_sram_bytes=smallest.arena.bytes if device.hardware.activations_stay_on_chip else None,
        short_of_sram=chosen.stretches is not search.ample,
    )


def _demand_of(
    device: Device, groups: Sequence[Group], extents: Mapping[str, Extent], activations: Sequence[Buffer]
) -> SramDemand:
    drafts = drafts_of(groups, extents)
    keep_off_chip(drafts, device)
    pad_for_layouts(drafts, groups, extents, device, chosen=True)
    layouts = {name: buffer.layout for buffer in activations for name in buffer.tensors}
    for draft in drafts:
        draft.layout = layouts[draft.tensors[0]]
    return SramDemand(
        steps_of(groups, drafts), drafts, overwritable(groups, drafts) if device.toolchain.in_place else {}
    )


def _smallest(device: Device, demand: SramDemand) -> _Layout:
    return _laid_out(demand.smallest(), demand)


def _laid_out(stretches: Sequence[Stretch], demand: SramDemand) -> _Layout:
    copies = {draft: draft.copy() for draft in demand.drafts}
    # A cascade's groups take turns, so whatever one of them needs is live for all.
    spans: dict[int, tuple[int, int]] = {}
    staging, pairs = [], []
    for first, last, run, spilled, _ in stretches:
        steps = demand.steps[first : last + 1]
        span = (steps[0].position, steps[-1].position)
        spans.update(dict.fromkeys(range(span[0], span[1] + 1), span))
        for draft in spilled:
            copies[draft].off_chip_reason = _OTHER_USES
        for step, rows in zip(steps[1:], run.rolling_rows, strict=True):
            assert step.link
            copies[step.link].bytes, copies[step.link].rolling_rows = rolling_bytes(step, rows), rows
        for step, schedule in zip(steps, run.schedules, strict=True):
            if schedule.staged_bytes:
                name = step.group.main.name
                staging.append(
                    Draft([name], *span, schedule.staged_bytes, step.group.work.weight_bits, on_npu=True)
                )
        if first == last and (pair := demand.in_place.get(span[0])) and spilled.isdisjoint(pair):
            pairs.append((copies[pair[0]], copies[pair[1]]))
    for draft in copies.values():
        draft.first_group = spans.get(draft.first_group, (draft.first_group,))[0]
        draft.last_group = spans.get(draft.last_group, (draft.last_group,))[-1]
    activations = merged_in_place(list(copies.values()), pairs)
    arena = packed([draft for draft in activations if not draft.off_chip_reason])
    return _Layout(stretches, activations, staging, arena)
