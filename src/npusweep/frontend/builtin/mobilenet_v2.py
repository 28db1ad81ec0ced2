"""MobileNetV2 at width 1.0 and 224×224 (Sandler et al., 2018), with each BatchNorm still its own node."""

import onnx

from npusweep.frontend.builtin.network_builder import Builder, float_tensor

# Each stage's expansion factor, output channels, number of blocks, and stride of its first block.
_STAGES = (
    (1, 16, 1, 1),
    (6, 24, 2, 2),
    (6, 32, 3, 2),
    (6, 64, 4, 2),
    (6, 96, 3, 1),
    (6, 160, 3, 2),
    (6, 320, 1, 1),
)
# Scale down a residual block's output. Otherwise the sums grow from block to block and later ReLU6s saturate.
_RESIDUAL_GAIN = 0.5


def build() -> onnx.ModelProto:
    net = Builder(seed=1)
    net.scope = "stem"
    x = _conv_relu6(net, "image", (3, 32), kernel=3, stride=2)
    width = 32
    for stage, (expansion, channels, blocks, stride) in enumerate(_STAGES, 1):
        for block in range(blocks):
            x = _block(net, f"stage{stage}.{block}", x, (width, channels), expansion, 1 if block else stride)
            width = channels
    net.scope = "head"
    x = _conv_relu6(net, x, (width, 1280))
    x = net.op("Flatten", net.op("GlobalAveragePool", x))
    net.scope = "classifier"
    net.gemm(x, (1280, 1000))
    return net.model(
        "mobilenet_v2", 13, [float_tensor("image", 1, 3, 224, 224)], [float_tensor("logits", 1, 1000)]
    )


def _block(net: Builder, name: str, x: str, channels: tuple[int, int], expansion: int, stride: int) -> str:
    hidden = channels[0] * expansion
    is_residual = stride == 1 and channels[0] == channels[1]
    y = x
    if expansion > 1:
        net.scope = f"{name}/expand"
        y = _conv_relu6(net, y, (channels[0], hidden))
    net.scope = f"{name}/depthwise"
    y = _conv_relu6(net, y, (hidden, hidden), kernel=3, stride=stride, groups=hidden)
    net.scope = f"{name}/project"
    y = net.conv(y, (hidden, channels[1]), gain=_RESIDUAL_GAIN if is_residual else 1.0)
    y = net.batch_norm(y, channels[1])
    net.scope = name
    return net.op("Add", x, y) if is_residual else y


def _conv_relu6(
    net: Builder, x: str, channels: tuple[int, int], kernel: int = 1, stride: int = 1, groups: int = 1
) -> str:
    x = net.conv(x, channels, (kernel, kernel), stride=stride, groups=groups)
    return net.op("Clip", net.batch_norm(x, channels[1]), 0.0, 6.0)
