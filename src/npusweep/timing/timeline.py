"""Time a finished plan: its layers, conversions, hand-overs and fixed overhead, in running order."""

from collections.abc import Iterator
from math import fsum
from typing import Any, NamedTuple

from npusweep.devices.device import Device
from npusweep.plan.plan import Plan
from npusweep.plan.work import Unit
from npusweep.timing.cost import Cost
from npusweep.timing.cost_model import CostModel
from npusweep.timing.host import handover_cost
from npusweep.timing.layer import Layer


class Timeline(NamedTuple):
    """One inference. `fps` is None if it takes no time."""

    layers: tuple[Layer, ...]
    latency_ms: float
    fps: float | None
    # On a dataflow chip, the parts of the network that are loaded in turn.
    contexts: int | None = None


def time_plan(plan: Plan, costs: CostModel) -> Timeline:
    """Groups run one after another, and an inference starts when the last has ended."""
    device = costs.device
    layers: list[Layer] = []
    live = zip(plan.live_bytes("sram"), plan.live_bytes("dram"), strict=True)
    for position, (on_chip_bytes, off_chip_bytes) in enumerate(live):
        layers += _group_layers(plan, position, costs, _Moment(device, on_chip_bytes, off_chip_bytes))
    if device.inference_overhead_us:
        cost = Cost(device.cycles_in(device.overhead_us(plan.precisions.main.precision)))
        layers.append(_Moment(device).layer("inference overhead", "Overhead", "host", cost, role="overhead"))
    latency_ms = fsum(layer.latency_ms for layer in layers)
    return Timeline(tuple(layers), latency_ms, 1000 / latency_ms if latency_ms else None)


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


def _group_layers(plan: Plan, position: int, costs: CostModel, moment: _Moment) -> Iterator[Layer]:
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
        size_bytes = sum(plan.extents[name].bytes_in(None) for name in group.handover.tensors)
        cost = handover_cost(size_bytes, costs.device, waits=group.handover.waits)
        if cost.cycles:
            name = f"hand-over for {node.name}"
            yield moment.layer(name, "Handover", "host", cost, node.repeats, role="handover")
    if group.unit is not None:
        layout = group.layout
        yield moment.layer(
            node.name,
            node.op,
            group.unit,
            costs.group_cost(plan, position, group.reads, group.writes),
            node.repeats,
            macs=group.work.macs,
            layout=None if layout is None else layout.value,
            fused=tuple(other.name for other in group.nodes[1:]),
            fallback_reason=group.fallback_reason,
        )


def _energy_mj(cost: Cost, macs: int, unit: Unit, device: Device) -> float | None:
    energy = device.energy
    if energy is None:
        return None
    picojoules = cost.dram_bytes * (energy.dram_pj_per_byte or 0)
    if unit == "npu":
        picojoules += macs * (energy.mac_pj or 0) + cost.sram_traffic_bytes * (energy.sram_pj_per_byte or 0)
    return picojoules * 1e-9 + (energy.static_mw or 0) * device.milliseconds(cost.cycles) * 1e-3
