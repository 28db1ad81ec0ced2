"""Run the pass that only the device's own kind of chip needs, such as cutting a network into contexts."""

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device


@reusable
def map_onto_chip(plan: Plan, device: Device) -> Plan:
    return timing_model(device).map_onto_chip(plan)
