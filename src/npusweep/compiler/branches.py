"""Replace each If by its dearer arm, which is the one that a deadline has to allow for."""

from collections.abc import Iterator
from dataclasses import replace

from npusweep.compiler.placement import refusal
from npusweep.compiler.weight_memory import stored_for, weight_sizes
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.operators import kinds
from npusweep.plan.plan import Group, Plan
from npusweep.plan.work import Unit, work_of
from npusweep.timing.cost import Access
from npusweep.timing.cost_model import CostModel
from npusweep.timing.host import host_cost


def take_dearer_arms(plan: Plan, costs: CostModel) -> Plan:
    """The If itself stays, for the host's look at its condition."""
    if not any(isinstance(node.kind, kinds.Branch) for node in plan.graph.nodes):
        return plan
    taken = _dearer_arms(plan, costs)
    idle = (node for node in plan.graph.nodes if _is_skipped(node, taken))
    idle_bytes = dict(stored for node in idle for stored in _weights_of(node, plan, costs.device))
    return replace(plan, graph=_with_arms(plan.graph, taken), idle_weight_bytes=idle_bytes)


def _is_skipped(node: ComputeNode, taken: dict[str, int]) -> bool:
    return any(taken[name] != arm for name, arm in node.arms)


def _weights_of(node: ComputeNode, plan: Plan, device: Device) -> Iterator[tuple[tuple[str, ...], int]]:
    if node.kind.category not in (None, "view") and not any(tensor.constant for tensor in node.outputs):
        unit: Unit = "host" if refusal(node, plan.graph.inputs_of(node), device, plan) else "npu"
        work = work_of(node, plan.graph, device, plan.precisions)
        yield from stored_for(Group((node,), unit, work, (), ()), plan, weight_sizes(device))


def _dearer_arms(plan: Plan, costs: CostModel) -> dict[str, int]:
    """The index of each If's dearer arm, by the If's name."""
    # An If comes after its arms, so inner ones are settled before the arm that they lie in.
    arm_cycles: dict[tuple[str, int], float] = {}
    taken: dict[str, int] = {}
    for node in plan.graph.nodes:
        cycles = _cycles_alone(node, plan, costs) if node.arms else 0
        if isinstance(node.kind, kinds.Branch):
            options = [arm_cycles.get((node.name, arm), 0) for arm in range(len(node.kind.results))]
            taken[node.name] = options.index(max(options))
            cycles += max(options)
        if node.arms:
            arm_cycles[node.arms[-1]] = arm_cycles.get(node.arms[-1], 0) + cycles
    return taken


def _cycles_alone(node: ComputeNode, plan: Plan, costs: CostModel) -> float:
    """Unfused, and with its tensors off chip."""
    if node.kind.category == "view":
        return 0
    device, precisions, operands = costs.device, plan.precisions, plan.graph.inputs_of(node)
    reads, writes = (
        tuple(
            Access(tensor.elements * precisions.element_bytes(tensor))
            for tensor in side
            if not tensor.constant
        )
        for side in (operands, node.outputs)
    )
    work = work_of(node, plan.graph, device, precisions)
    if refusal(node, operands, device, plan):
        return node.repeats * host_cost(work, sum(access.bytes for access in reads + writes), device).cycles
    return node.repeats * costs.npu.cost(work, reads, writes).cycles


def _with_arms(graph: ComputeGraph, taken: dict[str, int]) -> ComputeGraph:
    nodes, notes = [], []
    for node in graph.nodes:
        if _is_skipped(node, taken):
            continue
        if not isinstance(node.kind, kinds.Branch):
            nodes.append(node)
            continue
        nodes.append(replace(node, outputs=()))
        for source, result in zip(node.kind.results[taken[node.name]], node.outputs, strict=True):
            name = f"{node.name}/{result.name}"
            nodes.append(ComputeNode(name, kinds.View(), (source,), (result,), "Identity", node.repeats))
        if len(node.kind.results) > 1:
            notes.append(
                f"If '{node.name}' is costed by its dearer arm, {('then', 'else')[taken[node.name]]}."
            )
    return replace(graph, nodes=nodes, assumptions=(*graph.assumptions, *notes))
