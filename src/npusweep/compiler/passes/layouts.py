"""Choose every tensor's layout. This also fixes each group's tiling, because the two are priced together."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from npusweep.compiler.layout.channel_axes import has_layout
from npusweep.compiler.layout.choices import either_order
from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.layout.layout_graph import Conversion, LayoutOperator, Layouts
from npusweep.compiler.layout.problem import Problem
from npusweep.compiler.layout.solver import Solution, greedy_solution, solve
from npusweep.compiler.plan.plan import Buffer, Convertible, Group, LayoutChange, LayoutSearch, Place, Plan
from npusweep.compiler.plan.work import Tiling
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device


def choose_layouts(plan: Plan, costs: CostModel) -> Plan:
    """Choose the layouts that make the whole inference fastest, counting the conversions between them."""
    return with_layouts(plan, costs, search_layouts(plan, costs))


def search_layouts(
    plan: Plan, costs: CostModel, solver: Callable[[Problem], Solution] = solve
) -> LayoutSearch:
    operators = list(plan.layout_options.operators)
    for position, group in enumerate(plan.groups):
        if group.unit is not None:
            inputs, outputs, choices = operators[position]
            priced = costs.prices_by_layout(plan, position).priced(choices, group.main.repeats)
            operators[position] = LayoutOperator(inputs, outputs, priced)
    tensors = costs.reused(_convertibles, plan.groups, plan.extents, plan.activations)
    problem = Problem(operators, partial(_conversion_cycles, costs, tensors), plan.layout_options)
    if plan.graph.free_io_layouts:
        problem = _with_free_io_layouts(problem, plan.groups)
    solution = solver(problem)
    return LayoutSearch(problem.operators, tensors, solution, problem.conversions(solution.picks))


def take_preferred_layouts(plan: Plan, costs: CostModel) -> Plan:
    """Give each group the layout that it prefers, as a compiler that doesn't plan layouts would."""
    return with_layouts(plan, costs, search_layouts(plan, costs, greedy_solution))


def free_io_layouts_saving_cycles(plan: Plan, costs: CostModel) -> float:
    """Return the saving if the model's inputs and outputs could be channels-first or channels-last."""
    problem = layout_problem(plan, costs)
    changes = (change for group in plan.groups for change in group.layout_changes)
    if not any(problem.conversion_cost(change.tensor, change.source, change.target) for change in changes):
        return 0.0
    free = solve(_with_free_io_layouts(problem, plan.groups))
    return max(0.0, plan.layout_search.solution.cost - free.cost)


def layout_problem(plan: Plan, costs: CostModel) -> Problem:
    """Return the problem whose solution gave a finished plan its layouts."""
    search = plan.layout_search
    return Problem(search.operators, partial(_conversion_cycles, costs, search.tensors))


def _convertibles(
    device: Device, groups: Sequence[Group], extents: Mapping[str, Extent], activations: Sequence[Buffer]
) -> dict[Hashable, Convertible]:
    places = {name: place for one in activations for place in [Place.of(one)] for name in one.tensors}
    return {
        tensor.name: Convertible(extents[tensor.name], places[tensor.name], group.main.repeats)
        for group in groups
        for tensor in group.outputs
    }


def _conversion_cycles(
    costs: CostModel,
    tensors: Mapping[Hashable, Convertible],
    tensor: Hashable,
    source: DataLayout,
    target: DataLayout,
) -> float:
    extent, place, repeats = tensors[tensor]
    return costs.conversion(extent, source, target, place)[1].cycles * repeats


def _with_free_io_layouts(problem: Problem, groups: Sequence[Group]) -> Problem:
    operators = [
        operator._replace(choices=either_order(operator.choices[0])) if group.is_model_io else operator
        for operator, group in zip(problem.operators, groups, strict=True)
    ]
    return Problem(operators, problem.conversion_cost)


def with_layouts(plan: Plan, costs: CostModel, search: LayoutSearch) -> Plan:
    choices = [one.choices[pick] for one, pick in zip(search.operators, search.solution.picks, strict=True)]
    chosen = [(choice.reads, choice.writes) for choice in choices]
    tilings = [
        costs.prices_by_layout(plan, position).in_layouts(*layouts).unconstrained.tiling if key else Tiling()
        for position, (key, layouts) in enumerate(zip(plan.cost_keys, chosen, strict=True))
    ]
    groups, activations = costs.reused(
        _laid_out, plan.groups, search.tensors, plan.activations, chosen, tilings, search.conversions
    )
    return replace(plan, groups=groups, activations=activations, layout_search=search)


def _laid_out(
    device: Device,
    groups: Sequence[Group],
    tensors: Mapping[Hashable, Convertible],
    activations: Sequence[Buffer],
    chosen: Sequence[tuple[Layouts, Layouts]],
    tilings: Sequence[Tiling],
    conversions: Sequence[Conversion],
) -> tuple[tuple[Group, ...], tuple[Buffer, ...]]:
    """Return the groups and the activation buffers with their layouts, tilings and conversions filled in.

    `chosen` has, for each group, the layouts that it reads and the layouts that it writes.
    """
    changes: dict[int, list[LayoutChange]] = defaultdict(list)
    for tensor, source, target, position in conversions:
        # A conversion that moves no element, as for a tensor with a single channel, is left out.
        if not tensors[tensor].extent.same_bytes(source, target):
            changes[position].append(LayoutChange(str(tensor), source, target, tensors[tensor].repeats))
    laid_out = []
    written: dict[str, DataLayout] = {}
    for position, (group, (reads, writes), tiling) in enumerate(zip(groups, chosen, tilings, strict=True)):
        written.update(zip([one.name for one in group.outputs if has_layout(one)], writes, strict=True))
        laid_out.append(
            group._replace(
                reads=reads, writes=writes, tiling=tiling, layout_changes=tuple(changes.get(position, ()))
            )
        )
    return tuple(laid_out), tuple([one._replace(layout=written.get(one.tensors[0])) for one in activations])
