"""Expansions of fused, channels-last and channel-blocked convolutions and pools."""

from typing import Any

from npusweep.ir.operators.expansions.expander import Expander, Term, resized
from npusweep.ir.operators.expansions.pointwise import activated, added
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim

BLOCKED_DOMAIN = "com.microsoft.nchwc"
# The possible numbers of channels in a block. The size depends on the CPU on which onnxruntime optimised the
# model, and the file doesn't record it.
BLOCK_SIZES = (8, 16)
# onnxruntime turns BatchNormalization and Mul into depthwise convolutions, marked only by these name
# suffixes.
BLOCKED_NORMALIZATION, BLOCKED_MUL = "_bn_nchwc", "_mul_nchwc"


def _channels_first(e: Expander, x: Term) -> Term:
    """Transpose a channels-last tensor to channels-first, which node kinds assume.

    The Transpose only relabels axes, so the compiler's plan absorbs it.
    """
    rank = len(x.shape)
    return e.op("Transpose", x, label="channels_first", perm=[0, rank - 1, *range(1, rank - 1)])


def _channels_last(e: Expander, x: Term) -> Term:
    return e.op("Transpose", x, label="channels_last", perm=[0, *range(2, len(x.shape)), 1])


def _fused(e: Expander, x: Term, weight: Term, residual: Term | None) -> Term:
    convolved = e.op("Conv", x, weight, e.optional(2), **e.attributes())
    return activated(e, added(e, convolved, residual, "add"), e.text("activation"))


def fused_conv(e: Expander) -> list[Term]:
    return [_fused(e, e.input(0), e.input(1), e.optional(3))]


def nhwc_fused_conv(e: Expander) -> list[Term]:
    x, residual = _channels_first(e, e.input(0)), e.optional(3)
    return [_channels_last(e, _fused(e, x, e.input(1), residual and _channels_first(e, residual)))]


def nhwc_conv(e: Expander) -> list[Term]:
    """Expand NhwcConv, whose weight is channels-last too, unlike that of other channels-last convolutions."""
    stored = e.input(1)
    filters, *kernel, channels = stored.shape
    weight = e.packed(1, (filters, channels, *kernel), stored.dtype)
    return [_channels_last(e, _fused(e, _channels_first(e, e.input(0)), weight, None))]


def quantised(op_type: str, operands: tuple[int, ...], e: Expander) -> list[Term]:
    """Expand a quantised operator to the plain `op_type`.

    `operands` are the indices of the plain operator's inputs after the first, which lie among the scales and
    zero points.
    """
    if e.number("channels_last", 0):
        return channels_last(op_type, operands, e)
    return [e.op(op_type, e.input(0), *map(e.optional, operands), **e.attributes())]


def channels_last(op_type: str, operands: tuple[int, ...], e: Expander) -> list[Term]:
    result = e.op(op_type, _channels_first(e, e.input(0)), *map(e.optional, operands), **e.attributes())
    return [_channels_last(e, activated(e, result, e.text("activation")))]


def blocked_conv(e: Expander) -> list[Term]:
    if (e.call.node.name or "").endswith((BLOCKED_NORMALIZATION, BLOCKED_MUL)):
        x = e.input(0)
        scaled = e.op("BatchNormalization", x, e.input(1), e.optional(2), shape=x.shape)
        return [activated(e, added(e, scaled, e.optional(3), "add"), e.text("activation"))]
    return fused_conv(e)


def blocked_upsample(e: Expander) -> list[Term]:
    """Expand the NCHWc Upsample to a Resize, with the defaults of ONNX's old Upsample operator."""
    x = e.input(0)
    shape = [size * by for size, by in zip(x.shape, e.numbers("scales"), strict=True)]
    sampling: dict[str, Any] = {
        "mode": e.text("mode", "nearest"),
        "coordinate_transformation_mode": e.text("coordinate_transformation_mode", "asymmetric"),
        "nearest_mode": "floor",
    }
    return [e.op("Resize", x, shape=shape, **sampling)]


def reorder_input(e: Expander) -> list[Term]:
    """Expand the conversion to the NCHWc layout as a view.

    The blocked layout is meant for a CPU, and a device uses its own layout instead.
    """
    x = _channels_first(e, e.input(0)) if e.number("channels_last", 0) else e.input(0)
    return [e.view(x, resized(x.shape, 1, _padded_channels(e, x.shape[1])))]


def _padded_channels(e: Expander, channels: Dim) -> Dim:
    """Return the channel count after padding to whole blocks.

    Only a convolution consumes padded channels, so the count is read from its weight.
    """
    for consumer, index in e.call.node.outputs[0].uses():
        weight = consumer.inputs[1] if consumer.op_type == "Conv" and index == 0 else None
        if weight is not None and weight.const_value is not None:
            groups = consumer.attributes.get_int("group", 1)
            return weight.const_value.shape.numpy()[1] * groups
    return channels if dims.quotient(channels, max(BLOCK_SIZES)) is not None else e.assume(channels)


def reorder_output(e: Expander) -> list[Term]:
    x = e.input(0)
    result = e.view(x, resized(x.shape, 1, e.number("channels")))
    return [_channels_last(e, result) if e.number("channels_last", 0) else result]
