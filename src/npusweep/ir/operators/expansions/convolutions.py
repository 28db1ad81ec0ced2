"""Spellings of fused, channels-last and channel-blocked convolutions and pools."""

from typing import Any

from npusweep.ir.operators.expansions.expander import Speller, Term, resized
from npusweep.ir.operators.expansions.pointwise import activated, added
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim

BLOCKED_DOMAIN = "com.microsoft.nchwc"
# The channels in a block. The processor that optimised the model chose one, and the file doesn't say which.
BLOCK_SIZES = (8, 16)
# The optimiser does these operators as depthwise convolutions, and says so only in the node's name.
BLOCKED_NORMALIZATION, BLOCKED_MUL = "_bn_nchwc", "_mul_nchwc"


def _channels_first(s: Speller, x: Term) -> Term:
    """Kinds have their channels second. The Transposes only rename axes, so a plan absorbs them."""
    rank = len(x.shape)
    return s.op("Transpose", x, label="channels_first", perm=[0, rank - 1, *range(1, rank - 1)])


def _channels_last(s: Speller, x: Term) -> Term:
    return s.op("Transpose", x, label="channels_last", perm=[0, *range(2, len(x.shape)), 1])


def _fused(s: Speller, x: Term, weight: Term, residual: Term | None) -> Term:
    convolved = s.op("Conv", x, weight, s.optional(2), **s.attributes())
    return activated(s, added(s, convolved, residual, "add"), s.text("activation"))


def fused_conv(s: Speller) -> list[Term]:
    return [_fused(s, s.input(0), s.input(1), s.optional(3))]


def nhwc_fused_conv(s: Speller) -> list[Term]:
    x, residual = _channels_first(s, s.input(0)), s.optional(3)
    return [_channels_last(s, _fused(s, x, s.input(1), residual and _channels_first(s, residual)))]


def nhwc_conv(s: Speller) -> list[Term]:
    """Unlike in the other channels-last convolutions, the weight has its channels last too."""
    stored = s.input(1)
    filters, *kernel, channels = stored.shape
    weight = s.packed(1, (filters, channels, *kernel), stored.dtype)
    return [_channels_last(s, _fused(s, _channels_first(s, s.input(0)), weight, None))]


def quantised(op_type: str, operands: tuple[int, ...], s: Speller) -> list[Term]:
    """`operands` are the plain operator's further inputs, among the scales and zero points."""
    if s.number("channels_last", 0):
        return channels_last(op_type, operands, s)
    return [s.op(op_type, s.input(0), *map(s.optional, operands), **s.attributes())]


def channels_last(op_type: str, operands: tuple[int, ...], s: Speller) -> list[Term]:
    result = s.op(op_type, _channels_first(s, s.input(0)), *map(s.optional, operands), **s.attributes())
    return [_channels_last(s, activated(s, result, s.text("activation")))]


def blocked_conv(s: Speller) -> list[Term]:
    if (s.call.node.name or "").endswith((BLOCKED_NORMALIZATION, BLOCKED_MUL)):
        x = s.input(0)
        scaled = s.op("BatchNormalization", x, s.input(1), s.optional(2), shape=x.shape)
        return [activated(s, added(s, scaled, s.optional(3), "add"), s.text("activation"))]
    return fused_conv(s)


def blocked_upsample(s: Speller) -> list[Term]:
    """Its defaults are those of the standard's old Upsample, and not Resize's."""
    x = s.input(0)
    shape = [size * by for size, by in zip(x.shape, s.numbers("scales"), strict=True)]
    sampling: dict[str, Any] = {
        "mode": s.text("mode", "nearest"),
        "coordinate_transformation_mode": s.text("coordinate_transformation_mode", "asymmetric"),
        "nearest_mode": "floor",
    }
    return [s.op("Resize", x, shape=shape, **sampling)]


def reorder_input(s: Speller) -> list[Term]:
    """Blocks are the processor's layout. A device has its own, so the reordering is only a view."""
    x = _channels_first(s, s.input(0)) if s.number("channels_last", 0) else s.input(0)
    return [s.view(x, resized(x.shape, 1, _padded_channels(s, x.shape[1])))]


def _padded_channels(s: Speller, channels: Dim) -> Dim:
    """Only a convolution takes channels that don't fill their last block, and its weight shows the size."""
    for reader, index in s.call.node.outputs[0].uses():
        weight = reader.inputs[1] if reader.op_type == "Conv" and index == 0 else None
        if weight is not None and weight.const_value is not None:
            groups = reader.attributes.get_int("group", 1)
            return weight.const_value.shape.numpy()[1] * groups
    return channels if dims.quotient(channels, max(BLOCK_SIZES)) is not None else s.assume(channels)


def reorder_output(s: Speller) -> list[Term]:
    x = s.input(0)
    result = s.view(x, resized(x.shape, 1, s.number("channels")))
    return [_channels_last(s, result) if s.number("channels_last", 0) else result]
