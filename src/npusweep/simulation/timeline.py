"""The rows of one inference, in order: layers, conversions, hand-overs and the fixed overhead."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from npusweep.devices.device import Device
from npusweep.layout.problem import Conversion, Problem
from npusweep.operators import kinds
from npusweep.simulation.pricing import Prices
from npusweep.simulation.result import Layer
from npusweep.simulation.steps import Step
from npusweep.timing.cost import Cost, Unit
from npusweep.timing.host import handover_cost


def timeline(prices: Prices, problem: Problem, plan: Sequence[int]) -> list[Layer]:
    schedule, device = prices.schedule, prices.device
    conversions: dict[int, list[Conversion]] = defaultdict(list)
    for conversion in problem.conversions(plan):
        conversions[conversion.before_operator].append(conversion)
    repeats = {tensor.name: step.main.repeats for step in schedule.steps for tensor in step.outputs}
    handed_over: set[str] = set()
    layers = []
    for index, step in enumerate(schedule.steps):
        node, choice = step.main, problem.operators[index].choices[plan[index]]
        live = _Live(prices, index)
        for conversion in conversions[index]:
            name, source, target = str(conversion.tensor), conversion.source, conversion.target
            unit, cost = prices.conversion(name, source, target)
            if cost.cycles:
                size = schedule.extents[name].bytes_in(target)
                layers.append(
                    live.row(
                        f"{name} to {target}",
                        "Conversion",
                        unit,
                        cost,
                        repeats[name],
                        role="conversion",
                        layout=target.value,
                        tensor=name,
                        from_layout=source.value,
                        tensor_bytes=size,
                        forced_by=node.name,
                    )
                )
        cost = _handover(step, prices, handed_over)
        if cost.cycles:
            layers.append(
                live.row(
                    f"hand-over for {node.name}", "Handover", "host", cost, node.repeats, role="handover"
                )
            )
        if step.unit is not None:
            layout = next((layout.value for layout in (*choice.writes, *choice.reads)), None)
            fused = tuple(other.name for other in step.nodes[1:])
            layers.append(
                live.row(
                    node.name,
                    node.op,
                    step.unit,
                    prices.step(index, choice),
                    node.repeats,
                    macs=step.work.macs,
                    layout=layout,
                    fused=fused,
                    fallback_reason=step.fallback_reason,
                )
            )
    if device.inference_overhead_us:
        cost = Cost(device.cycles_in(device.inference_overhead_us))
        layers.append(
            _Live(prices, None).row("inference overhead", "Overhead", "host", cost, 1, role="overhead")
        )
    return layers


def _handover(step: Step, prices: Prices, handed_over: set[str]) -> Cost:
    """Each tensor crosses once. The waits at the model's own ends are in the inference overhead."""
    writers = prices.schedule.memory.writers
    is_output = isinstance(step.main.kind, kinds.Output)
    unit = "host" if is_output else step.unit
    crossing = {
        tensor.name for tensor in step.inputs if unit not in (None, writers[tensor.name] or "host")
    } - handed_over
    if not crossing:
        return Cost(0)
    handed_over |= crossing
    size = sum(prices.schedule.extents[name].bytes_in(None) for name in crossing)
    return handover_cost(size, prices.device, waits=not is_output and any(writers[name] for name in crossing))


class _Live:
    """Makes the rows of one step, which share the activations that are on chip meanwhile."""

    def __init__(self, prices: Prices, index: int | None) -> None:
        self._device = prices.device
        memory = prices.schedule.memory
        self._resident_bytes = 0 if index is None else memory.on_chip_bytes[index]
        # With nowhere to spill to, what is shown is what would be needed.
        self._needed_bytes = 0
        if index is not None and self._device.dram_mib == 0:
            self._needed_bytes = self._resident_bytes + memory.off_chip_bytes[index]

    def row(
        self,
        name: str,
        op: str,
        unit: Unit,
        cost: Cost,
        repeats: int,
        macs: int = 0,
        layout: str | None = None,
        **details: Any,
    ) -> Layer:
        device = self._device
        latency_ms = device.milliseconds(cost.cycles)
        energy_mj = _energy_mj(cost, macs, unit, device)
        in_use = int(min(device.sram_kib * 1024, self._resident_bytes + cost.buffer_bytes))
        return Layer(
            layer=name,
            op=op,
            unit=unit,
            layout=layout,
            macs=macs * repeats,
            compute_cycles=round(cost.compute_cycles * repeats),
            cycles=round(cost.cycles * repeats),
            latency_ms=latency_ms * repeats,
            dram_bytes=round(cost.dram_bytes * repeats),
            bound=cost.bound,
            sram_bytes=max(in_use, self._needed_bytes),
            energy_mj=None if energy_mj is None else energy_mj * repeats,
            **details,
        )


def _energy_mj(cost: Cost, macs: int, unit: Unit, device: Device) -> float | None:
    energy = device.energy
    if energy is None:
        return None
    picojoules = cost.dram_bytes * (energy.dram_pj_per_byte or 0)
    if unit == "npu":
        picojoules += macs * (energy.mac_pj or 0) + cost.sram_traffic_bytes * (energy.sram_pj_per_byte or 0)
    return picojoules * 1e-9 + (energy.static_mw or 0) * device.milliseconds(cost.cycles) * 1e-3
