"""The probes that each repeat one kind of layer, so that its work takes much of their time.

Neighbouring layers never cancel or merge, because a toolchain would then time less work than the graph has.
"""

from collections.abc import Callable
from functools import partial, reduce

from npusweep.analysis.probes.builder import Features, ProbeBuilder, Recipe, repeated

_Step = Callable[[ProbeBuilder, Features], Features]


def _on_image(channels: int, side: int, count: int, step: _Step) -> Recipe:
    return lambda b: repeated(count, b.image(channels, side), lambda x: step(b, x))


def _on_tokens(channels: int, tokens: int, count: int, step: _Step) -> Recipe:
    return lambda b: repeated(count, b.tokens(channels, tokens), lambda x: step(b, x))


def _side_by_side(channels: int, side: int, step: _Step) -> Recipe:
    """Return a probe that adds up four layers on one input, for a layer that changes its input's size."""

    def build(b: ProbeBuilder) -> Features:
        x = b.image(channels, side)
        return b.op(
            "GlobalAveragePool", reduce(lambda y, _: b.op("Add", y, step(b, x)), range(3), step(b, x))
        )

    return build


def _volume(b: ProbeBuilder) -> Features:
    channels, side = b.image(32, 28)[1:]
    shape, window = (channels, channels, 3, 3, 3), {"kernel_shape": [3] * 3, "pads": [1] * 6}
    x = b.input(channels, side, (channels, 8, side, side))
    return repeated(
        4, x, lambda y: b.op("Relu", b.op("Conv", y, b.weight(*shape, terms=27 * channels), **window))
    )


def _attention(b: ProbeBuilder, heads: int, channels: int, tokens: int) -> Features:
    channels, tokens = b.tokens(channels, tokens)[1:]
    x = b.input(channels, tokens, (heads, tokens, channels))
    keys = b.op("Transpose", x, perm=[0, 1, 3, 2])
    return repeated(4, x, lambda y: b.op("Tanh", b.op("MatMul", b.op("MatMul", y, keys), x)))


def _recurrent(b: ProbeBuilder) -> Features:
    channels, steps = b.tokens(128, 64)[1:]
    x = b.op("Transpose", Features("input", channels, steps), perm=[1, 0, 2])
    weights = [b.weight(1, 4 * channels, channels, terms=channels) for _ in range(2)]
    return b.op("LSTM", x, *weights, hidden_size=channels)


def _between_products(op_type: str, channels: int, side: int) -> Recipe:
    def build(b: ProbeBuilder) -> Features:
        return repeated(3, b.conv(b.image(channels, side)), lambda x: b.conv(b.op(op_type, x)))

    return build


def _widened(b: ProbeBuilder, x: Features) -> Features:
    return b.conv(b.conv(x, 6 * x.channels, function="Relu6"), x.channels, function="Relu6")


def _sum_of_two(b: ProbeBuilder, x: Features) -> Features:
    return b.op("Add", b.op("Mul", x, "input"), "input")


def _thin(b: ProbeBuilder) -> Features:
    return b.conv(repeated(6, b.image(3, 224, multiple=4), lambda x: _sum_of_two(b, x)), 8, 4, stride=4)


def _spilling(b: ProbeBuilder) -> Features:
    """Widen a small input into feature maps that are too large for most chips' SRAM."""
    first = b.conv(b.image(3, 448), b.width(64))
    return b.op("GlobalAveragePool", repeated(3, first, lambda x: b.op("Add", b.depthwise(x, 1), first)))


def _gated(b: ProbeBuilder) -> Features:
    x = b.image(96, 56)
    gate = b.op("Sigmoid", b.op("GlobalAveragePool", x))
    return repeated(8, x, lambda y: b.depthwise(b.op("Mul", y, gate), 1))


def _reduced(b: ProbeBuilder, x: Features) -> Features:
    return b.op("Sub", x, b.op("ReduceMean", x, axes=[-1]))


def _swapped(b: ProbeBuilder, x: Features) -> Features:
    return b.op("Add", b.op("Transpose", x, perm=[0, 1, 3, 2]), x)


def _reshaped(b: ProbeBuilder, x: Features) -> Features:
    """Reshape a feature map with its channels first, between layers that may want them last."""
    for channels in (2 * x.channels, x.channels):
        x = b.conv(b.op("Reshape", x, [1, channels, -1, x.size])._replace(channels=channels))
    return x


def _rows_swapped(b: ProbeBuilder) -> Features:
    """Reorder whole rows, as attention does to split its heads."""
    channels, count = b.tokens(64, 40)[1:]
    x = b.input(channels, count, (count, count, channels))
    return repeated(8, x, lambda y: b.op("Relu", b.op("Add", b.op("Transpose", y, perm=[0, 2, 1, 3]), y)))


def _shuffled(b: ProbeBuilder, x: Features) -> Features:
    y = b.op("DepthToSpace", x, blocksize=2, mode="CRD")
    return b.conv(Features(y.name, x.channels // 4, 2 * x.size), x.channels, 2, stride=2)


def _rejoined(b: ProbeBuilder, x: Features) -> Features:
    first, second = b.halves(x)
    return b.joined(second, b.op("Add", first, second))


# The first probes are the plainest, so that a command which can't work is found out at once.
LAYER_PROBES: dict[str, Recipe] = {
    "one_layer": _on_image(8, 4, 1, lambda b, x: b.conv(x)),
    "conv_56": _on_image(64, 56, 6, lambda b, x: b.conv(x, kernel=3)),
    "conv_14": _on_image(256, 14, 6, lambda b, x: b.conv(x, kernel=3)),
    "conv_112": _on_image(32, 112, 4, lambda b, x: b.conv(x, kernel=3)),
    "conv_7": _on_image(512, 8, 4, lambda b, x: b.conv(x, kernel=3)),
    "many_layers": _on_image(16, 4, 60, lambda b, x: b.conv(x)),
    "pointwise_28": _on_image(256, 28, 10, lambda b, x: b.conv(x)),
    "pointwise_14": _on_image(96, 14, 8, _widened),
    "pointwise_112": _on_image(16, 112, 4, _widened),
    "pointwise_narrow": _on_image(16, 56, 20, lambda b, x: b.conv(x)),
    "first_layer_3": _side_by_side(3, 224, lambda b, x: b.conv(x, b.width(32), 3, stride=2)),
    "first_layer_7": _side_by_side(3, 224, lambda b, x: b.conv(x, b.width(64), 7, stride=2)),
    "strided": _side_by_side(64, 56, lambda b, x: b.conv(x, 2 * x.channels, 3, stride=2)),
    "depthwise_56": _on_image(144, 56, 10, lambda b, x: b.depthwise(x, 3, "Relu6")),
    "depthwise_14": _on_image(384, 14, 16, lambda b, x: b.depthwise(x, 3, "Relu6")),
    "depthwise_5x5": _on_image(240, 28, 10, lambda b, x: b.depthwise(x, 5)),
    "grouped_wide": _on_image(256, 28, 6, lambda b, x: b.conv(x, kernel=3, groups=4)),
    "grouped_narrow": _on_image(128, 28, 6, lambda b, x: b.conv(x, kernel=3, groups=x.channels // 8)),
    "dilated": _on_image(128, 28, 6, lambda b, x: b.conv(x, kernel=3, dilation=2)),
    "transposed_2": _side_by_side(64, 56, lambda b, x: b.transposed(x, x.channels, 2)),
    "transposed_4": _side_by_side(256, 14, lambda b, x: b.transposed(x, x.channels // 2, 4)),
    "volume": _volume,
    "product_wide": _on_tokens(
        384, 196, 3, lambda b, x: b.linear(b.linear(x, 4 * x.channels, "Relu"), x.channels)
    ),
    "product_short": _on_tokens(512, 50, 10, lambda b, x: b.linear(x, x.channels, "Relu")),
    "product_narrow": _on_tokens(
        32, 2048, 4, lambda b, x: b.linear(b.linear(x, 8 * x.channels, "Relu"), x.channels)
    ),
    "many_products": _on_tokens(16, 4, 40, lambda b, x: b.linear(x, x.channels, "Relu")),
    "one_row": _on_tokens(256, 1, 12, lambda b, x: b.linear(x, x.channels, "Relu")),
    "weights": _on_tokens(1536, 1, 6, lambda b, x: b.linear(x, x.channels, "Relu")),
    "attention": partial(_attention, heads=6, channels=64, tokens=196),
    "attention_deep": partial(_attention, heads=1, channels=512, tokens=512),
    "recurrent": _recurrent,
    "residual": _on_image(32, 56, 12, lambda b, x: b.op("Add", b.conv(x, function=None), x)),
    "silu": _on_image(32, 56, 12, lambda b, x: b.conv(x, function="Silu")),
    "gelu": _on_tokens(32, 2048, 12, lambda b, x: b.linear(x, x.channels, "Gelu")),
    "elementwise": _on_image(32, 40, 12, _sum_of_two),
    "elementwise_large": _on_image(64, 112, 6, _sum_of_two),
    "elementwise_huge": _on_image(64, 288, 3, _sum_of_two),
    "broadcast": _gated,
    "thin": _thin,
    "softmax_long": _on_tokens(256, 768, 6, lambda b, x: b.op("Add", b.op("Softmax", x, axis=-1), x)),
    "softmax_short": _on_tokens(48, 2048, 6, lambda b, x: b.op("Add", b.op("Softmax", x, axis=-1), x)),
    "normalization": _on_tokens(384, 196, 8, lambda b, x: b.op("Add", b.normalised(x), x)),
    "reduction": _on_tokens(384, 196, 8, _reduced),
    "max_pooling": _on_image(64, 56, 8, lambda b, x: b.op("Add", b.pooled(x, "MaxPool", 3, 1), x)),
    "average_pooling": _on_image(128, 28, 8, lambda b, x: b.pooled(x, "AveragePool", 3, 1)),
    "nearest_resize": _on_image(64, 40, 6, lambda b, x: b.depthwise(b.resized(x), 1, stride=2)),
    "bilinear_resize": _on_image(64, 40, 6, lambda b, x: b.depthwise(b.resized(x, "linear"), 1, stride=2)),
    "transpose": _on_image(32, 56, 8, _swapped),
    "pixel_shuffle": _on_image(64, 56, 4, _shuffled),
    "copy": _on_image(64, 56, 10, _rejoined),
    "conversion": _on_image(32, 64, 5, _reshaped),
    "row_copy": _rows_swapped,
    "spills": _spilling,
    "input_and_output": _on_image(16, 224, 1, lambda b, x: b.conv(x)),
}
# Few NPUs have this operator. These probes are used only where it falls back to the host.
HOST_PROBES: dict[str, Recipe] = {
    "handover": _between_products("Softsign", 16, 4),
    "host_elements": _between_products("Softsign", 32, 56),
}
