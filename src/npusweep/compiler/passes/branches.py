"""Time each If by its slower branch, which is the one that a deadline has to allow for.

A path through a graph takes one branch of each If that it reaches. Each path that is tried is compiled and
timed like a graph without Ifs, so the choice rests on the device's own timing model.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import TypeAlias

from npusweep.compiler.plan.plan import Buffer, Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import group_latencies_ms, latency_ms_of
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.ir.operators import kinds

# One branch of an If, given as the If's name and the branch's index.
BranchKey: TypeAlias = tuple[str, int]
BranchPath: TypeAlias = frozenset[BranchKey]

# If a graph has no more paths than this, all of them are compiled. Their number doubles with each further If
# in sequence.
_MOST_PATHS = 8


def take_slowest_path(plan: Plan, costs: CostModel, finish: Callable[[Plan], Plan]) -> Plan:
    """Return the finished plan of the slowest path through the graph's Ifs. `finish` runs the passes.

    Each If node itself stays in the plan, because the host takes time to evaluate its condition.
    """
    if not any(isinstance(node.kind, kinds.Branch) for node in plan.graph.nodes):
        return finish(plan)
    ifs = _IfTree(plan.graph)

    def finished(path: BranchPath) -> Plan:
        return finish(replace(plan, graph=_along(plan.graph, dict(path))))

    paths = ifs.all_paths()
    plans = {path: finished(path) for path in paths or ifs.covering_paths()}
    if not paths and (path := ifs.slowest_path(_branch_latencies_ms(plans, costs))) not in plans:
        plans[path] = finished(path)
    slowest = max(plans.values(), key=lambda one: latency_ms_of(one, costs))
    return with_other_paths(slowest, [one for one in plans.values() if one is not slowest])


def with_other_paths(plan: Plan, others: Sequence[Plan]) -> Plan:
    """Add the other paths' needs to a plan.

    The device stores the weights of every branch, and needs as much SRAM as the most demanding path.
    """
    if not others:
        return plan
    weights = {buffer.tensors: buffer for buffer in plan.weights}
    for buffer in (buffer for other in others for buffer in other.weights):
        known = weights.get(buffer.tensors) or Buffer(
            buffer.tensors, 0, buffer.bits, buffer.memory, 0, 0, on_npu=False, on_host=False
        )
        weights[buffer.tensors] = known._replace(bytes=max(known.bytes, buffer.bytes))
    paths = (plan, *others)
    least_bytes = [one.min_sram_bytes for one in paths if one.min_sram_bytes is not None]
    alternatives = {
        alternative.node: alternative for one in reversed(paths) for alternative in one.alternatives
    }
    return replace(
        plan,
        weights=tuple(weights.values()),
        min_sram_bytes=max(least_bytes) if len(least_bytes) == len(paths) else None,
        alternatives=tuple(alternatives.values()),
        other_paths=tuple(others),
    )


class _IfTree:
    """The nesting of a graph's Ifs. In place of a branch, None stands for the graph's top level."""

    def __init__(self, graph: ComputeGraph) -> None:
        # Maps a branch to the Ifs directly inside it. Each If is given as the list of its own branches.
        self._inside: dict[BranchKey | None, list[list[BranchKey]]] = defaultdict(list)
        for node in graph.nodes:
            if isinstance(node.kind, kinds.Branch):
                branches = [(node.name, index) for index in range(len(node.kind.results))]
                self._inside[node.branches[-1] if node.branches else None].append(branches)

    def all_paths(self, outer: BranchKey | None = None) -> list[BranchPath]:
        """Return every path through the Ifs inside `outer`, or an empty list if there are too many paths."""
        options = []
        for branches in self._inside[outer]:
            by_branch = {branch: self.all_paths(branch) for branch in branches}
            options.append(_through(by_branch) if all(by_branch.values()) else [])
        paths = [frozenset().union(*parts) for parts in islice(product(*options), _MOST_PATHS + 1)]
        return paths if len(paths) <= _MOST_PATHS else []

    def covering_paths(self, outer: BranchKey | None = None) -> list[BranchPath]:
        """Return the fewest paths that together take every branch inside `outer`."""
        options = [
            _through({branch: self.covering_paths(branch) for branch in branches})
            for branches in self._inside[outer]
        ]
        return [
            frozenset().union(*(paths[at % len(paths)] for paths in options))
            for at in range(max(map(len, options), default=1))
        ]

    def slowest_path(self, latencies_ms: Mapping[BranchKey, float]) -> BranchPath:
        """Return the path whose branches take the longest in total.

        `latencies_ms` has the time of each branch's own layers, not counting the branches nested in it.
        """

        def slowest_within(outer: BranchKey | None) -> tuple[float, BranchPath]:
            total_ms, taken = (latencies_ms.get(outer, 0) if outer else 0), set[BranchKey]()
            for branches in self._inside[outer]:
                found = {branch: slowest_within(branch) for branch in branches}
                slower = max(found, key=lambda branch: found[branch][0])
                total_ms += found[slower][0]
                taken |= {slower, *found[slower][1]}
            return total_ms, frozenset(taken)

        return slowest_within(None)[1]


def _through(inner_paths: Mapping[BranchKey, Sequence[BranchPath]]) -> list[BranchPath]:
    """Return the paths through one If, given the paths inside each of its branches."""
    return [path | {branch} for branch, paths in inner_paths.items() for path in paths]


def _branch_latencies_ms(plans: Mapping[BranchPath, Plan], costs: CostModel) -> dict[BranchKey, float]:
    """Return, for each branch, the longest time that its own layers take in any of the plans."""
    most_ms: dict[BranchKey, float] = defaultdict(float)
    for plan in plans.values():
        here_ms: dict[BranchKey, float] = defaultdict(float)
        for group, latency_ms in zip(plan.groups, group_latencies_ms(plan, costs), strict=True):
            if group.main.branches:
                here_ms[group.main.branches[-1]] += latency_ms
        for branch, latency_ms in here_ms.items():
            most_ms[branch] = max(most_ms[branch], latency_ms)
    return most_ms


def _along(graph: ComputeGraph, taken: Mapping[str, int]) -> ComputeGraph:
    """Return the graph with only the branches in `taken`, which maps each If's name to a branch's index."""
    nodes, notes = [], []
    for node in graph.nodes:
        if any(taken.get(name) != index for name, index in node.branches):
            continue
        if not isinstance(node.kind, kinds.Branch):
            nodes.append(node)
            continue
        nodes += [replace(node, outputs=()), *_results(node, node.kind.results[taken[node.name]])]
        if len(node.kind.results) > 1:
            branch = ("then_branch", "else_branch")[taken[node.name]]
            notes.append(f"The If node '{node.name}' is timed by its slower branch ({branch}).")
    return replace(graph, nodes=nodes, assumptions=(*graph.assumptions, *notes))


def _results(node: ComputeNode, sources: Sequence[str]) -> Iterator[ComputeNode]:
    for source, result in zip(sources, node.outputs, strict=True):
        name = f"{node.name}/{result.name}"
        yield ComputeNode(name, kinds.View(), (source,), (result,), "Identity", node.repeats, node.branches)
