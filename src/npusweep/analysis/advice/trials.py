"""Try each change that needs only the compute graph: those to the device, the precision and the layouts."""

from dataclasses import replace

from npusweep.analysis.advice.device_changes import device_changes
from npusweep.analysis.advice.model_changes import (
    FREE_ENDS,
    ModelChange,
    advice_of,
    other_precisions,
    relabelled,
)
from npusweep.analysis.advice.rows import Advice, Attempt, Findings, sorted_out
from npusweep.analysis.result import Simulation
from npusweep.compiler.compile import compile_graph, compile_with_free_ends
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import latency_ms_of
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeGraph

_ANOTHER_PRECISION = "Another precision"


def graph_findings(
    graph: ComputeGraph, plan: Plan, costs: CostModel, found: Simulation, *, plan_layouts: bool
) -> Findings:
    """`graph` is as it was before the rewrites that led to `plan`, and `found` is its simulation."""
    device = costs.device
    tried: list[Advice] = []
    untried: list[Attempt] = []

    if reason := _why_ends_stay(graph, found, plan_layouts=plan_layouts):
        untried.append(Attempt(FREE_ENDS.action, reason))
    else:
        tried.append(advice_of([FREE_ENDS], _free_ends_saving_ms(graph, plan, costs, found), {}))
    if not (precisions := precisions_to_try(graph, found, costs.device)):
        reason = f"the device has none that is narrower or faster than {found.precision}"
        untried.append(Attempt(_ANOTHER_PRECISION, f"not tried: {reason}"))
    for change in precisions:
        fresh = CostModel(device)
        again = compile_graph(relabelled(graph, [change]), fresh, plan_layouts=plan_layouts)
        tried.append(advice_of([change], found.latency_ms - latency_ms_of(again, fresh), {}))
    for action, entry, edited in device_changes(plan, costs, found.layers):
        changed = CostModel(edited, reused=costs.reused)
        again = compile_graph(graph, changed, plan_layouts=plan_layouts)
        tried.append(Advice(action, found.latency_ms - latency_ms_of(again, changed), "device", entry))
    findings = sorted_out(tried, found.latency_ms)
    return replace(findings, attempts=(*findings.attempts, *untried))


def _free_ends_saving_ms(graph: ComputeGraph, plan: Plan, costs: CostModel, found: Simulation) -> float:
    """The simulation has planned the layouts with free ends. That is all, unless more depends on them."""
    if plan.short_of_sram or plan.contexts or plan.alternatives or plan.refused_alternatives:
        return found.latency_ms - latency_ms_of(compile_with_free_ends(graph, costs), costs)
    return found.io_layout_saving_ms or 0


def _why_ends_stay(graph: ComputeGraph, found: Simulation, *, plan_layouts: bool) -> str | None:
    if not plan_layouts:
        return "not tried: layouts are planned only at level `all`"
    if graph.free_io_layouts:
        return "not tried: they are free already"
    return None if found.io_layout_saving_ms else "saves no conversion"


def precisions_to_try(graph: ComputeGraph, found: Simulation, device: Device) -> tuple[ModelChange, ...]:
    changes = other_precisions(
        device, found.precision or device.hardware.precision, lacks_one=bool(found.missing_precisions)
    )
    return tuple(change for change in changes if change.keys["precision"] != graph.precision)
