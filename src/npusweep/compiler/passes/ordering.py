"""Order the groups so that the peak of live memory is lowest."""

from collections.abc import Sequence
from dataclasses import replace

from npusweep.compiler.memory.lifetimes import extents_of, live_bytes, live_ranges_of
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds


@reusable
def order_groups(plan: Plan, device: Device) -> Plan:
    """Take the best of three orders: the model's own, and depth first from the first or from the last input.

    If the toolchain has `max_partitions`, the partitioning pass has already fixed the order.
    """
    if not device.toolchain.reorders or device.toolchain.max_partitions:
        return plan
    groups, extents = plan.groups, extents_of(plan)
    orders = dict.fromkeys((tuple(range(len(groups))), *(_depth_first(plan, side) for side in (1, -1))))
    if len(orders) == 1:
        return plan

    def peak_bytes(ordered: Sequence[Group]) -> int:
        return max(live_bytes(live_ranges_of(ordered, extents), len(ordered)))

    return replace(plan, groups=min((tuple(groups[at] for at in order) for order in orders), key=peak_bytes))


def _depth_first(plan: Plan, side: int) -> tuple[int, ...]:
    """Return an order in which each group runs as late as its first consumer allows.

    The model's inputs come first. `side` is 1 to visit a group's inputs from first to last, or -1 for the
    reverse.
    """
    groups, index = plan.groups, plan.index
    order = dict.fromkeys(at for at, group in enumerate(groups) if isinstance(group.main.kind, kinds.Input))
    read = {index.producer_at[name] for name, uses in index.uses_at.items() if uses}
    pending = [(at, False) for at in reversed(range(len(groups))) if at not in read]
    while pending:
        at, is_ready = pending.pop()
        if is_ready:
            order[at] = None
        elif at not in order:
            pending.append((at, True))
            pending += [(index.producer_at[tensor.name], False) for tensor in groups[at].inputs[::-side]]
    return tuple(order)
