"""Turn a plan for unlimited SRAM into the fastest plan that fits, on a device with cascades."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.memory.addresses import Arena, in_gaps, packed
from npusweep.compiler.memory.cascades import rolling_bytes, scheduled_layers
from npusweep.compiler.memory.lifetimes import (
    LiveRange,
    keep_off_chip,
    live_ranges_of,
    merged_in_place,
    overwritable,
    pad_for_layouts,
)
from npusweep.compiler.memory.memory_search import MemorySearch
from npusweep.compiler.memory.segments import PricedLayer, Segment
from npusweep.compiler.memory.sram_demand import SramDemand
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Buffer, Group, Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device

# The number of times that the search is repeated with a smaller budget, if fragmentation makes its plan too
# large for the SRAM.
_RETRIES = 8


class _Allocation(NamedTuple):
    """A plan's segments, with the buffers that they need and the addresses of the activations in SRAM."""

    segments: Sequence[Segment]
    activations: list[LiveRange]
    staging: list[LiveRange]
    arena: Arena


def fit_into_sram(plan: Plan, costs: CostModel) -> Plan:
    """Choose the cascades, spills and staged weights with which the plan fits in SRAM and runs fastest.

    If the model doesn't fit and the device has no DRAM to spill to, each layer is planned as if it had the
    SRAM that it needs.
    """
    device = costs.device
    if not device.toolchain.cascades:
        return plan
    demand = costs.reused(_demand_of, plan.groups, plan.extents, plan.activations)
    layers = demand.layers
    search = MemorySearch(
        demand,
        [PricedLayer(layer, plan, costs) for layer in layers],
        device.toolchain.cascade_ends_off_chip and device.hardware.dram_mib != 0,
    )

    def allocated(segments: Sequence[Segment]) -> _Allocation:
        return _allocation(segments, demand)

    smallest = costs.reused(_smallest, demand)
    budget_bytes, may_spill, chosen = device.hardware.sram_bytes, device.hardware.dram_mib != 0, smallest
    if smallest.arena.bytes > budget_bytes and not may_spill:
        needed_bytes = [one.sram_bytes for one in smallest.segments for _ in one.schedule.layer_schedules]
        chosen = allocated(
            search.fastest(budget_bytes, may_spill=False, needed_bytes=needed_bytes) or smallest.segments
        )
    else:
        for attempt in range(_RETRIES + 1):
            if attempt == _RETRIES and smallest.arena.bytes > device.hardware.sram_bytes:
                budget_bytes = 0
            if not (segments := search.fastest(budget_bytes, may_spill=may_spill)):
                break
            if (trial := allocated(segments)).arena.bytes <= device.hardware.sram_bytes:
                chosen = trial
                break
            budget_bytes = max(segment.sram_bytes for segment in segments) - 1

    groups = list(plan.groups)
    for segment in chosen.segments:
        first, last = segment.first, segment.last
        cascade = (layers[first].position, layers[last].position) if last > first else None
        for layer, schedule in zip(layers[first : last + 1], segment.schedule.layer_schedules, strict=True):
            groups[layer.position] = layer.group._replace(schedule=schedule, cascade=cascade)
    offsets, pieces = chosen.arena.offsets, in_gaps(chosen.staging, chosen.arena)
    return replace(
        plan,
        groups=tuple(groups),
        activations=tuple(live_range.buffer(offsets.get(live_range)) for live_range in chosen.activations),
        staging=tuple(piece.buffer(offset) for piece, offset in pieces.offsets.items()),
        arena_bytes=pieces.bytes,
        min_sram_bytes=smallest.arena.bytes if device.hardware.activations_stay_on_chip else None,
        short_of_sram=chosen.segments is not search.unconstrained,
    )


def _demand_of(
    device: Device, groups: Sequence[Group], extents: Mapping[str, Extent], activations: Sequence[Buffer]
) -> SramDemand:
    live_ranges = live_ranges_of(groups, extents)
    keep_off_chip(live_ranges, device)
    pad_for_layouts(live_ranges, groups, extents, device, chosen=True)
    layouts = {name: buffer.layout for buffer in activations for name in buffer.tensors}
    for live_range in live_ranges:
        live_range.layout = layouts[live_range.tensors[0]]
    return SramDemand(
        scheduled_layers(groups, live_ranges),
        live_ranges,
        overwritable(groups, live_ranges) if device.toolchain.in_place else {},
    )


def _smallest(device: Device, demand: SramDemand) -> _Allocation:
    return _allocation(demand.smallest(), demand)


def _allocation(segments: Sequence[Segment], demand: SramDemand) -> _Allocation:
    copies = {live_range: live_range.copy() for live_range in demand.live_ranges}
    # The groups of a cascade take turns, so a buffer that any of them needs is live during the whole cascade.
    spans: dict[int, tuple[int, int]] = {}
    staging, pairs = [], []
    for segment in segments:
        layers = demand.layers[segment.first : segment.last + 1]
        span = (layers[0].position, layers[-1].position)
        spans.update(dict.fromkeys(range(span[0], span[1] + 1), span))
        for live_range in segment.spilled:
            copies[live_range].off_chip_reason = OffChipReason.OTHER_USES
        for layer, rows in zip(layers[1:], segment.schedule.rolling_rows, strict=True):
            assert layer.link
            copies[layer.link].bytes, copies[layer.link].rolling_rows = rolling_bytes(layer, rows), rows
        for layer, schedule in zip(layers, segment.schedule.layer_schedules, strict=True):
            if schedule.staged_bytes:
                name = layer.group.main.name
                staging.append(
                    LiveRange([name], *span, schedule.staged_bytes, layer.group.work.weight_bits, on_npu=True)
                )
        if len(layers) == 1 and (pair := demand.in_place.get(span[0])) and segment.spilled.isdisjoint(pair):
            pairs.append((copies[pair[0]], copies[pair[1]]))
    for live_range in copies.values():
        live_range.first_group = spans.get(live_range.first_group, (live_range.first_group,))[0]
        live_range.last_group = spans.get(live_range.last_group, (live_range.last_group,))[-1]
    activations = merged_in_place(list(copies.values()), pairs)
    arena = packed([live_range for live_range in activations if not live_range.off_chip_reason])
    return _Allocation(segments, activations, staging, arena)
