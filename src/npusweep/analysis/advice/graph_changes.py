"""Try the changes that need no freezing: those to the device, the precision and the I/O layouts."""

from dataclasses import replace

from npusweep.analysis.advice.device_changes import device_changes
from npusweep.analysis.advice.model_changes import (
    FREE_IO_LAYOUTS,
    ModelChange,
    advice_of,
    other_precisions,
    with_graph_changes,
)
from npusweep.analysis.advice.model_search import refusal_outcome
from npusweep.analysis.advice.outcome import Advice, AdviceOutcome, Attempt, split_by_saving
from npusweep.analysis.compile_verdict import compile_error_of, deciding_refusals
from npusweep.analysis.result import Estimate
from npusweep.compiler.compile import compile_graph, compile_with_free_io_layouts
from npusweep.compiler.passes.refusals import refusals_of
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import latency_ms_of
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeGraph

_ANOTHER_PRECISION = "Another precision"


def try_graph_changes(
    graph: ComputeGraph, plan: Plan, costs: CostModel, found: Estimate, *, plan_layouts: bool
) -> AdviceOutcome:
    """Simulate each change that needs no freezing, and return which of them are worth advising.

    `graph` is the graph before the compiler rewrote it into `plan`, and `found` is its simulation.
    """
    device = costs.device
    tried: list[Advice] = []
    untried: list[Attempt] = []

    def try_out(advice: Advice, changed: ComputeGraph, changed_costs: CostModel) -> None:
        again = compile_graph(changed, changed_costs, plan_layouts=plan_layouts)
        if error := compile_error_of(deciding_refusals(refusals_of(again), found)):
            untried.append(Attempt(advice.action, refusal_outcome(error, found), advice.scope))
            return
        after_ms = latency_ms_of(again, changed_costs)
        saving_ms = None if found.is_refused else found.latency_ms - after_ms
        tried.append(replace(advice, saving_ms=saving_ms, after_ms=after_ms))

    if found.is_refused and not found.refusals:
        # Only the vendor's compiler refuses the model, so no simulation can show that a change helps.
        return AdviceOutcome()
    if reason := _why_io_layouts_stay(graph, found, plan_layouts=plan_layouts):
        untried.append(Attempt(FREE_IO_LAYOUTS.action, reason))
    else:
        tried.append(advice_of([FREE_IO_LAYOUTS], _free_io_saving_ms(graph, plan, costs, found), {}))
    if not (precisions := precisions_to_try(graph, found, costs.device)):
        reason = f"the device has none that is narrower or faster than {found.precision}"
        untried.append(Attempt(_ANOTHER_PRECISION, f"not tried: {reason}"))
    for change in precisions:
        try_out(advice_of([change], None, {}), with_graph_changes(graph, [change]), CostModel(device))
    for action, entry, edited in device_changes(plan, costs, found):
        try_out(Advice(action, None, "device", entry), graph, CostModel(edited, reused=costs.reused))
    outcome = split_by_saving(tried, found.latency_ms)
    return replace(outcome, attempts=(*outcome.attempts, *untried))


def _free_io_saving_ms(graph: ComputeGraph, plan: Plan, costs: CostModel, found: Estimate) -> float:
    """Return the time saved by letting the model's inputs and outputs change layout.

    The simulation has that figure from its layout search. The graph is compiled again only if the layouts may
    also affect memory planning, contexts or the choice of alternatives.
    """
    if plan.short_of_sram or plan.contexts or plan.alternatives or plan.refused_alternatives:
        return found.latency_ms - latency_ms_of(compile_with_free_io_layouts(graph, costs), costs)
    return found.io_layout_saving_ms or 0


def _why_io_layouts_stay(graph: ComputeGraph, found: Estimate, *, plan_layouts: bool) -> str | None:
    """Return why freeing the layouts of inputs and outputs is not worth trying, or None if it is."""
    if found.is_refused:
        return "not tried: layouts don't decide whether a model compiles"
    if not plan_layouts:
        return "not tried: layouts are planned only at level `all`"
    if graph.free_io_layouts:
        return "not tried: `io_layouts` is already `free`"
    return None if found.io_layout_saving_ms else "saves no conversion"


def precisions_to_try(graph: ComputeGraph, found: Estimate, device: Device) -> tuple[ModelChange, ...]:
    current, lacks_one = found.precision or device.hardware.precision, bool(found.missing_precisions)
    changes = other_precisions(device, current, every=lacks_one or found.is_refused)
    unchanged = (graph.precision, None if lacks_one else current)
    return tuple(change for change in changes if change.keys["precision"] not in unchanged)
