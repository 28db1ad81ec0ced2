"""A schedule's latency alone, for comparing alternatives."""

from npusweep.devices.device import Device
from npusweep.layout.solver import solve
from npusweep.simulation.planning import layout_problem
from npusweep.simulation.pricing import Prices
from npusweep.simulation.schedule import Schedule
from npusweep.simulation.timeline import timeline


def latency_of(schedule: Schedule, device: Device, *, plan_layouts: bool = True) -> float:
    """In milliseconds."""
    prices = Prices(schedule, device)
    problem = layout_problem(prices)
    plan = solve(problem).plan if plan_layouts else problem.greedy_plan()
    return sum(layer.latency_ms for layer in timeline(prices, problem, plan))
