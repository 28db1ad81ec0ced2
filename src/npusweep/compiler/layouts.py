"""Choose every tensor's layout and, since the two are priced together, each group's tiling."""

from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.layout.channel_axes import has_layout
from npusweep.layout.choices import NodeChoices, either_order
from npusweep.layout.problem import Choice, Operator, Problem
from npusweep.layout.rules import LayoutRules
from npusweep.layout.solver import Solution, greedy_solution, solve
from npusweep.operators import kinds
from npusweep.plan.plan import Group, LayoutChange, LayoutSearch, Plan
from npusweep.timing.cost_model import CostModel


def choose_layouts(plan: Plan, costs: CostModel) -> Plan:
    """Those with which the whole inference, conversions included, is fastest."""
    problem = _problem(plan, costs)
    return _with_layouts(plan, costs, problem, solve(problem))


def take_preferred_layouts(plan: Plan, costs: CostModel) -> Plan:
    """As a compiler that doesn't plan them would: each group takes the one that it prefers."""
    problem = _problem(plan, costs)
    return _with_layouts(plan, costs, problem, greedy_solution(problem))


def free_ends_saving_cycles(search: LayoutSearch, groups: Sequence[Group]) -> float:
    """What it would save if the model's inputs and outputs could be channels-first or channels-last."""
    problem, solution = search
    if not any(problem.conversion_cost(*change[:3]) for group in groups for change in group.layout_changes):
        return 0.0
    return max(0.0, solution.cost - solve(_with_free_ends(problem, groups)).cost)


def _problem(plan: Plan, costs: CostModel) -> Problem:
    """One operator for each group, costed in cycles."""
    device = costs.device
    element_bytes = plan.precisions.main.widths.activation_bytes
    npu = NodeChoices(plan.axes, LayoutRules(device.layouts, element_bytes), device.mixes_layouts)
    host = NodeChoices(plan.axes, LayoutRules(device.host.layouts, element_bytes), mixes=False)
    readers: dict[str, list[Group]] = defaultdict(list)
    for group in plan.groups:
        for tensor in group.inputs:
            readers[tensor.name].append(group)

    operators, never_blocked = [], _never_blocked(plan, device)
    for position, group in enumerate(plan.groups):
        inputs, outputs = (
            [tensor for tensor in side if has_layout(tensor)] for side in (group.inputs, group.outputs)
        )
        weighted = (
            all(map(_is_product_with_weights, readers[group.outputs[0].name]))
            if isinstance(group.main.kind, kinds.View)
            else _is_product_with_weights(group)
        )
        unit = host if group.unit == "host" else npu
        choices = unit.choices(group.main, inputs, outputs, copies=group.unit is not None, weighted=weighted)
        if True in (barred := [tensor.name in never_blocked for tensor in inputs + outputs]):
            choices = _unblocked(choices, barred)
        priced = tuple(
            choice._replace(
                cost=costs.group_cost(plan, position, choice.reads, choice.writes).cycles * group.main.repeats
            )
            for choice in choices
        )
        operators.append(Operator(tuple(t.name for t in inputs), tuple(t.name for t in outputs), priced))

    problem = Problem(operators, partial(_conversion_cycles, plan, costs, _repeats(plan)))
    return _with_free_ends(problem, plan.groups) if plan.graph.free_io_layouts else problem


def _never_blocked(plan: Plan, device: Device) -> set[str]:
    """The tensors of each buffer that an operation sees in another shape, or the host needs unblocked."""
    buffers = {buffer.tensors for buffer in plan.activations if buffer.on_host and device.unblocked_io}
    for group in plan.groups:
        if group.recipe and group.recipe.decomposition:
            tensors = (*group.inputs, *group.outputs)
            operands = (operand for one in group.recipe.operations for operand in (*one.reads, one.write))
            slots = {operand.slot for operand in operands if operand.home == "tensor" and operand.plain}
            buffers.update(plan.buffer_of[tensors[slot].name].tensors for slot in slots)
    return {name for names in buffers for name in names}


def _unblocked(choices: list[Choice], barred: Sequence[bool]) -> list[Choice]:
    """`barred` has a flag for each read and write. A group with no other way keeps its choices."""
    allowed = [
        choice
        for choice in choices
        if not any(
            bar and layout.blocked for bar, layout in zip(barred, choice.reads + choice.writes, strict=True)
        )
    ]
    if not any(choice.preferred for choice in allowed):
        allowed = [choice._replace(preferred=True) for choice in allowed]
    return allowed or choices


def _conversion_cycles(
    plan: Plan,
    costs: CostModel,
    repeats: Mapping[str, int],
    tensor: Hashable,
    source: DataLayout,
    target: DataLayout,
) -> float:
    return costs.conversion_cost(plan, str(tensor), source, target)[1].cycles * repeats[str(tensor)]


def _repeats(plan: Plan) -> dict[str, int]:
    """How often each activation is written."""
    return {tensor.name: group.main.repeats for group in plan.groups for tensor in group.outputs}


def _with_free_ends(problem: Problem, groups: Sequence[Group]) -> Problem:
    operators = [
        operator._replace(choices=either_order(operator.choices[0])) if group.is_end else operator
        for operator, group in zip(problem.operators, groups, strict=True)
    ]
    return Problem(operators, problem.conversion_cost)


def _is_product_with_weights(group: Group) -> bool:
    return isinstance(group.main.kind, kinds.MatMul) and group.work.weights > 0


def _with_layouts(plan: Plan, costs: CostModel, problem: Problem, solution: Solution) -> Plan:
    changes: dict[int, list[LayoutChange]] = defaultdict(list)
    repeats = _repeats(plan)
    for tensor, source, target, position in problem.conversions(solution.picks):
        # Between some layouts no element moves, as with a single channel.
        if not plan.extents[str(tensor)].same_bytes(source, target):
            changes[position].append(LayoutChange(str(tensor), source, target, repeats[str(tensor)]))
    groups = []
    written: dict[Hashable, DataLayout] = {}
    for position, (group, operator) in enumerate(zip(plan.groups, problem.operators, strict=True)):
        reads, writes, *_ = operator.choices[solution.picks[position]]
        written.update(zip(operator.outputs, writes, strict=True))
        groups.append(
            group._replace(
                reads=reads,
                writes=writes,
                tiling=costs.group_cost(plan, position, reads, writes).tiling,
                layout_changes=tuple(changes.get(position, ())),
            )
        )
    return replace(
        plan,
        groups=tuple(groups),
        activations=tuple(one._replace(layout=written.get(one.tensors[0])) for one in plan.activations),
        layout_search=LayoutSearch(problem, solution),
    )
