"""Choose, among a graph's rewrites, those that make it faster on a device."""

from collections.abc import Sequence

from npusweep.compiler.placement import refusal
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph, Rewrite
from npusweep.operators.table import plain_operator
from npusweep.simulation.latency import latency_of
from npusweep.simulation.schedule import schedule_of


def helpful_rewrites(graph: ComputeGraph, device: Device) -> list[Rewrite]:
    """All rules are tried together, as a hand-over goes only with its last operator; then one less."""
    kept = _candidates(graph, device)
    if not kept:
        return []
    best_ms = _latency_ms(graph, kept, device)
    rules = dict.fromkeys(rewrite.rule for rewrite in kept)
    for rule in rules:
        fewer = [rewrite for rewrite in kept if rewrite.rule != rule]
        if fewer and (latency_ms := _latency_ms(graph, fewer, device)) <= best_ms:
            kept, best_ms = fewer, latency_ms
    return kept if best_ms < _latency_ms(graph, [], device) else []


def _candidates(graph: ComputeGraph, device: Device) -> list[Rewrite]:
    """For each operator that the device lacks, the first rewrite that runs wholly on the NPU."""
    if not graph.rewrites:
        return []
    lacking = {node.name for node in graph.nodes if not device.supports(plain_operator(node.op))}
    chosen: dict[str, Rewrite] = {}
    for rewrite in graph.rewrites:
        if rewrite.node not in lacking or rewrite.node in chosen:
            continue
        made = {tensor.name: tensor for node in rewrite.nodes for tensor in node.outputs}
        if not any(
            refusal(node, [made.get(name) or graph.tensors[name] for name in node.inputs], device)
            for node in rewrite.nodes
            if node.kind.category != "view"
        ):
            chosen[rewrite.node] = rewrite
    return list(chosen.values())


def _latency_ms(graph: ComputeGraph, rewrites: Sequence[Rewrite], device: Device) -> float:
    return latency_of(schedule_of(graph.rewritten(rewrites), device), device)
