"""Replace each If by its dearer arm."""

from collections.abc import Callable
from dataclasses import replace

from npusweep.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.operators import kinds


def with_dearer_arms(graph: ComputeGraph, cycles_of: Callable[[ComputeNode], float]) -> ComputeGraph:
    """`cycles_of` is a node's cost by itself. The If stays, for the host's look at its condition."""
    if not any(isinstance(node.kind, kinds.Branch) for node in graph.nodes):
        return graph
    # An If comes after its arms, so inner ones are settled before the arm that they lie in.
    arm_cycles: dict[tuple[str, int], float] = {}
    taken: dict[str, int] = {}
    for node in graph.nodes:
        cycles = cycles_of(node) if node.arms else 0
        if isinstance(node.kind, kinds.Branch):
            options = [arm_cycles.get((node.name, arm), 0) for arm in range(len(node.kind.results))]
            taken[node.name] = options.index(max(options))
            cycles += max(options)
        if node.arms:
            arm_cycles[node.arms[-1]] = arm_cycles.get(node.arms[-1], 0) + cycles

    nodes, notes = [], []
    for node in graph.nodes:
        if any(taken[name] != arm for name, arm in node.arms):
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
