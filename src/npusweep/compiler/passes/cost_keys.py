"""Give each group its cost key. This pass runs once every buffer has been assigned to a memory."""

from dataclasses import replace
from functools import lru_cache

from npusweep.compiler.layout.channel_axes import has_layout
from npusweep.compiler.passes.base import reusable
from npusweep.compiler.plan.cost_key import CostKey
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.devices.device import Device
from npusweep.ir.operators import kinds

# Equal cost keys are interned as one object, which the memos of all devices then share.
_interned = lru_cache(maxsize=1 << 12)(CostKey)


@reusable
def find_cost_keys(plan: Plan, device: Device) -> Plan:
    extents, buffer_of = plan.extents, plan.buffer_of

    def cost_key(group: Group) -> CostKey:
        tensors = group.inputs + group.outputs
        names = [tensor.name for tensor in tensors]
        buffers = [buffer_of[name] for name in (*names, *dict(group.scratch))]
        return _interned(
            group.work,
            group.decomposition,
            group.unit == "host",
            isinstance(group.main.kind, kinds.DataMovement),
            len(group.inputs),
            tuple([extents[name] for name in names]),
            tuple(map(has_layout, tensors)),
            tuple([buffer.memory == "sram" for buffer in buffers]),
            tuple([buffer.off_chip_reason == OffChipReason.NO_ROOM for buffer in buffers]),
        )

    return replace(plan, cost_keys=tuple(group.unit and cost_key(group) for group in plan.groups))
