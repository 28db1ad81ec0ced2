"""Give each group's weights a buffer, and share out the device's weight cache."""

from dataclasses import replace

from npusweep.plan.plan import Buffer, Group, Memory, Plan
from npusweep.timing.cost_model import CostModel
from npusweep.timing.weight_storage import stored_weight_bytes


def place_weights(plan: Plan, costs: CostModel) -> Plan:
    """The cache goes to the NPU's first layers, until it is full."""
    memory: Memory = "flash" if costs.device.flash_mib else "dram"
    room_bytes = costs.device.weight_cache_kib * 1024
    buffers = []
    for position, group in enumerate(plan.groups):
        if group.unit is None or not group.work.weights:
            continue
        stored_bytes, on_npu = stored_weight_bytes(group.work, costs.device), group.unit == "npu"
        cached_bytes = min(room_bytes, stored_bytes) if on_npu else 0
        room_bytes -= cached_bytes
        buffers.append(
            Buffer(
                _constants(group, plan),
                stored_bytes,
                group.work.weight_bits,
                memory,
                first_group=position,
                last_group=position,
                on_npu=on_npu,
                on_host=not on_npu,
                cached_bytes=cached_bytes,
            )
        )
    return replace(plan, weights=tuple(buffers))


def _constants(group: Group, plan: Plan) -> tuple[str, ...]:
    """A node that was written by hand may leave its weights out, and then they go by its own name."""
    tensors = plan.graph.tensors
    names = [name for node in group.nodes for name in node.inputs if tensors[name].constant]
    return tuple(names or [group.main.name])
