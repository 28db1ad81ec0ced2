"""Time a finished plan: its layers, conversions, hand-overs and fixed overhead, in running order."""

from collections.abc import Iterator, Sequence
from math import fsum
from typing import Any, NamedTuple

from npusweep.devices.device import Device
from npusweep.plan.plan import Handover, Plan
from npusweep.plan.work import Unit
from npusweep.timing.cost import Cost
from npusweep.timing.cost_model import CostModel
from npusweep.timing.host import handover_cost
from npusweep.timing.layer import Layer
from npusweep.timing.pipeline import PipelineTimes, Transfer, pipeline_times


class Timeline(NamedTuple):
    """One inference. `fps` is None if it takes no time."""

    layers: tuple[Layer, ...]
    latency_ms: float
    fps: float | None
    # On a dataflow chip, the parts of the network that are loaded in turn.
    contexts: int | None = None


def time_plan(plan: Plan, costs: CostModel, *, frames: int = 1) -> Timeline:
    """Groups run one after another, and an inference starts when the last has ended; or else as a pipeline.

    `frames` is the runtime's batch: how many frames a dataflow chip passes through each context before it
    loads the next. It changes only `fps`, and only where there are several contexts.
    """
    if frames < 1:
        raise ValueError(f"frames should be at least 1, not {frames}.")
    device = costs.device
    piped = pipeline_times(plan, device, device.pipeline, frames) if device.pipeline else None
    layers: list[Layer] = []
    live = zip(plan.live_bytes("sram"), plan.live_bytes("dram"), strict=True)
    for position, (on_chip_bytes, off_chip_bytes) in enumerate(live):
        layers += _group_layers(plan, position, costs, _Moment(device, on_chip_bytes, off_chip_bytes), piped)
    if device.inference_overhead_us:
        cost = Cost(device.cycles_in(device.overhead_us(plan.precisions.main.precision)))
        layers.append(_Moment(device).layer("inference overhead", "Overhead", "host", cost, role="overhead"))
    latency_ms = fsum(layer.latency_ms for layer in layers)
    interval_ms = _interval_ms(plan, layers, piped, device) if piped and plan.contexts else latency_ms
    fps = 1000 / interval_ms if interval_ms else None
    return Timeline(tuple(layers), latency_ms, fps, plan.context_count if piped else None)


def _interval_ms(plan: Plan, layers: Sequence[Layer], piped: PipelineTimes, device: Device) -> float:
    """The time between frames. The chip, the host and each direction of the link work on different ones."""
    chip_ms = device.milliseconds(piped.interval_cycles)
    chip_ms += fsum(one.latency_ms for one in layers if one.unit == "npu" and one.role == "conversion")
    host_ms = fsum(one.latency_ms for one in layers if one.unit == "host" and one.role != "handover")
    link_cycles = {True: 0.0, False: 0.0}
    for group in plan.groups:
        if group.handover:
            cycles = _handover_cost(plan, group.handover, device).cycles
            link_cycles[group.unit == "npu"] += cycles * group.main.repeats
    busiest_ms = max(chip_ms, host_ms, *map(device.milliseconds, link_cycles.values()))
    # The chip can't go on to another frame while it waits for the host in the middle of one.
    between = plan.groups[plan.contexts[0].last_group + 1 : plan.contexts[-1].first_group + 1]
    on_host = {group.main.name for group in between if group.unit == "host"}
    stalled_ms = fsum(one.latency_ms for one in layers if one.role == "operator" and one.layer in on_host)
    for group in between:
        if group.handover and group.handover.waits:
            cycles = _handover_cost(plan, group.handover, device).cycles
            stalled_ms += device.milliseconds(cycles) * group.main.repeats
    return max(busiest_ms, chip_ms + stalled_ms)


class _Moment(NamedTuple):
    """The activations that are live while a group runs, which all of its rows share."""

    device: Device
    on_chip_bytes: int = 0
    off_chip_bytes: int = 0

    def layer(
        self,
        name: str,
        op: str,
        unit: Unit,
        cost: Cost,
        repeats: int = 1,
        macs: int = 0,
        layout: str | None = None,
        **details: Any,
    ) -> Layer:
        device = self.device
        energy_mj = _energy_mj(cost, macs, unit, device)
        # A plan with cascades has a buffer for everything that it keeps on chip.
        tile_bytes = 0 if device.cascades else cost.buffer_bytes
        sram_bytes = int(min(device.sram_bytes, self.on_chip_bytes + tile_bytes))
        if device.dram_mib == 0:
            # With nowhere to spill to, what is shown is what would be needed.
            sram_bytes = max(sram_bytes, self.on_chip_bytes + self.off_chip_bytes)
        return Layer(
            layer=name,
            op=op,
            unit=unit,
            layout=layout,
            macs=macs * repeats,
            compute_cycles=round(cost.compute_cycles * repeats),
            cycles=round(cost.cycles * repeats),
            latency_ms=device.milliseconds(cost.cycles) * repeats,
            dram_bytes=round(cost.dram_bytes * repeats),
            bound=cost.bound,
            sram_bytes=sram_bytes,
            energy_mj=None if energy_mj is None else energy_mj * repeats,
            **details,
        )


def _group_layers(
    plan: Plan, position: int, costs: CostModel, moment: _Moment, piped: PipelineTimes | None
) -> Iterator[Layer]:
    """A conversion or a hand-over that costs nothing has no row."""
    group = plan.groups[position]
    node = group.main
    for tensor, source, target, repeats in group.layout_changes:
        unit, cost = costs.conversion_cost(plan, tensor, source, target)
        if cost.cycles:
            yield moment.layer(
                f"{tensor} to {target}",
                "Conversion",
                unit,
                cost,
                repeats,
                role="conversion",
                layout=target.value,
                tensor=tensor,
                from_layout=source.value,
                tensor_bytes=plan.extents[tensor].bytes_in(target),
                forced_by=node.name,
            )
    if group.handover:
        cost = _handover_cost(plan, group.handover, costs.device)
        if cost.cycles:
            name = f"hand-over for {node.name}"
            yield moment.layer(name, "Handover", "host", cost, node.repeats, role="handover")
    if piped:
        yield from _transfer_layers(piped.before.get(position, ()), moment)
    if group.unit is not None:
        layout = group.layout
        if piped and group.unit == "npu":
            cost = piped.stages[position]
        else:
            cost = costs.group_cost(plan, position, group.reads, group.writes)
        yield moment.layer(
            node.name,
            node.op,
            group.unit,
            cost,
            node.repeats,
            macs=group.work.macs,
            layout=None if layout is None else layout.value,
            fused=tuple(other.name for other in group.nodes[1:]),
            fallback_reason=group.fallback_reason,
        )
    if piped:
        yield from _transfer_layers(piped.after.get(position, ()), moment)


def _transfer_layers(transfers: Sequence[Transfer], moment: _Moment) -> Iterator[Layer]:
    return (
        moment.layer(name, op, "npu", cost, role="context") for name, op, cost in transfers if cost.cycles
    )


def _handover_cost(plan: Plan, handover: Handover, device: Device) -> Cost:
    return handover_cost(plan.handover_bytes(handover), device, waits=handover.waits)


def _energy_mj(cost: Cost, macs: int, unit: Unit, device: Device) -> float | None:
    energy = device.energy
    if energy is None:
        return None
    picojoules = cost.dram_bytes * (energy.dram_pj_per_byte or 0)
    if unit == "npu":
        picojoules += macs * (energy.mac_pj or 0) + cost.sram_traffic_bytes * (energy.sram_pj_per_byte or 0)
    return picojoules * 1e-9 + (energy.static_mw or 0) * device.milliseconds(cost.cycles) * 1e-3
