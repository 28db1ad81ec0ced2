"""An anchor-free detector with the layers of YOLOv8n, as PyTorch exports one with a dynamic image size.

Each BatchNorm is already folded into its convolution. The anchor points are computed from the heads' shapes.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import onnx

from npusweep.errors import ModelError
from npusweep.frontend.builtin.network_builder import Builder, float_tensor

_DEFAULT_SIZE = 640
_CLASSES = 80
_BINS = 16  # a head predicts each box side's distance from the anchor as a distribution over this many cells
# The stride and the number of channels of each feature pyramid level that has a detection head.
_LEVELS = {"p3": (8, 64), "p4": (16, 128), "p5": (32, 256)}
_COARSEST_STRIDE = _LEVELS["p5"][0]
# SiLU attenuates small inputs more than large ones, so no weight gain keeps the activations' scale constant.
# With this gain the scale shrinks slowly from layer to layer, and the biases stop it from vanishing.
_SILU_GAIN = 1.5
_BIAS_DEVIATION = 0.2
_RESIDUAL_GAIN = 1.0


def build() -> onnx.ModelProto:
    net = Builder(seed=5)
    features = _neck(net, *_backbone(net, "images"))
    boxes, classes = [], []
    for (level, (_, channels)), x in zip(_LEVELS.items(), features, strict=True):
        boxes.append(_head(net, f"box_{level}", x, (channels, 4 * _BINS)))
        classes.append(_head(net, f"class_{level}", x, (channels, _CLASSES)))
    _decode(net, boxes, classes)
    return net.model(
        "yolo_detector",
        17,
        [float_tensor("images", 1, 3, "height", "width")],
        [float_tensor("detections", 1, 4 + _CLASSES, "anchors")],
    )


def default_sizes(pinned: Mapping[str, int]) -> dict[str, int]:
    for name, size in pinned.items():
        if size == 0 or size % _COARSEST_STRIDE:
            raise ModelError(
                f"'{name}' is pinned to {size}, and must be a positive multiple of {_COARSEST_STRIDE}."
            )
    return {"height": _DEFAULT_SIZE, "width": _DEFAULT_SIZE}


def _backbone(net: Builder, image: str) -> tuple[str, str, str]:
    x = _conv_silu(net, "backbone/stem", image, (3, 16), kernel=3, stride=2)
    levels = []
    for level, channels, blocks in (("p2", 32, 1), ("p3", 64, 2), ("p4", 128, 2), ("p5", 256, 1)):
        x = _conv_silu(net, f"backbone/{level}/down", x, (channels // 2, channels), kernel=3, stride=2)
        x = _c2f(net, f"backbone/{level}", x, (channels, channels), blocks, is_residual=True)
        levels.append(x)
    return levels[1], levels[2], _sppf(net, "backbone/sppf", x, 256)


def _neck(net: Builder, p3: str, p4: str, p5: str) -> tuple[str, str, str]:
    """Add a path aggregation network, which merges the levels from coarsest to finest and then back again."""
    p4 = _up(net, "neck/up_p4", p5, p4, (256, 128))
    p3 = _up(net, "neck/up_p3", p4, p3, (128, 64))
    p4 = _down(net, "neck/down_p4", p3, p4, (64, 128))
    return p3, p4, _down(net, "neck/down_p5", p4, p5, (128, 256))


def _up(net: Builder, name: str, coarse: str, fine: str, channels: tuple[int, int]) -> str:
    net.scope = name
    scales = net.constant(np.array([1, 1, 2, 2], np.float32))
    doubled = net.op(
        "Resize",
        coarse,
        "",
        scales,
        mode="nearest",
        nearest_mode="floor",
        coordinate_transformation_mode="asymmetric",
    )
    return _c2f(net, name, net.op("Concat", doubled, fine, axis=1), (sum(channels), channels[1]))


def _down(net: Builder, name: str, fine: str, coarse: str, channels: tuple[int, int]) -> str:
    halved = _conv_silu(net, f"{name}/down", fine, (channels[0], channels[0]), kernel=3, stride=2)
    net.scope = name
    return _c2f(net, name, net.op("Concat", halved, coarse, axis=1), (sum(channels), channels[1]))


def _c2f(
    net: Builder, name: str, x: str, channels: tuple[int, int], blocks: int = 1, *, is_residual: bool = False
) -> str:
    """Add a C2f block, which passes half of its channels through bottlenecks and joins all their outputs."""
    half = channels[1] // 2
    x = _conv_silu(net, f"{name}/enter", x, channels)
    net.scope = name
    parts = net.split(x, [half, half], axis=1)
    gain = _RESIDUAL_GAIN if is_residual else _SILU_GAIN
    for block in range(1, blocks + 1):
        y = _conv_silu(net, f"{name}/block{block}/conv1", parts[-1], (half, half), kernel=3)
        y = _conv_silu(net, f"{name}/block{block}/conv2", y, (half, half), kernel=3, gain=gain)
        net.scope = f"{name}/block{block}"
        parts.append(net.op("Add", parts[-1], y) if is_residual else y)
    net.scope = name
    return _conv_silu(net, f"{name}/leave", net.op("Concat", *parts, axis=1), (len(parts) * half, 2 * half))


def _sppf(net: Builder, name: str, x: str, channels: int) -> str:
    parts = [_conv_silu(net, f"{name}/enter", x, (channels, channels // 2))]
    net.scope = name
    for _ in range(3):
        parts.append(net.op("MaxPool", parts[-1], kernel_shape=[5, 5], strides=[1, 1], pads=[2] * 4))
    # Max pooling raises the activations' scale, so this convolution has a smaller gain.
    return _conv_silu(
        net, f"{name}/leave", net.op("Concat", *parts, axis=1), (2 * channels, channels), gain=1
    )


def _head(net: Builder, name: str, x: str, channels: tuple[int, int]) -> str:
    """Add a detection head. Its output tensor is called `name`, because detectors are often cut there."""
    width = channels[1]
    x = _conv_silu(net, f"head/{name}/conv1", x, channels, kernel=3)
    x = _conv_silu(net, f"head/{name}/conv2", x, (width, width), kernel=3)
    net.scope = f"head/{name}"
    net.conv(x, (width, width), bias=True)
    return net.name_result(name)


def _decode(net: Builder, boxes: Sequence[str], classes: Sequence[str]) -> str:
    """Add the nodes that give each anchor point its box's centre and size in pixels, and its class scores."""
    points, strides = _anchors(net, boxes)
    net.scope = "decode/distances"
    bins = net.op("Reshape", _flattened(net, boxes, 4 * _BINS), [1, 4, _BINS, -1])
    shares = net.op("Softmax", net.op("Transpose", bins, perm=[0, 2, 1, 3]), axis=1)
    cells = net.fixed_weight("weight", np.arange(_BINS).reshape(1, _BINS, 1, 1))
    distances = net.op("Reshape", net.op("Conv", shares, cells, kernel_shape=[1, 1]), [1, 4, -1])
    net.scope = "decode/boxes"
    top_left = net.op("Sub", points, net.op("Slice", distances, [0], [2], [1]))
    bottom_right = net.op("Add", points, net.op("Slice", distances, [2], [4], [1]))
    centre = net.op("Div", net.op("Add", top_left, bottom_right), 2.0)
    size = net.op("Sub", bottom_right, top_left)
    pixels = net.op("Mul", net.op("Concat", centre, size, axis=1), strides)
    net.scope = "decode/scores"
    scores = net.op("Sigmoid", _flattened(net, classes, _CLASSES))
    net.scope = "decode"
    return net.op("Concat", pixels, scores, axis=1)


def _flattened(net: Builder, levels: Sequence[str], channels: int) -> str:
    return net.op("Concat", *(net.op("Reshape", x, [1, channels, -1]) for x in levels), axis=2)


def _anchors(net: Builder, levels: Sequence[str]) -> tuple[str, str]:
    """Add nodes that compute the anchor points and their strides, as [1, 2, anchors] and [1, 1, anchors].

    An anchor point is the x and y of a grid cell's centre, measured in cells.
    """
    points, strides = [], []
    for (level, (stride, _)), x in zip(_LEVELS.items(), levels, strict=True):
        net.scope = f"decode/anchors_{level}"
        shape = net.op("Shape", x)
        grid = net.op("Slice", shape, [2], [4])
        planes = []
        for axis, direction in ((3, [1, -1]), (2, [-1, 1])):
            count = net.op("Cast", net.op("Gather", shape, axis), to=onnx.TensorProto.FLOAT)
            centres = net.op("Add", net.op("Range", 0.0, count, 1.0), 0.5)
            planes.append(net.op("Expand", net.op("Reshape", centres, direction), grid))
        points.append(net.op("Concat", *(net.op("Reshape", plane, [1, 1, -1]) for plane in planes), axis=1))
        strides.append(net.op("Reshape", net.op("Expand", float(stride), grid), [1, 1, -1]))
    net.scope = "decode/anchors"
    return net.op("Concat", *points, axis=2), net.op("Concat", *strides, axis=2)


def _conv_silu(
    net: Builder,
    name: str,
    x: str,
    channels: tuple[int, int],
    *,
    kernel: int = 1,
    stride: int = 1,
    gain: float = _SILU_GAIN,
) -> str:
    net.scope = name
    x = net.conv(
        x, channels, (kernel, kernel), stride=stride, bias=True, gain=gain, bias_deviation=_BIAS_DEVIATION
    )
    return net.op("Mul", x, net.op("Sigmoid", x))
