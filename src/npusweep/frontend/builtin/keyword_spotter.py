"""The DS-CNN keyword spotter of MLPerf Tiny, as it is exported from Keras.

The model has a channels-last input, a separate Pad, Dropouts in inference mode, and a MatMul and Add for the
dense layer.
"""

import onnx

from npusweep.frontend.builtin.network_builder import Builder, float_tensor

_WIDTH = 64
_BLOCKS = 4
_KEYWORDS = 12


def build() -> onnx.ModelProto:
    net = Builder(seed=2)
    net.scope = "stem"
    x = net.op("Transpose", "mfcc", perm=[0, 3, 1, 2])
    x = net.op("Pad", x, [0, 0, 4, 1, 0, 0, 5, 1])
    x = net.conv(x, (1, _WIDTH), (10, 4), stride=2, pads=[0] * 4, bias=True)
    x = net.dropout(_norm_relu(net, x), 0.2)
    for block in range(1, _BLOCKS + 1):
        net.scope = f"block{block}/depthwise"
        x = _norm_relu(net, net.conv(x, (_WIDTH, _WIDTH), (3, 3), groups=_WIDTH, bias=True))
        net.scope = f"block{block}/pointwise"
        x = _norm_relu(net, net.conv(x, (_WIDTH, _WIDTH), bias=True))
    net.scope = "classifier"
    x = net.op("AveragePool", net.dropout(x, 0.4), kernel_shape=[25, 5], strides=[25, 5])
    x = net.op("Reshape", net.op("Transpose", x, perm=[0, 2, 3, 1]), [-1, _WIDTH])
    net.op("Softmax", net.matmul_add(x, (_WIDTH, _KEYWORDS)))
    return net.model(
        "keyword_spotter", 13, [float_tensor("mfcc", 1, 49, 10, 1)], [float_tensor("scores", 1, _KEYWORDS)]
    )


def _norm_relu(net: Builder, x: str) -> str:
    return net.op("Relu", net.batch_norm(x, _WIDTH))
