"""Check the sizes of a node's tensors."""

from collections.abc import Iterator
from math import inf, prod

from npusweep.compiler.limits.phrases import above
from npusweep.compiler.rounding import round_up
from npusweep.devices.device import Device
from npusweep.devices.limits import OperatorForm
from npusweep.ir.graph.compute_graph import ComputeNode, Tensor
from npusweep.ir.operators import kinds


def check_sizes(node: ComputeNode, source: Tensor, limits: OperatorForm, device: Device) -> Iterator[str]:
    kind, result = node.kind, node.outputs[0]
    axis = -1 if isinstance(kind, kinds.MatMul) else 1
    before, after = (tensor.shape[axis] if len(tensor.shape) > 1 else 1 for tensor in (source, result))
    if max(before, after) > (limits.max_channels or inf):
        yield f"{max(before, after)} channels are above the limit of {limits.max_channels}"
    if after > (limits.max_output_channels or inf):
        yield f"{after} output channels are above the limit of {limits.max_output_channels}"
    if limits.channel_multiple and before % limits.channel_multiple:
        yield f"{before} channels are not a multiple of {limits.channel_multiple}"
    width = source.shape[-1] if source.shape else 1
    if limits.width_multiple and width % limits.width_multiple:
        yield f"its width, {width}, is not a multiple of {limits.width_multiple}"
    yield from above("its width", width, limits.max_width)
    if len(source.shape) == 4:
        yield from above("its height × width", prod(source.shape[2:]), limits.max_pixels)
    if isinstance(kind, kinds.Recurrent):
        yield from above("its batch size", kind.batch, limits.max_batch)
    elif len(source.shape) > 3:
        yield from above("its batch size", source.shape[0], limits.max_batch)
    if isinstance(kind, kinds.Transpose) and limits.max_merged_rank:
        rank = kind.merged_rank(source.shape)
        yield from above("the number of axes that it moves apart", rank, limits.max_merged_rank)
    if isinstance(kind, kinds.Convolution):
        yield from above("its number of groups", kind.groups, limits.max_groups)
        channels = before // kind.groups
        depth = prod(kind.kernel_shape) * round_up(channels, device.hardware.input_channel_step)
        yield from above("the length of its dot products", depth, limits.max_depth)
        dilated = max(kind.dilations, default=1) * channels
        yield from above("its dilation × input channels", dilated, limits.max_dilated_channels)
    if isinstance(kind, kinds.MatMul):
        yield from above("the length of its dot products", kind.depth_given([source.shape]), limits.max_depth)
        yield from above(
            "its number of rows",
            result.elements // max(1, result.shape[-1] if result.shape else 1),
            limits.max_rows,
        )
