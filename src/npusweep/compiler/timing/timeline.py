"""Time a finished plan: its layers, conversions, hand-overs and fixed overhead, in running order."""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Any, NamedTuple

from npusweep.compiler.plan.plan import Group, Handover, LayoutChange, Place, Plan
from npusweep.compiler.plan.work import Unit
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.frame_queue import queued_interval
from npusweep.compiler.timing.host import crossing_of
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.model import Event, PlanTimes, Transfer
from npusweep.compiler.timing.work_times import WorkTimes, work_times
from npusweep.devices.device import Device


class Timeline(NamedTuple):
    """The rows and totals of one inference. `fps` is None if the inference takes no time."""

    layers: tuple[Layer, ...]
    latency_ms: float
    fps: float | None
    # The number of contexts that a dataflow chip loads in turn. It is None on any other chip.
    contexts: int | None
    # The milliseconds of each kind of work in the latency, and in the time between two frames.
    latency_work_ms: WorkTimes
    interval_work_ms: WorkTimes


def time_plan(plan: Plan, costs: CostModel, *, frames: int = 1) -> Timeline:
    """Return the timeline of one inference.

    On most chips, the groups run one after another, and an inference starts when the previous one has ended.
    On a dataflow chip, they run as a pipeline.

    `frames` is the runtime's batch: the number of frames that a dataflow chip passes through each context
    before it loads the next context. It changes only `fps`, and only if there are several contexts.
    """
    if frames < 1:
        raise ValueError(f"frames should be at least 1, not {frames}.")
    device = costs.device
    times = costs.timing.plan_times(plan, frames)
    live = list(zip(plan.live_bytes("sram"), plan.live_bytes("dram"), strict=True))
    events = list(_events(plan, costs, times))
    layers = [_layer(event, plan, live, device) for event in events]
    latency_ms = fsum(layer.latency_ms for layer in layers)
    latency_work_ms, interval_work_ms = _work_ms(events, times, costs)
    interval_ms = fsum(interval_work_ms.values()) if costs.timing.overlaps_frames else latency_ms
    fps = 1000 / interval_ms if interval_ms else None
    return Timeline(tuple(layers), latency_ms, fps, times.contexts, latency_work_ms, interval_work_ms)


def work_ms_of(plan: Plan, costs: CostModel, frames: int = 1) -> tuple[WorkTimes, WorkTimes]:
    """Return a timeline's `latency_work_ms` and `interval_work_ms`, without building its rows."""
    times = costs.timing.plan_times(plan, frames)
    return _work_ms(list(_events(plan, costs, times)), times, costs)


def layer_work_ms(plan: Plan, costs: CostModel) -> list[tuple[str, WorkTimes]]:
    """Return the name of each of the timeline's rows, with the milliseconds of each kind of work in it."""
    cycle_ms = costs.device.hardware.milliseconds(1)
    return [
        (_description(event, plan)["layer"], work_times([(event.cost.parts, event.repeats * cycle_ms)]))
        for event in _events(plan, costs, costs.timing.plan_times(plan, 1))
    ]


def _work_ms(events: Sequence[Event], times: PlanTimes, costs: CostModel) -> tuple[WorkTimes, WorkTimes]:
    cycle_ms = costs.device.hardware.milliseconds(1)
    latency = work_times([(event.cost.parts, event.repeats * cycle_ms) for event in events])
    interval = times.frame_interval(events) or queued_interval(events, costs.device.hardware)
    return latency, latency if interval is None else work_times([(interval, cycle_ms)])


def latency_ms_of(plan: Plan, costs: CostModel) -> float:
    """Return the latency that `time_plan` would give, without the work of building the timeline's rows."""
    device = costs.device
    times = costs.timing.plan_times(plan, 1)
    return fsum(
        [
            device.hardware.milliseconds(event.cost.cycles) * event.repeats
            for event in _events(plan, costs, times)
        ]
    )


def group_latencies_ms(plan: Plan, costs: CostModel) -> list[float]:
    """Return the time of each group, including the conversions and the hand-over that precede it."""
    device = costs.device
    times = costs.timing.plan_times(plan, 1)
    latencies_ms = [0.0] * len(plan.groups)
    for event in _events(plan, costs, times):
        if event.position is not None:
            latencies_ms[event.position] += device.hardware.milliseconds(event.cost.cycles) * event.repeats
    return latencies_ms


def _events(plan: Plan, costs: CostModel, times: PlanTimes) -> Iterator[Event]:
    """Return the events of one inference, which may split its batch over several runs of the graph."""
    once = _events_of_graph(plan, costs, times)
    return once if plan.runs == 1 else (event._replace(repeats=event.repeats * plan.runs) for event in once)


def _events_of_graph(plan: Plan, costs: CostModel, times: PlanTimes) -> Iterator[Event]:
    """Yield the events of one run of the graph, ending with the fixed overhead.

    A conversion or a hand-over that costs nothing has no event.
    """
    device = costs.device
    for position, group in enumerate(plan.groups):
        for change in group.layout_changes:
            place = Place.of(plan.buffer_of[change.tensor])
            unit, cost = costs.conversion(plan.extents[change.tensor], change.source, change.target, place)
            if cost.cycles:
                yield Event(change, position, unit, cost, change.repeats)
        if group.handover and (cost := crossing_of(plan, group).cost(device.hardware)).cycles:
            yield Event(group.handover, position, "host", cost, group.main.repeats)
        if position in times.transfers_before:
            yield from _transfer_events(times.transfers_before[position], position)
        if group.unit is not None:
            cost = times.group_costs.get(position) or costs.prices(plan, position).cost(group.schedule)
            yield Event(group, position, group.unit, cost, group.main.repeats)
        if position in times.transfers_after:
            yield from _transfer_events(times.transfers_after[position], position)
    if device.hardware.inference_overhead_us:
        cycles = device.hardware.cycles_in(device.hardware.overhead_us(plan.precisions.main.precision))
        yield Event(None, None, "host", Cost(cycles, parts=(("inference-overhead", cycles),)))


def _transfer_events(transfers: Sequence[Transfer], position: int) -> Iterator[Event]:
    return (Event(one, position, "npu", one.cost) for one in transfers if one.cost.cycles)


def _layer(event: Event, plan: Plan, live: Sequence[tuple[int, int]], device: Device) -> Layer:
    """Return the timeline's row for one event.

    `live` has the bytes in use on chip and off chip during each group. All of a group's rows show the same
    use.
    """
    cost, repeats = event.cost, event.repeats
    macs = event.what.work.macs if isinstance(event.what, Group) else 0
    energy_mj = _energy_mj(cost, macs, event.unit, device)
    on_chip_bytes, off_chip_bytes = (0, 0) if event.position is None else live[event.position]
    # A plan with cascades already has a buffer for everything that it keeps on chip, so tiles add nothing.
    tile_bytes = 0 if device.toolchain.cascades else cost.buffer_bytes
    sram_bytes = int(min(device.hardware.sram_bytes, on_chip_bytes + tile_bytes))
    if device.hardware.dram_mib == 0:
        # The device has no DRAM to spill to, so the row shows the SRAM that would be needed, even if it is
        # too much.
        sram_bytes = max(sram_bytes, on_chip_bytes + off_chip_bytes)
    return Layer(
        unit=device.hardware.processor if event.unit == "npu" else "host",
        macs=macs * repeats,
        compute_cycles=round(cost.compute_cycles * repeats),
        cycles=round(cost.cycles * repeats),
        latency_ms=device.hardware.milliseconds(cost.cycles) * repeats,
        dram_bytes=round(cost.dram_bytes * repeats),
        bound=cost.bound,
        sram_bytes=sram_bytes,
        energy_mj=None if energy_mj is None else energy_mj * repeats,
        **_description(event, plan),
    )


def _description(event: Event, plan: Plan) -> dict[str, Any]:
    """Return the columns that identify an event's row, such as its name, operator and layout."""
    if event.position is None:
        return {"layer": "inference overhead", "op": "Overhead", "layout": None, "role": "overhead"}
    group = plan.groups[event.position]
    node = group.main
    match event.what:
        case LayoutChange(tensor, source, target):
            return {
                "layer": f"{tensor} to {target}",
                "op": "Conversion",
                "layout": target.value,
                "role": "conversion",
                "tensor": tensor,
                "from_layout": source.value,
                "tensor_bytes": plan.extents[tensor].bytes_in(target),
                "forced_by": node.name,
            }
        case Handover():
            return {
                "layer": f"hand-over for {node.name}",
                "op": "Handover",
                "layout": None,
                "role": "handover",
            }
        case Transfer(name, op):
            return {"layer": name, "op": op, "layout": None, "role": "context"}
    layout = group.layout
    return {
        "layer": node.name,
        "op": node.op,
        "layout": None if layout is None else layout.value,
        "fused": tuple([name for node in group.nodes for name in (node.name, *node.merged)][1:]),
        "fallback_reason": group.fallback_reason,
    }


def _energy_mj(cost: Cost, macs: int, unit: Unit, device: Device) -> float | None:
    energy = device.energy
    if energy is None:
        return None
    picojoules = cost.dram_bytes * (energy.dram_pj_per_byte or 0)
    if unit == "npu":
        picojoules += macs * (energy.mac_pj or 0) + cost.sram_traffic_bytes * (energy.sram_pj_per_byte or 0)
    return picojoules * 1e-9 + (energy.static_mw or 0) * device.hardware.milliseconds(cost.cycles) * 1e-3
