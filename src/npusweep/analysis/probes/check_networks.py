"""Small networks in the styles of common families. Each is left out of the fit in turn, to check it."""

from collections.abc import Callable
from functools import partial

from npusweep.analysis.probes.builder import Features, ProbeBuilder, Recipe, repeated

# A block takes its input, its number of output channels and its stride.
_Block = Callable[[ProbeBuilder, Features, int, int], Features]
_CLASSES = 1000


def _classifier(
    b: ProbeBuilder, block: _Block, widths: tuple[int, ...], depth: int, stem: int = 3
) -> Features:
    x = b.conv(b.image(3, 224, multiple=32), b.width(32), stem, stride=2)
    for channels in map(b.width, widths):
        x = block(b, x, channels, 2)
        for _ in range(depth - 1):
            x = block(b, x, channels, 1)
    return b.linear(b.op("Flatten", b.op("GlobalAveragePool", x)), b.width(_CLASSES))


def _with_shortcut(b: ProbeBuilder, x: Features, y: Features) -> Features:
    return b.op("Add", y, x) if x[1:] == y[1:] else y


def _plain(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    return b.conv(b.pooled(x) if stride > 1 else x, channels, 3)


def _bottleneck(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    inner = b.conv(b.conv(x, channels // 4), kernel=3, stride=stride)
    return b.op("Relu", _with_shortcut(b, x, b.conv(inner, channels, function=None)))


def _grouped(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    inner = b.conv(b.conv(x, channels), kernel=3, stride=stride, groups=max(1, channels // 16))
    return b.op("Relu", _with_shortcut(b, x, b.conv(inner, function=None)))


def _separable(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    return b.conv(b.depthwise(x, stride=stride), channels)


def _inverted(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    wide = b.depthwise(b.conv(x, 4 * x.channels, function="Relu6"), 3, "Relu6", stride)
    return _with_shortcut(b, x, b.conv(wide, channels, function=None))


def _excited(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    wide = b.depthwise(b.conv(x, 4 * x.channels, function="Silu"), 5, "Silu", stride)
    squeezed = b.conv(b.op("GlobalAveragePool", wide), x.channels // 4, function="Silu")
    gated = b.op("Mul", wide, b.conv(squeezed, wide.channels, function="Sigmoid"))
    return _with_shortcut(b, x, b.conv(gated, channels, function=None))


def _branching(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    squeezed = b.conv(b.pooled(x, kernel=3) if stride > 1 else x, channels // 8)
    return b.joined(b.conv(squeezed, channels // 2), b.conv(squeezed, channels // 2, 3))


def _modern(b: ProbeBuilder, x: Features, channels: int, stride: int) -> Features:
    x = b.conv(x, channels, 2, None, stride=2) if stride > 1 else x
    y = b.normalised(b.op("Transpose", b.depthwise(x, 7, None), perm=[0, 2, 3, 1]))
    y = b.linear(b.linear(y, 4 * channels, "Gelu"), channels)
    return b.op("Add", b.op("Transpose", y, perm=[0, 3, 1, 2]), x)


def _encoder(b: ProbeBuilder, channels: int, tokens: int) -> Features:
    def layer(x: Features) -> Features:
        y, heads = b.normalised(x), [1, x.size, 4, x.channels // 4]
        query, key, value = (
            b.op("Transpose", b.op("Reshape", b.linear(y, x.channels), heads), perm=order)
            for order in ([0, 2, 1, 3], [0, 2, 3, 1], [0, 2, 1, 3])
        )
        scores = b.op("Softmax", b.op("Mul", b.op("MatMul", query, key), 0.125), axis=-1)
        y = b.op("Transpose", b.op("MatMul", scores, value), perm=[0, 2, 1, 3])
        x = b.op("Add", b.linear(b.op("Reshape", y, [1, x.size, x.channels]), x.channels), x)
        return b.op("Add", b.linear(b.linear(b.normalised(x), 4 * x.channels, "Gelu"), x.channels), x)

    return repeated(4, b.tokens(channels, tokens), layer)


def _detector(b: ProbeBuilder) -> Features:
    def crossed(x: Features, channels: int) -> Features:
        first, second = b.halves(b.conv(x, channels, function="Silu"))
        third = b.op("Add", b.conv(b.conv(second, None, 3, "Silu"), None, 3, "Silu"), second)
        return b.conv(b.joined(first, second, third), channels, function="Silu")

    maps = [b.conv(b.image(3, 448, multiple=32), b.width(16), 3, "Silu", stride=2)]
    for channels in map(b.width, (32, 64, 128, 256)):
        maps.append(crossed(b.conv(maps[-1], channels, 3, "Silu", stride=2), channels))
    x = maps[-1]
    for earlier in maps[-2:1:-1]:
        x = crossed(b.joined(b.resized(x), earlier), earlier.channels)
    return b.conv(b.conv(x, None, 3, "Silu"), b.width(80), function=None)


def _segmenter(b: ProbeBuilder) -> Features:
    maps = [b.conv(b.image(3, 160, multiple=8), b.width(16), 3)]
    for channels in map(b.width, (32, 64, 128)):
        maps.append(b.conv(b.conv(b.pooled(maps[-1]), channels, 3), kernel=3))
    x = maps.pop()
    for earlier in reversed(maps):
        x = b.conv(b.joined(b.resized(x, "linear"), earlier), earlier.channels, 3)
    return b.conv(x, 8, function=None)


def _upscaler(b: ProbeBuilder) -> Features:
    x = repeated(4, b.conv(b.image(3, 128), b.width(32), 3), lambda y: b.conv(y, kernel=3))
    return b.op("DepthToSpace", b.conv(x, 12, 3, None), blocksize=2, mode="CRD")


CHECK_NETWORKS: dict[str, Recipe] = {
    "plain": partial(_classifier, block=_plain, widths=(64, 128, 256, 512), depth=2),
    "bottleneck": partial(_classifier, block=_bottleneck, widths=(128, 256, 512, 1024), depth=3, stem=7),
    "grouped": partial(_classifier, block=_grouped, widths=(64, 128, 256, 512), depth=2),
    "separable": partial(_classifier, block=_separable, widths=(64, 128, 256, 512), depth=3),
    "inverted": partial(_classifier, block=_inverted, widths=(24, 40, 96, 160), depth=3),
    "excited": partial(_classifier, block=_excited, widths=(24, 40, 112, 192), depth=3),
    "branching": partial(_classifier, block=_branching, widths=(128, 256, 384, 512), depth=2),
    "modern": partial(_classifier, block=_modern, widths=(48, 96, 192, 384), depth=2),
    "vision_encoder": partial(_encoder, channels=192, tokens=197),
    "text_encoder": partial(_encoder, channels=384, tokens=64),
    "detector": _detector,
    "segmenter": _segmenter,
    "upscaler": _upscaler,
}
