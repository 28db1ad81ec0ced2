"""Append to a key-value cache in place.

A file spells the append as a Concat or a TensorScatter that copies the whole cache for each token. A runtime
keeps one buffer with room to grow, and the new rows are written straight into it.
"""

from collections import Counter
from dataclasses import replace

from npusweep.compiler.passes import reusable
from npusweep.devices.device import Device
from npusweep.operators import kinds
from npusweep.plan.plan import Group, Plan


@reusable
def append_in_place(plan: Plan, device: Device) -> Plan:
    """A cache is an input that only its append reads, whose result is an output that the model reads too."""
    if not any(map(_appends, plan.groups)):
        return plan
    # A step that moves no data, such as a Cast that the device doesn't need, hands on its source.
    sources: dict[str, str] = {}
    readers: Counter[str] = Counter()
    for group in plan.groups:
        names = [sources[tensor.name] for tensor in group.inputs]
        hands_on = group.unit is None and len(names) == 1 and not group.is_end
        sources.update((tensor.name, names[0] if hands_on else tensor.name) for tensor in group.outputs)
        if not hands_on:
            readers.update(names)
    given = {group.outputs[0].name for group in plan.groups if isinstance(group.main.kind, kinds.Input)}
    returned = {sources[tensor.name] for group in plan.groups if group.is_end for tensor in group.inputs}

    def in_place(group: Group) -> Group:
        if not _appends(group):
            return group
        past, rows, present = *(sources[tensor.name] for tensor in group.inputs[:2]), group.outputs[0].name
        is_state = past in given and readers[past] == 1 and present in returned and readers[present] > 1
        if not is_state or rows in given:
            return group
        return group._replace(unit=None, fallback_reason=None, inputs=group.inputs[:2])

    return replace(plan, groups=tuple(map(in_place, plan.groups)))


def _appends(group: Group) -> bool:
    """A TensorScatter may have a third input, which says where the rows go."""
    op, count = group.main.op, len(group.inputs)
    return (op == "Concat" and count == 2) or (op == "TensorScatter" and count >= 2)
