"""What would make a model faster on a device, found by simulating again with each change."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from npusweep.compiler.compile import compile_graph, recompile
from npusweep.compiler.limits import limit_keys
from npusweep.compiler.placement import refusal
from npusweep.devices.device import Device
from npusweep.devices.pipeline import Pipeline
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.operators import kinds
from npusweep.operators.table import CATEGORY_OF, plain_operator
from npusweep.plan.plan import Plan
from npusweep.simulation.result import Advice, Simulation
from npusweep.timing.cost_model import CostModel
from npusweep.timing.layer import Layer
from npusweep.timing.timeline import latency_ms_of

MAX_OPERATORS = 3
# A saving below this share of the latency is not worth anyone's attention.
MIN_SAVING_SHARE = 0.001
_FREE_ENDS = "Let the inputs and outputs be channels-last: set `io_layouts: free` for the model."


class _Change(NamedTuple):
    action: str
    device: Device


def advice_for(
    graph: ComputeGraph, plan: Plan, costs: CostModel, found: Simulation, *, plan_layouts: bool
) -> tuple[Advice, ...]:
    """`graph` is as it was before the rewrites that led to `plan`, and `found` is its simulation."""
    device = costs.device
    # An If is costed by its dearer arm, which may be the other one on a faster device.
    arms_hold = not any(isinstance(node.kind, kinds.Branch) for node in graph.nodes)

    def tried(change: _Change, *, same_graph: bool) -> Advice:
        changed = CostModel(change.device, shared=True, like=costs)
        if same_graph:
            again = recompile(plan, changed, plan_layouts=plan_layouts)
        else:
            again = compile_graph(graph, changed, plan_layouts=plan_layouts)
        return Advice(change.action, found.latency_ms - latency_ms_of(again, changed))

    operators = islice(_operator_changes(plan, device, found.layers), MAX_OPERATORS)
    advice = [
        *(tried(change, same_graph=False) for change in operators),
        *(tried(change, same_graph=False) for change in _more_partitions(plan, device)),
        Advice(_FREE_ENDS, found.io_layout_saving_ms or 0),
        *(tried(change, same_graph=arms_hold) for change in _doublings(plan, device, found.layers)),
    ]
    worthwhile = (item for item in advice if item.saving_ms > MIN_SAVING_SHARE * found.latency_ms)
    return tuple(sorted(worthwhile, key=lambda item: -item.saving_ms))


def _more_partitions(plan: Plan, device: Device) -> Iterator[_Change]:
    if device.max_partitions and any(group.fallback_reason for group in plan.groups):
        action = "Let the model return to the NPU: set `max_partitions: null` for the device."
        yield _Change(action, device.model_copy(update={"max_partitions": None}))


def _doublings(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[_Change]:
    if device.pipeline:
        yield from _pipeline_doublings(plan, device, device.pipeline)
        return
    on_npu = [layer for layer in layers if layer.unit == "npu"]
    if any(layer.dram_bytes for layer in on_npu):
        yield _doubled("off-chip bandwidth", device, "dram_bandwidth_gb_s", "weight_bandwidth_gb_s")
        if not _has_ample_memory(plan, device):
            yield _doubled("on-chip memory", device, "sram_kib", "weight_buffer_kib", "weight_cache_kib")
    if any(layer.macs for layer in on_npu):
        key = "columns" if device.array.columns else "output_channels"
        size = 2 * getattr(device.array, key)
        wider = device.model_copy(update={"array": device.array.model_copy(update={key: size})})
        yield _Change(f"Double the MAC array: set `array: {{{key}: {size}}}` for the device.", wider)


def _pipeline_doublings(plan: Plan, device: Device, pipeline: Pipeline) -> Iterator[_Change]:
    if not plan.contexts:
        return
    yield _doubled("cores", device, "cores")
    if link_gb_s := device.host.link_gb_s:
        host = device.host.model_copy(update={"link_gb_s": 2 * link_gb_s})
        action = f"Double the host's link: set `host: {{link_gb_s: {2 * link_gb_s:.12g}}}` for the device."
        yield _Change(action, device.model_copy(update={"host": host}))
    if plan.context_count > 1:
        yield _doubled("off-chip bandwidth", device, "dram_bandwidth_gb_s", "weight_bandwidth_gb_s")
        # More of only one would mostly leave the other in the way.
        count, size_kib = 2 * pipeline.controllers, 2 * device.sram_kib
        roomier = {"sram_kib": size_kib, "pipeline": pipeline.model_copy(update={"controllers": count})}
        settings = f"`sram_kib: {size_kib:.12g}` and `pipeline: {{controllers: {count:.12g}}}`"
        action = f"Double the room in a context: set {settings} for the device."
        yield _Change(action, device.model_copy(update=roomier))


def _has_ample_memory(plan: Plan, device: Device) -> bool:
    """Whether more can't help. Blocks, unlike tiles, don't grow with the SRAM."""
    return device.works_in_blocks and device.cascades and not (plan.short_of_sram or device.weight_cache_kib)


def _doubled(what: str, device: Device, *keys: str) -> _Change:
    values = {key: 2 * getattr(device, key) for key in keys if getattr(device, key)}
    settings = " and ".join(f"`{key}: {value:.12g}`" for key, value in values.items())
    return _Change(f"Double the {what}: set {settings} for the device.", device.model_copy(update=values))


def _operator_changes(plan: Plan, device: Device, layers: Sequence[Layer]) -> Iterator[_Change]:
    """For each type of operator that a device file could move to the NPU, the dearest first."""
    nodes: dict[str, list[ComputeNode]] = defaultdict(list)
    for group in plan.groups:
        if group.fallback_reason and refusal(group.main, plan.graph.inputs_of(group.main), device, plan):
            nodes[plain_operator(group.main.op)].append(group.main)
    fallbacks = [layer for layer in layers if layer.fallback_reason]
    handovers_ms = sum(layer.latency_ms for layer in layers if layer.role == "handover")
    lost_ms: dict[str, float] = defaultdict(float)
    for layer in fallbacks:
        lost_ms[plain_operator(layer.op)] += layer.latency_ms + handovers_ms / len(fallbacks)
    for op in sorted(lost_ms, key=lambda op: -lost_ms[op]):
        if op in CATEGORY_OF and op in nodes and (change := _accepting(op, nodes[op], plan, device)):
            yield change


def _accepting(op: str, nodes: Sequence[ComputeNode], plan: Plan, device: Device) -> _Change | None:
    """The edits that it takes for the NPU to accept as many of the nodes as it can."""
    graph = plan.graph

    def refused(edits: dict[str, dict[str, object]]) -> int:
        other = edited(edits)
        return sum(refusal(node, graph.inputs_of(node), other, plan) is not None for node in nodes)

    def edited(edits: dict[str, dict[str, object]]) -> Device:
        return device.model_copy(
            update={key: value for edit in edits.values() for key, value in edit.items()}
        )

    edits: dict[str, dict[str, object]] = {}
    if not device.supports(op):
        edits[f"add {op} to `operators`"] = {"operators": (*device.operators, op)}
    keys = dict.fromkeys(key for node in nodes for key in limit_keys(node, graph.inputs_of(node)))
    if owners := [key for key in keys if key in device.limits]:
        nulls = ", ".join(f"{name}: null" for name in owners)
        others = {name: limits for name, limits in device.limits.items() if name not in owners}
        edits[f"set `limits: {{{nulls}}}`"] = {"limits": others}
    rank = max((len(t.shape) for node in nodes for t in (*graph.inputs_of(node), *node.outputs)), default=0)
    if rank > device.max_rank:
        edits[f"set `max_rank: {rank}`"] = {"max_rank": rank}

    fewest = refused(edits)
    if fewest == len(nodes):
        return None
    for words in list(edits):
        fewer = {other: edit for other, edit in edits.items() if other != words}
        if refused(fewer) == fewest:
            edits = fewer
    return _Change(f"Run {op} on the NPU: {' and '.join(edits)} for the device.", edited(edits))
