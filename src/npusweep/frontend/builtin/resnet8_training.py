"""The ResNet-8 of MLPerf Tiny, exported in training mode, with an active Dropout added before the classifier.

In training mode, each BatchNormalization computes its statistics from the batch.
"""

import onnx

from npusweep.frontend.builtin.network_builder import Builder, float_tensor

_WIDTHS = (16, 32, 64)
_CLASSES = 10


def build() -> onnx.ModelProto:
    net = Builder(seed=3, training=True)
    net.scope = "stem"
    width = _WIDTHS[0]
    x = net.op("Relu", net.batch_norm(net.conv("image", (3, width), (3, 3), bias=True), width))
    for stage, channels in enumerate(_WIDTHS, 1):
        x = _block(net, f"stage{stage}", x, (width, channels))
        width = channels
    net.scope = "classifier"
    x = net.op("Flatten", net.op("GlobalAveragePool", x))
    net.gemm(net.dropout(x, 0.25), (width, _CLASSES))
    return net.model(
        "resnet8_training", 15, [float_tensor("image", 1, 3, 32, 32)], [float_tensor("logits", 1, _CLASSES)]
    )


def _block(net: Builder, name: str, x: str, channels: tuple[int, int]) -> str:
    width = channels[1]
    stride = 1 if channels[0] == width else 2
    net.scope = f"{name}/conv1"
    y = net.op("Relu", net.batch_norm(net.conv(x, channels, (3, 3), stride=stride, bias=True), width))
    net.scope = f"{name}/conv2"
    y = net.batch_norm(net.conv(y, (width, width), (3, 3), bias=True, gain=1.0), width)
    if stride > 1:
        net.scope = f"{name}/shortcut"
        x = net.conv(x, channels, stride=stride, bias=True, gain=1.0)
    net.scope = name
    return net.op("Relu", net.op("Add", x, y))
