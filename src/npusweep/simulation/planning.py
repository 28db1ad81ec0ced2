"""Pose a schedule's layout problem, with the simulator's own costs."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import PRECISION_BYTES
from npusweep.layout.channel_axes import has_layout
from npusweep.layout.problem import Operator, Problem
from npusweep.layout.rules import Constraints, either_order
from npusweep.operators import kinds
from npusweep.simulation.pricing import Prices
from npusweep.simulation.steps import Step


def layout_problem(prices: Prices) -> Problem:
    """One operator for each step, costed in cycles."""
    schedule, device = prices.schedule, prices.device
    element_bytes = PRECISION_BYTES[device.precision]
    npu = Constraints(schedule.axes, device.layouts, device.mixes_layouts, element_bytes)
    host = Constraints(schedule.axes, device.host.layouts, False, element_bytes)
    readers: dict[str, list[Step]] = defaultdict(list)
    for step in schedule.steps:
        for tensor in step.inputs:
            readers[tensor.name].append(step)

    operators, repeats = [], {}
    for index, step in enumerate(schedule.steps):
        inputs, outputs = (
            [tensor for tensor in side if has_layout(tensor)] for side in (step.inputs, step.outputs)
        )
        weighted = (
            all(map(_has_weights, readers[step.outputs[0].name]))
            if isinstance(step.main.kind, kinds.View)
            else _has_weights(step)
        )
        rules = host if step.unit == "host" else npu
        choices = rules.choices(step.main, inputs, outputs, copies=step.unit is not None, weighted=weighted)
        priced = tuple(
            choice._replace(cost=prices.step(index, choice).cycles * step.main.repeats) for choice in choices
        )
        operators.append(Operator(tuple(t.name for t in inputs), tuple(t.name for t in outputs), priced))
        repeats.update({tensor.name: step.main.repeats for tensor in outputs})

    def conversion_cycles(tensor: Hashable, source: DataLayout, target: DataLayout) -> float:
        return prices.conversion(str(tensor), source, target)[1].cycles * repeats[str(tensor)]

    problem = Problem(operators, conversion_cycles)
    return with_free_ends(problem, schedule.steps) if schedule.graph.free_io_layouts else problem


def with_free_ends(problem: Problem, steps: Sequence[Step]) -> Problem:
    """The model's inputs and outputs may be channels-first or channels-last."""
    operators = [
        operator._replace(choices=either_order(operator.choices[0])) if is_end(step) else operator
        for operator, step in zip(problem.operators, steps, strict=True)
    ]
    return Problem(operators, problem.conversion_cost)


def is_end(step: Step) -> bool:
    return isinstance(step.main.kind, kinds.Input | kinds.Output)


def _has_weights(step: Step) -> bool:
    return isinstance(step.main.kind, kinds.MatMul) and step.work.weights > 0
