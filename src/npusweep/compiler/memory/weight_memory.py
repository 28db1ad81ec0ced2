"""Give weights their buffers, and share out the device's weight cache."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeAlias

from npusweep.compiler.passes.base import reusable
from npusweep.compiler.passes.fusion import chained_nodes
from npusweep.compiler.plan.node_work import constants_read
from npusweep.compiler.plan.plan import Buffer, Group, Memory, Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.rounding import ceil_div
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device
from npusweep.ir.graph.compute_graph import ComputeNode, Tensor
from npusweep.ir.graph.number_types import is_number, is_quantised, weights_among
from npusweep.ir.operators import kinds

# A function that returns the stored size of a group's weights, given the group's work and whether the group
# runs on the NPU, which may compress them.
SizeOf: TypeAlias = Callable[[Work, bool], int]


def weight_sizes(device: Device) -> SizeOf:
    timing = timing_model(device)
    return lambda work, on_npu: timing.weight_bytes(work, on_npu).stored


@reusable
def place_weights(plan: Plan, device: Device) -> Plan:
    """Create the weight buffers. Groups that read the same weights share one buffer.

    The weight cache is filled with the weights of the NPU's earliest layers.
    """
    memory: Memory = "flash" if device.hardware.flash_mib else "dram"
    room_bytes = device.hardware.weight_cache_kib * 1024
    size_of = weight_sizes(device)
    buffers: dict[tuple[str, ...], Buffer] = {}
    cached: dict[int, float] = {}
    for position, group in enumerate(plan.groups):
        if group.unit is None:
            continue
        on_npu = group.unit == "npu"
        unread_bytes = size_of(group.work, True) if on_npu and device.hardware.weight_cache_kib else 0
        for names, size_bytes in stored_for(group, plan, size_of):
            buffer = buffers.get(names) or Buffer(
                names, size_bytes, group.work.weight_bits, memory, position, position, on_npu, not on_npu
            )
            wanted_bytes = min(size_bytes, unread_bytes)
            added_bytes = min(room_bytes, max(0, wanted_bytes - buffer.cached_bytes))
            room_bytes -= added_bytes
            if added_bytes or names in buffers:
                buffer = buffer._replace(
                    bytes=max(buffer.bytes, size_bytes),
                    last_group=position,
                    on_npu=buffer.on_npu or on_npu,
                    on_host=buffer.on_host or not on_npu,
                    cached_bytes=buffer.cached_bytes + added_bytes,
                )
            buffers[names] = buffer
            if hit_bytes := min(wanted_bytes, buffer.cached_bytes):
                cached[position] = cached.get(position, 0) + hit_bytes
                unread_bytes -= int(hit_bytes)
    return replace(plan, weights=tuple(buffers.values()), cached_weight_bytes=cached)


def stored_for(group: Group, plan: Plan, size_of: SizeOf) -> Iterator[tuple[tuple[str, ...], int]]:
    """Yield the names and the stored size of each of a group's constants, even if it is only partly read."""
    if group.work.weights:
        yield from _own_weights(group, plan, size_of)
    for node in chained_nodes(group, plan.graph):
        width_bytes = plan.precisions.element_bytes(node.outputs[0])
        for tensor in plan.graph.inputs_of(node):
            if tensor.constant:
                yield (_origin_name(tensor),), tensor.distinct_elements * width_bytes


def _origin_name(weight: Tensor) -> str:
    """Return the stored weight's name, which all its transposed, reshaped or repeated forms share."""
    return weight.origin.name if weight.origin else weight.name


def _matrix_name(weight: Tensor) -> str:
    """Return the name under which a convolution's or a matrix product's weights are stored.

    Repeated values in such weights are stored in full, so those weights share no buffer with their origin.
    """
    return _origin_name(weight) if weight.distinct_elements == weight.elements else weight.name


def _own_weights(group: Group, plan: Plan, size_of: SizeOf) -> Iterator[tuple[tuple[str, ...], int]]:
    work, tensors = group.work, plan.graph.tensors

    def operands(node: ComputeNode) -> list[Tensor]:
        return [tensors[name] for name in node.inputs if name in tensors]

    if work.products:
        held = [weights_among(node, operands(node)) for node in group.nodes]
        # A node that was written by hand may have no weight tensor. Its weights then take the node's name.
        names = tuple(_matrix_name(tensor) for tensor in held if tensor) or (group.main.name,)
        read_share = group.main.kind.read_share if isinstance(group.main.kind, kinds.MatMul) else 1
        yield names, round(size_of(work, group.unit == "npu") / read_share)
        return
    if isinstance(group.main.kind, kinds.Opaque):
        constants = [tensor for tensor in operands(group.main) if tensor.constant]
        yield tuple(tensor.name for tensor in constants), work.raw_weight_bytes
    else:
        # Constant indices become part of the NPU's commands, so they are not stored as weights.
        read = constants_read(group.main, operands(group.main))
        for tensor in (tensor for tensor in read if is_number(tensor.dtype)):
            keeps_scales = is_quantised(tensor.dtype) and tensor.bits == work.weight_bits
            yield (
                (_origin_name(tensor),),
                ceil_div(tensor.distinct_elements * work.weight_bits, 8) + tensor.scale_bytes * keeps_scales,
            )
