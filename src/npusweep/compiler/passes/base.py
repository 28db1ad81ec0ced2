"""The type of a compiler pass, and a decorator that lets a pass reuse its result from a similar device."""

from collections.abc import Callable
from functools import wraps
from typing import TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device

Pass: TypeAlias = Callable[[Plan, CostModel], Plan]


def reusable(function: Callable[[Plan, Device], Plan]) -> Pass:
    """Turn a function that needs no prices into a pass whose result is memoised.

    The function runs again only if the plan differs, or if a device key that it read has another value.
    """

    def device_first(device: Device, plan: Plan) -> Plan:
        return function(plan, device)

    @wraps(function)
    def run(plan: Plan, costs: CostModel) -> Plan:
        return costs.reused(device_first, plan)

    return run
