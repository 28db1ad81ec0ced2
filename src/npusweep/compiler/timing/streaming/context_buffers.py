"""Create the buffers of a dataflow chip's plan. A context's on-chip buffers live as long as the context."""

from collections import Counter
from dataclasses import replace

from npusweep.compiler.memory.lifetimes import LiveRange, live_ranges_of
from npusweep.compiler.plan.contexts import Context
from npusweep.compiler.plan.off_chip_reason import OffChipReason
from npusweep.compiler.plan.plan import Buffer, Plan


def with_context_buffers(plan: Plan) -> Plan:
    """Return the plan with its activation and weight buffers.

    A stage that is split into parts holds only one part's share of its memory at a time.
    """
    live_ranges = live_ranges_of(plan.groups, plan.extents)
    owners = {name: live_range for live_range in live_ranges for name in live_range.tensors}
    # For each buffer, the SRAM that it takes in each context that reads or writes it, by the context's index.
    room_bytes: dict[LiveRange, Counter[int]] = {live_range: Counter() for live_range in live_ranges}
    weights = []
    for at, context in enumerate(plan.contexts):
        life = context.first_group, context.last_group
        for stage in context.stages:
            group = plan.groups[stage.position]
            for tensor, size_bytes in zip(group.inputs, stage.buffer_bytes, strict=True):
                room_bytes[owners[tensor.name]][at] += size_bytes // context.parts
            for tensor in group.outputs:
                room_bytes[owners[tensor.name]][at] += 0
            if size_bytes := stage.weight_bytes // context.parts:
                name, bits = group.main.name, group.work.weight_bits
                weights.append(Buffer((name,), size_bytes, bits, "sram", *life, True, False))

    activations = []
    for live_range, rooms in room_bytes.items():
        if live_range.on_host or len(rooms) > 1:
            live_range.off_chip_reason = (
                OffChipReason.FOR_THE_HOST if live_range.on_host else OffChipReason.BETWEEN_CONTEXTS
            )
            activations.append(live_range.buffer(None))
            activations += [
                _on_chip(
                    (f"{live_range.tensors[0]}/rows {count}",), live_range.bits, plan.contexts[at], size_bytes
                )
                for count, (at, size_bytes) in enumerate(rooms.items(), 1)
                if size_bytes
            ]
        elif rooms:
            [(at, size_bytes)] = rooms.items()
            buffer = _on_chip(tuple(live_range.tensors), live_range.bits, plan.contexts[at], size_bytes)
            # An unused view of the tensor may come after the context's last stage, and extends the lifetime.
            activations.append(buffer._replace(last_group=max(buffer.last_group, live_range.last_group)))
        else:
            activations.append(live_range.buffer(None)._replace(bytes=0))
    arena_bytes = max((context.memory_bytes // context.parts for context in plan.contexts), default=0)
    return replace(plan, activations=tuple(activations), staging=tuple(weights), arena_bytes=arena_bytes)


def _on_chip(tensors: tuple[str, ...], bits: int, context: Context, size_bytes: int) -> Buffer:
    return Buffer(tensors, size_bytes, bits, "sram", context.first_group, context.last_group, True, False)
