"""Make each node a group of its own, on the NPU or, with the reason, on the host."""

from collections.abc import Iterator
from dataclasses import replace

from npusweep.devices.device import Device, Limits
from npusweep.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.layout.channel_axes import ChannelAxes
from npusweep.operators import kinds
from npusweep.operators.entry import Trait
from npusweep.operators.table import CATEGORY_OF, entry_of, plain_operator
from npusweep.plan.plan import Group, Plan
from npusweep.plan.work import precision_of, work_of
from npusweep.timing.cost_model import CostModel


def place_nodes(plan: Plan, costs: CostModel) -> Plan:
    """Constants are computed ahead of time, so the nodes that make them get no group."""
    axes = ChannelAxes.of(plan.graph)
    groups = (
        _group(node, plan.graph, axes, costs.device)
        for node in plan.graph.nodes
        if not (isinstance(node.kind, kinds.Constant) or (node.outputs and node.outputs[0].constant))
    )
    return replace(plan, axes=axes, groups=tuple(groups))


def _group(node: ComputeNode, graph: ComputeGraph, axes: ChannelAxes, device: Device) -> Group:
    operands = graph.inputs_of(node)
    inputs = tuple(tensor for tensor in operands if not tensor.constant)
    work = work_of(node, graph, device)
    moves_no_data = isinstance(node.kind, kinds.Input | kinds.Output | kinds.View)
    if moves_no_data or (inputs and axes.only_relabels(node, inputs[0])):
        return Group((node,), None, work, inputs, tuple(node.outputs))
    reason = refusal(node, operands, device)
    return Group((node,), "host" if reason else "npu", work, inputs, tuple(node.outputs), reason)


def refusal(node: ComputeNode, inputs: list[Tensor], device: Device) -> str | None:
    """The reason that a node falls back to the host; None if the NPU takes it."""
    if isinstance(node.kind, kinds.Opaque):
        return node.kind.reason
    if isinstance(node.kind, kinds.Branch):
        return "control flow runs on the host"
    op = plain_operator(node.op)
    if not device.supports(op):
        return f"the NPU has no {op}"
    data = next((tensor for tensor in inputs if not tensor.constant), None)
    if data and precision_of(data, device) is None:
        # The only variable input of a look-up in a constant table is its indices, which are no operands.
        is_indices = Trait.LOOKS_UP in entry_of(op).traits and inputs[0].constant
        if not is_indices:
            return f"the NPU has no {data.dtype} type"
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
