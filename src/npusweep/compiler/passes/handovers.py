"""Mark where tensors cross between the host and the NPU."""

from dataclasses import replace

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Handover, Plan
from npusweep.compiler.plan.work import Unit
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds


@reusable
def add_handovers(plan: Plan, device: Device) -> Plan:
    """Add a hand-over before the first group that reads each tensor on the other unit.

    A tensor crosses once.
    """
    # The unit that wrote each tensor's data. It is None for the model's inputs, which the host holds.
    writers: dict[str, Unit | None] = {}
    crossed: set[str] = set()
    groups = []
    for group in plan.groups:
        is_output = isinstance(group.main.kind, kinds.Output)
        reader = "host" if is_output else group.unit
        crossing = dict.fromkeys(
            tensor.name
            for tensor in group.inputs
            if reader not in (None, writers[tensor.name] or "host") and tensor.name not in crossed
        )
        if crossing:
            crossed.update(crossing)
            # Waiting for the model's own inputs and outputs is already part of the inference overhead.
            waits = not is_output and any(writers[name] for name in crossing)
            group = group._replace(handover=Handover(tuple(crossing), waits))
        groups.append(group)
        # A view has the same writer as its source. A cache that is updated in place has the writer of its new
        # rows, which are its last input.
        writer = writers[group.inputs[-1].name] if group.unit is None and group.inputs else group.unit
        writers.update((tensor.name, writer) for tensor in group.outputs)
    return replace(plan, groups=tuple(groups))
