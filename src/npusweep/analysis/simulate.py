"""Simulate one inference of a compute graph on a device: compile it, time the plan, and total the layers."""

from dataclasses import replace
from math import fsum, inf
from pathlib import Path

from npusweep.analysis.advice.graph_changes import try_graph_changes
from npusweep.analysis.capacity import check_capacity
from npusweep.analysis.compile_verdict import compile_error_of, own_verdict, result_of, with_vendor_verdict
from npusweep.analysis.notes.compiling import basis_notes, export_notes
from npusweep.analysis.notes.counted_work import (
    NoTimedWork,
    counted_work_notes,
    uncounted_operators,
    weight_notes,
)
from npusweep.analysis.notes.dataflow import dataflow_notes
from npusweep.analysis.notes.energy import energy_notes
from npusweep.analysis.notes.host_ends import cut_notes
from npusweep.analysis.notes.idle_keys import idle_key_notes
from npusweep.analysis.notes.layouts import layout_notes
from npusweep.analysis.notes.precision import MissingPrecision, precision_notes
from npusweep.analysis.ranges.traits import traits_of
from npusweep.analysis.ranges.trust import trust_in
from npusweep.analysis.result import Estimate, Simulation
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.passes.layouts import free_io_layouts_saving_cycles
from npusweep.compiler.passes.refusals import refusals_of
from npusweep.compiler.plan.outline import outline_of
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.reuse import Reuse
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import Timeline, time_plan
from npusweep.devices.boards import board_changes
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.garbage_collection import collector_paused
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.precision import precision_named

# A sweep runs one graph on many devices in a row, and many compiler passes give the same result on similar
# devices. So the results of the last simulation's passes are kept for reuse, unless its graph is so large
# that they would take too much memory.
_latest: list[Reuse | None] = [None]
_MOST_KEPT_NODES = 2_000


def simulate(
    graph: ComputeGraph,
    device: Device | str | Path,
    *,
    plan_layouts: bool = True,
    advise: bool = False,
    precision: str | None = None,
    vendor: VendorVerdict | None = None,
) -> Simulation:
    """Simulate one inference of `graph` on `device`, which may be a catalogue name or a device file.

    If `plan_layouts` is false, each operator takes its preferred layout. `advise` fills the result's
    `advice`, which takes several more simulations. `precision`, such as `w8a16`, costs the model in that
    precision instead of in its own types. `vendor` is what the vendor's compiler said about this pair, which
    decides `compiles`.
    """
    if precision is not None:
        graph = replace(graph, precision=precision_named(precision))
    return result_of(
        estimate(graph, load_device(device), plan_layouts=plan_layouts, advise=advise, vendor=vendor)
    )


@collector_paused()
def estimate(
    graph: ComputeGraph,
    device: Device,
    *,
    plan_layouts: bool = True,
    advise: bool = False,
    vendor: VendorVerdict | None = None,
) -> Estimate:
    """Simulate like `simulate`, but keep the figures of a model that the toolchain would refuse."""
    costs = CostModel(device, reused=_latest[0])
    plan = compile_graph(graph, costs, plan_layouts=plan_layouts)
    _latest[0] = costs.reused if len(graph.nodes) <= _MOST_KEPT_NODES else None
    found = with_vendor_verdict(_summary(plan, costs, plan_layouts), vendor)
    if not advise:
        return found
    return found.with_advice(try_graph_changes(graph, plan, costs, found, plan_layouts=plan_layouts))


def _peak_sram_bytes(plan: Plan, timeline: Timeline) -> int:
    return max([plan.arena_bytes, *(layer.sram_bytes for layer in timeline.layers)])


def _summary(plan: Plan, costs: CostModel, plan_layouts: bool) -> Estimate:
    device, timeline = costs.device, time_plan(plan, costs)
    other_peaks_bytes = [_peak_sram_bytes(other, time_plan(other, costs)) for other in plan.other_paths]
    layers, latency_ms = timeline.layers, timeline.latency_ms
    search = plan.layout_search
    io_saving_ms = None
    if plan_layouts:
        already_free = plan.graph.free_io_layouts
        io_saving_ms = (
            0.0
            if already_free
            else device.hardware.milliseconds(free_io_layouts_saving_cycles(plan, costs) * plan.runs)
        )
    device_macs = sum(layer.macs for layer in layers if layer.unit != "host")
    at_peak_ms = device.hardware.milliseconds(device_macs / device.hardware.peak_macs_per_cycle)
    # With several frames in flight, utilisation is measured over the time between two frames on one copy of
    # the NPU.
    frame_ms = 1000 / timeline.fps * (device.hardware.parallel_frames or 1) if timeline.fps else 0
    conversions = [layer for layer in layers if layer.role == "conversion"]
    fallbacks = [layer for layer in layers if layer.fallback_reason]
    handovers = [layer for layer in layers if layer.role == "handover" and fallbacks]
    capacity = check_capacity(plan, device.hardware)
    on_precision, operators = tuple(precision_notes(plan)), uncounted_operators(plan)
    # An unread signature of a TFLite file is uncounted work too. The model's assumptions have a note on it.
    uncounted = (*operators, *(f"signature {name}" for name in plan.graph.unread_signatures))
    step = plan.graph.llm
    traits = traits_of(plan, timeline, costs, weight_bytes=capacity.weight_bytes, uncounted=bool(uncounted))
    changes = board_changes(device, device.evidence.board)
    trust = trust_in(latency_ms, traits, device.evidence, timeline.fps, changes)
    refusals = refusals_of(plan)
    return Estimate(
        device=device.name,
        compiles=own_verdict(refusals, device),
        compile_error=compile_error_of(refusals),
        refusals=refusals,
        latency_ms=latency_ms,
        fps=timeline.fps,
        contexts=timeline.contexts,
        cycles=sum(layer.cycles for layer in layers),
        macs=sum(layer.macs for layer in layers),
        # Winograd's transform skips MACs that the model counts, so a CPU may seem to pass its peak.
        utilization=min(1 if device.value_of("winograd") else inf, at_peak_ms / frame_ms)
        if frame_ms
        else None,
        dram_bytes=sum(layer.dram_bytes for layer in layers),
        peak_sram_bytes=max([_peak_sram_bytes(plan, timeline), *other_peaks_bytes]),
        min_sram_bytes=plan.min_sram_bytes,
        fits=capacity.fits,
        weight_bytes=capacity.weight_bytes,
        energy_mj=fsum(layer.energy_mj or 0 for layer in layers) if device.energy else None,
        conversions=len(conversions),
        conversion_ms=fsum(layer.latency_ms for layer in conversions),
        layout_optimal=search.solution.proven,
        greedy_latency_ms=latency_ms
        + device.hardware.milliseconds((search.solution.greedy_cost - search.solution.cost) * plan.runs),
        io_layout_saving_ms=io_saving_ms,
        fallback_ops=len(fallbacks),
        fallback_ms=fsum(layer.latency_ms for layer in fallbacks + handovers),
        evidence=device.evidence.kind,
        device_error_percent=device.evidence.mean_error_percent,
        layers=layers,
        plan=outline_of(plan),
        precision=plan.precisions.main.precision,
        missing_precisions=tuple(note.missing for note in on_precision if isinstance(note, MissingPrecision)),
        uncounted_ops=uncounted,
        llm_phase=step.phase if step else None,
        tokens_per_s=step.new_tokens * 1000 / latency_ms if step and latency_ms else None,
        latency_low_ms=trust.low_ms,
        latency_high_ms=trust.high_ms,
        outside_evidence=trust.outside_evidence,
        traits=traits,
        typed_notes=(
            *cut_notes(plan, device),
            *counted_work_notes(plan, operators),
            *capacity.notes,
            *layout_notes(plan, io_saving_ms),
            *on_precision,
            *weight_notes(plan, device),
            *(() if latency_ms else (NoTimedWork(),)),
            *basis_notes(device, is_refused=bool(refusals)),
            *export_notes(plan, device),
            *idle_key_notes(device),
            *dataflow_notes(plan),
            *energy_notes(plan, device),
            *trust.notes,
        ),
    )
