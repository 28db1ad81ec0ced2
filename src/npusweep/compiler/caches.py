"""Append to a key-value cache in place.

A file spells the append as a Concat that copies the whole cache for each token. A runtime keeps one buffer
with room to grow, and the new rows are written straight into it.
"""

from collections import Counter
from dataclasses import replace

from npusweep.operators import kinds
from npusweep.plan.plan import Group, Plan
from npusweep.timing.cost_model import CostModel


def append_in_place(plan: Plan, costs: CostModel) -> Plan:
    """A cache is an input that only its Concat reads, whose result is an output that the model reads too."""
    given = {group.outputs[0].name for group in plan.groups if isinstance(group.main.kind, kinds.Input)}
    appends = [
        group
        for group in plan.groups
        if group.main.op == "Concat" and len(group.inputs) == 2 and group.inputs[0].name in given
    ]
    if not appends:
        return plan
    readers = Counter(tensor.name for group in plan.groups for tensor in group.inputs)
    returned = {tensor.name for group in plan.groups if group.is_end for tensor in group.inputs}

    def is_cache(concat: Group) -> bool:
        (past, rows), present = concat.inputs, concat.outputs[0]
        is_state = readers[past.name] == 1 and present.name in returned and readers[present.name] > 1
        return is_state and rows.name not in given

    caches = {group.main.name for group in appends if is_cache(group)}
    groups = (
        group._replace(unit=None, fallback_reason=None) if group.main.name in caches else group
        for group in plan.groups
    )
    return replace(plan, groups=tuple(groups))
