"""What a pass is. One that asks for no price is skipped where its result is known from a similar device."""

from collections.abc import Callable
from functools import wraps
from typing import TypeAlias

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device

Pass: TypeAlias = Callable[[Plan, CostModel], Plan]


def reusable(function: Callable[[Plan, Device], Plan]) -> Pass:
    """It runs again only if the plan differs, or a key that it read."""

    def device_first(device: Device, plan: Plan) -> Plan:
        return function(plan, device)

    @wraps(function)
    def run(plan: Plan, costs: CostModel) -> Plan:
        return costs.reused(device_first, plan)

    return run
