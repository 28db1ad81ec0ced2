"""Whether the NPU can run a node, and if not, why."""

from collections.abc import Iterator

from npusweep.devices.device import Device, Limits
from npusweep.graph.compute_graph import ComputeNode, Tensor
from npusweep.operators import kinds
from npusweep.operators.table import CATEGORY_OF, plain_operator
from npusweep.plan.work import precision_of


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
    # A look-up's only variable input is its indices.
    if data and precision_of(data, device) is None and not (op.startswith("Gather") and inputs[0].constant):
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
