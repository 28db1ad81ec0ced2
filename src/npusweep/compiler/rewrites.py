"""Spell operators that the device lacks with ones that it has, where that makes the inference faster."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from npusweep.compiler.limits import lacks_form
from npusweep.compiler.placement import refusal
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import Rewrite
from npusweep.operators.table import CATEGORY_OF, plain_operator
from npusweep.plan.plan import Plan, RefusedRewrite
from npusweep.plan.precisions import precisions_of
from npusweep.timing.cost_model import CostModel
from npusweep.timing.timeline import latency_ms_of

_NO_FASTER = "the inference is no faster with it"


class _Trial(NamedTuple):
    plan: Plan
    latency_ms: float


def choose_rewrites(plan: Plan, costs: CostModel, finish: Callable[[Plan], Plan]) -> Plan:
    """`finish` runs the later passes. What is returned is the finished plan of the fastest choice."""

    def finished(rewrites: Sequence[Rewrite]) -> Plan:
        if not rewrites:
            return finish(plan)
        graph = plan.graph.rewritten(rewrites)
        precisions = costs.reused(precisions_of, graph)
        return finish(replace(plan, graph=graph, precisions=precisions, rewrites=tuple(rewrites)))

    def tried(rewrites: Sequence[Rewrite]) -> _Trial:
        trial = finished(rewrites)
        return _Trial(trial, latency_ms_of(trial, costs))

    candidates, refused = _candidates(plan, costs.device)
    if not candidates:
        return replace(finished(()), refused_rewrites=tuple(refused))
    # All rules are tried together, because a hand-over goes only when the last operator beside it does.
    # Each is then left out in turn.
    best = tried(candidates)
    for rule in dict.fromkeys(rewrite.rule for rewrite in candidates):
        fewer = [rewrite for rewrite in best.plan.rewrites if rewrite.rule != rule]
        if fewer and (trial := tried(fewer)).latency_ms <= best.latency_ms:
            best = trial
    if (trial := tried(())).latency_ms <= best.latency_ms:
        best = trial
    kept_rules = {rewrite.rule for rewrite in best.plan.rewrites}
    refused += [RefusedRewrite(one, _NO_FASTER) for one in candidates if one.rule not in kept_rules]
    return replace(best.plan, refused_rewrites=tuple(refused))


def _candidates(plan: Plan, device: Device) -> tuple[list[Rewrite], list[RefusedRewrite]]:
    """For each node whose operator the device lacks, the first rewrite that runs wholly on the NPU."""
    graph = plan.graph
    offered = {rewrite.node for rewrite in graph.rewrites}
    lacking = {
        node.name
        for node in graph.nodes
        if node.name in offered
        # An output may have the name of the node that makes it.
        and (op := plain_operator(node.op)) in CATEGORY_OF
        and (not device.supports(op) or lacks_form(node, graph.inputs_of(node), device))
    }
    chosen: dict[str, Rewrite] = {}
    refused = []
    for rewrite in graph.rewrites:
        if rewrite.node not in lacking or rewrite.node in chosen:
            continue
        made = {tensor.name: tensor for node in rewrite.nodes for tensor in node.outputs}
        reasons = (
            refusal(node, [made.get(name) or graph.tensors[name] for name in node.inputs], device, plan)
            for node in rewrite.nodes
            if node.kind.category != "view"
        )
        if reason := next(filter(None, reasons), None):
            refused.append(RefusedRewrite(rewrite, reason))
        else:
            chosen[rewrite.node] = rewrite
    return list(chosen.values()), refused
