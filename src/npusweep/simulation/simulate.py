"""Simulate one inference of a compute graph on a device."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from math import fsum
from pathlib import Path

from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.layout.problem import Problem
from npusweep.layout.solver import Solution, solve
from npusweep.operators import kinds
from npusweep.simulation.advice import advice_for
from npusweep.simulation.planning import is_end, layout_problem, with_free_ends
from npusweep.simulation.pricing import Prices
from npusweep.simulation.result import Layer, Simulation
from npusweep.simulation.rewriting import helpful_rewrites
from npusweep.simulation.schedule import schedule_of
from npusweep.simulation.timeline import timeline
from npusweep.timing.weight_compression import TYPICAL_ZERO_SHARE

_MIB = 1 << 20
# The host runs these without a model of their own, but they hide no arithmetic.
_BOOKKEEPING = {"Loop", "Scan", "Shape", "Size"}


def simulate(
    graph: ComputeGraph, device: Device | str | Path, *, plan_layouts: bool = True, advise: bool = False
) -> Simulation:
    """`device` may be a name or a file. Without planning, each operator takes its preferred layout.

    `advise` fills the result's `advice`, which takes several more simulations.
    """
    device = load_device(device)
    schedule = schedule_of(graph.rewritten(helpful_rewrites(graph, device)), device)
    found = _simulation(Prices(schedule, device), plan_layouts)
    if not advise:
        return found
    return replace(found, advice=advice_for(graph, schedule, device, found, plan_layouts=plan_layouts))


def _simulation(prices: Prices, plan_layouts: bool) -> Simulation:
    device = prices.device
    problem = layout_problem(prices)
    greedy = problem.greedy_plan()
    solution = solve(problem) if plan_layouts else Solution(greedy, proven=False)
    layers = timeline(prices, problem, solution.plan)

    saving_ms, end_notes = _ends(prices, problem, solution.plan) if plan_layouts else (None, [])
    latency_ms = fsum(layer.latency_ms for layer in layers)
    npu_macs = sum(layer.macs for layer in layers if layer.unit == "npu")
    conversions = [layer for layer in layers if layer.role == "conversion"]
    fallbacks = [layer for layer in layers if layer.fallback_reason]
    handovers = [layer for layer in layers if layer.role == "handover" and fallbacks]
    shortfalls = list(_shortfalls(prices))
    return Simulation(
        device=device.name,
        latency_ms=latency_ms,
        fps=1000 / latency_ms if latency_ms else None,
        cycles=sum(layer.cycles for layer in layers),
        macs=sum(layer.macs for layer in layers),
        utilization=device.milliseconds(npu_macs / device.peak_macs_per_cycle) / latency_ms
        if latency_ms
        else None,
        dram_bytes=sum(layer.dram_bytes for layer in layers),
        peak_sram_bytes=max((layer.sram_bytes for layer in layers), default=0),
        fits=not shortfalls,
        energy_mj=fsum(layer.energy_mj or 0 for layer in layers) if device.energy else None,
        conversions=len(conversions),
        conversion_ms=fsum(layer.latency_ms for layer in conversions),
        layout_optimal=solution.proven,
        greedy_latency_ms=latency_ms
        + device.milliseconds(problem.cost(greedy) - problem.cost(solution.plan)),
        io_layout_saving_ms=saving_ms,
        fallback_ops=len(fallbacks),
        fallback_ms=fsum(layer.latency_ms for layer in fallbacks + handovers),
        evidence=device.accuracy.evidence,
        error_percent=device.accuracy.mean_error_percent,
        layers=tuple(layers),
        notes=(
            *prices.schedule.graph.assumptions,
            *shortfalls,
            *end_notes,
            *_caveats(prices, layers, plan_layouts),
        ),
    )


def _ends(prices: Prices, problem: Problem, plan: Sequence[int]) -> tuple[float, list[str]]:
    """What freeing the layouts of inputs and outputs would save; or, once free, which of them changed."""
    steps = prices.schedule.steps
    if prices.schedule.graph.free_io_layouts:
        changed = [
            f"{step.main.name} {(choice.reads + choice.writes)[0]}"
            for step, operator, at in zip(steps, problem.operators, plan, strict=True)
            if is_end(step) and at and (choice := operator.choices[at])
        ]
        return 0.0, [
            f"These must be supplied or read in another order than the model's: {', '.join(changed)}."
        ] * bool(changed)
    if not any(problem.conversion_cost(*conversion[:3]) for conversion in problem.conversions(plan)):
        return 0.0, []
    freed = with_free_ends(problem, steps)
    saving_ms = max(0.0, prices.device.milliseconds(problem.cost(plan) - freed.cost(solve(freed).plan)))
    note = f"Letting inputs and outputs change layout (`io_layouts: free`) would save {saving_ms:.3g} ms."
    return saving_ms, [note] * (saving_ms > 0)


def _shortfalls(prices: Prices) -> Iterator[str]:
    """Each way in which the model doesn't fit."""
    device, memory = prices.device, prices.schedule.memory
    weight_bytes = sum(prices.npu.weight_bytes(step.work) for step in prices.schedule.steps if step.unit)
    spilled_bytes = max(memory.off_chip_bytes, default=0)
    if device.flash_mib and weight_bytes > device.flash_mib * _MIB:
        yield f"Doesn't fit: weights take {weight_bytes / _MIB:,.1f} MiB of a {device.flash_mib:g} MiB flash."
    if device.dram_mib == 0 and spilled_bytes:
        needed_kib = max(map(sum, zip(memory.on_chip_bytes, memory.off_chip_bytes, strict=True))) / 1024
        yield (
            f"Doesn't fit: activations take {needed_kib:,.0f} KiB of a {device.sram_kib:g} KiB SRAM. "
            "The latency is as if the rest could go off chip."
        )
    needed_bytes = spilled_bytes + (0 if device.flash_mib else weight_bytes)
    if device.dram_mib and needed_bytes > device.dram_mib * _MIB:
        yield f"Doesn't fit: it takes {needed_bytes / _MIB:,.1f} MiB of a {device.dram_mib:g} MiB DRAM."


def _caveats(prices: Prices, layers: Sequence[Layer], plan_layouts: bool) -> Iterator[str]:
    device = prices.device
    products = [step for step in prices.schedule.steps if step.unit == "npu" and step.work.product]
    working = products or [step for step in prices.schedule.steps if step.unit]
    if (
        any("float" in tensor.dtype for step in working for tensor in step.inputs[:1])
        and device.precision != "fp32"
    ):
        yield f"Float tensors are costed as if quantised to {device.precision}."
    if (
        device.weight_coding_overhead_bits is not None
        and products
        and all(step.work.zero_share is None for step in products)
    ):
        yield f"The weights' values are unknown; they compress as if {TYPICAL_ZERO_SHARE:.1%} were zero."
    opaque = {step.main.op for step in prices.schedule.steps if isinstance(step.main.kind, kinds.Opaque)}
    if unmodelled := ", ".join(sorted(opaque - _BOOKKEEPING)):
        yield f"Operators costed as one pass over their tensors, with no MACs counted: {unmodelled}."
    if not plan_layouts:
        yield "Layouts are not planned below level `all`: each operator takes its preferred one."
    if not any(layer.latency_ms for layer in layers):
        yield "Throughput and utilisation are empty: no operator takes any time."
    if device.energy is None:
        yield "Energy is empty: the device has no energy figures."
        return
    missing = [key for key, value in device.energy if value is None]
    if missing:
        yield f"Energy has no term for {', '.join(missing)}: the device has no such figures."
    if any(layer.fallback_reason for layer in layers):
        yield "Energy leaves out the host CPU."
