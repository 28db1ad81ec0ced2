"""Make each node a group of its own, on the NPU or, with the reason, on the host."""

from collections.abc import Iterator
from dataclasses import replace

from npusweep.devices.device import Device, Limits
from npusweep.graph.compute_graph import ComputeNode, Tensor
from npusweep.layout.channel_axes import ChannelAxes
from npusweep.operators import kinds
from npusweep.operators.table import CATEGORY_OF, plain_operator
from npusweep.plan.plan import Group, Plan
from npusweep.plan.precisions import Precisions
from npusweep.plan.work import work_of
from npusweep.timing.cost_model import CostModel


def place_nodes(plan: Plan, costs: CostModel) -> Plan:
    """Constants are computed ahead of time, so the nodes that make them get no group."""
    axes = ChannelAxes.of(plan.graph)
    groups = (
        _group(node, plan, axes, costs.device)
        for node in plan.graph.nodes
        if not (isinstance(node.kind, kinds.Constant) or (node.outputs and node.outputs[0].constant))
    )
    return replace(plan, axes=axes, groups=tuple(groups))


def _group(node: ComputeNode, plan: Plan, axes: ChannelAxes, device: Device) -> Group:
    operands = plan.graph.inputs_of(node)
    inputs = tuple(tensor for tensor in operands if not tensor.constant)
    work = work_of(node, plan.graph, device, plan.precisions)
    moves_no_data = isinstance(node.kind, kinds.Input | kinds.Output | kinds.View)
    if moves_no_data or (
        inputs and (axes.only_relabels(node, inputs[0]) or _casts_in_vain(node, inputs, plan.precisions))
    ):
        return Group((node,), None, work, inputs, tuple(node.outputs))
    reason = refusal(node, operands, device, plan.precisions)
    return Group((node,), "host" if reason else "npu", work, inputs, tuple(node.outputs), reason)


def _casts_in_vain(node: ComputeNode, inputs: tuple[Tensor, ...], precisions: Precisions) -> bool:
    """Whether it is a Cast between two float types that the device holds alike."""
    if node.op != "Cast" or not all("float" in tensor.dtype for tensor in (*inputs, *node.outputs)):
        return False
    return precisions.element_bytes(inputs[0]) == precisions.element_bytes(node.outputs[0])


def refusal(node: ComputeNode, inputs: list[Tensor], device: Device, precisions: Precisions) -> str | None:
    """The reason that a node falls back to the host; None if the NPU takes it."""
    if isinstance(node.kind, kinds.Opaque):
        return node.kind.reason
    if isinstance(node.kind, kinds.Branch):
        return "control flow runs on the host"
    op = plain_operator(node.op)
    if not device.supports(op):
        return f"the NPU has no {op}"
    if not (choice := precisions.of_node(node, inputs)).on_npu:
        return f"the NPU has no {choice.missing} type"
    limits = device.limits.get(op) or device.limits.get(CATEGORY_OF[op])
    max_rank = (limits and limits.max_rank) or device.max_rank
    for tensor in (*inputs[:1], *node.outputs):
        rank = len(tensor.shape)
        # A compiler drops axes of length one to make a tensor fit, but they don't make a 3-D kernel 2-D.
        if not isinstance(node.kind, kinds.Convolution | kinds.Pooling):
            rank -= tensor.shape.count(1)
        if rank > max_rank:
            return f"rank {len(tensor.shape)} is above the limit of {max_rank}"
    return next(_broken_limits(node, inputs, limits), None) if limits else None


def _broken_limits(node: ComputeNode, inputs: list[Tensor], limits: Limits) -> Iterator[str]:
    kind = node.kind
    if limits.constant_weights and len(inputs) > 1 and not (inputs[0].constant or inputs[1].constant):
        yield "neither operand is constant"
    if isinstance(kind, kinds.Convolution | kinds.Pooling):
        # A stride means nothing to a single output.
        strides = tuple(
            step if size > 1 else 1
            for step, size in zip(kind.strides, node.outputs[0].shape[2:], strict=False)
        )
        for what, sizes, limit in (
            ("kernel", kind.kernel_shape, limits.max_kernel),
            ("stride", strides, limits.max_stride),
        ):
            if limit and any(
                size > most for size, most in zip(sizes[::-1], (*limit[::-1], limit[0]), strict=False)
            ):
                yield f"{what} {_by(sizes)} is above the limit of {_by(limit)}"
    if isinstance(kind, kinds.Convolution) and max(kind.dilations, default=1) > (
        limits.max_dilation or 1 << 62
    ):
        yield f"dilation {_by(kind.dilations)} is above the limit of {limits.max_dilation}"
    if limits.max_channels:
        axis = -1 if isinstance(kind, kinds.MatMul) else 1
        channels = max(
            (tensor.shape[axis] for tensor in (*inputs[:1], *node.outputs) if len(tensor.shape) > 1),
            default=1,
        )
        if channels > limits.max_channels:
            yield f"{channels} channels are above the limit of {limits.max_channels}"


def _by(sizes: tuple[int, ...]) -> str:
    return "×".join(map(str, sizes))
