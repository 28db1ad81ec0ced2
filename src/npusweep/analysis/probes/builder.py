"""Build a probe model from layers whose sizes shrink or grow with a scale."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
import onnx

from npusweep.frontend.builtin.network_builder import Builder, NameOrConstant, float_tensor

_OPSET = 17


class Features(NamedTuple):
    """A square feature map with `size` pixels a side, or a sequence of `size` tokens."""

    name: str
    channels: int
    size: int


class ProbeBuilder:
    """One probe under construction. Its only input is named `input`, and its only output `output`."""

    def __init__(self, scale: float) -> None:
        self._scale, self._graph = scale, Builder(seed=0)
        self._graph.scope = "probe"
        self._input_shape: Sequence[int] = ()

    def width(self, channels: int) -> int:
        """Return a number of channels for this scale. A large scale enlarges only the pixels."""
        return (
            channels if channels <= 8 or self._scale >= 1 else 8 * max(1, round(channels * self._scale / 8))
        )

    def image(self, channels: int, side: int, *, multiple: int = 2) -> Features:
        side = multiple * max(1, round(side * self._scale / multiple))
        return self.input(self.width(channels), side, (self.width(channels), side, side))

    def tokens(self, channels: int, count: int) -> Features:
        count = max(min(count, 2), round(count * self._scale)) if count > 1 else 1
        return self.input(self.width(channels), count, (count, self.width(channels)))

    def input(self, channels: int, size: int, shape: Sequence[int]) -> Features:
        self._input_shape = (1, *shape)
        return Features("input", channels, size)

    def weight(self, *shape: int, mean: float = 0, terms: int = 100) -> str:
        """Add random weights that keep a sum of this many `terms` near unit scale."""
        return self._graph.weight("weight", shape, terms**-0.5, mean)

    def op(
        self, op_type: str, x: Features, *operands: Features | NameOrConstant, **attributes: Any
    ) -> Features:
        """Add a node. The result is described like `x`, so replace any size that the node changes."""
        names = (one.name if isinstance(one, Features) else one for one in operands)
        return x._replace(name=self._graph.op(op_type, x.name, *names, **attributes))

    def activated(self, x: Features, function: str | None) -> Features:
        match function:
            case None:
                return x
            case "Relu6":
                return self.op("Clip", x, 0.0, 6.0)
            case "Silu":
                return self.op("Mul", x, self.op("Sigmoid", x))
            case "Gelu":
                gate = self.op("Add", self.op("Erf", self.op("Div", x, 2**0.5)), 1.0)
                return self.op("Mul", self.op("Mul", x, gate), 0.5)
        return self.op(function, x)

    def conv(
        self,
        x: Features,
        channels: int | None = None,
        kernel: int = 1,
        function: str | None = "Relu",
        *,
        stride: int = 1,
        groups: int = 1,
        dilation: int = 1,
    ) -> Features:
        channels, depth = channels or x.channels, x.channels // groups
        weights = self.weight(channels, depth, kernel, kernel, terms=depth * kernel**2)
        padding = 0 if kernel == stride else dilation * (kernel // 2)
        window = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "dilations": [dilation] * 2}
        y = self.op("Conv", x, weights, self.weight(channels), pads=[padding] * 4, group=groups, **window)
        return self.activated(Features(y.name, channels, -(-x.size // stride)), function)

    def depthwise(
        self, x: Features, kernel: int = 3, function: str | None = "Relu", stride: int = 1
    ) -> Features:
        return self.conv(x, x.channels, kernel, function, stride=stride, groups=x.channels)

    def transposed(self, x: Features, channels: int, kernel: int) -> Features:
        weights = self.weight(x.channels, channels, kernel, kernel, terms=x.channels * kernel)
        window = {"kernel_shape": [kernel] * 2, "strides": [2, 2], "pads": [kernel // 2 - 1] * 4}
        y = self.op("Relu", self.op("ConvTranspose", x, weights, self.weight(channels), **window))
        return Features(y.name, channels, 2 * x.size)

    def linear(self, x: Features, channels: int, function: str | None = None) -> Features:
        product = self.op("MatMul", x, self.weight(x.channels, channels, terms=x.channels))
        return self.activated(
            self.op("Add", product, self.weight(channels))._replace(channels=channels), function
        )

    def normalised(self, x: Features) -> Features:
        return self.op(
            "LayerNormalization", x, self.weight(x.channels, mean=1), self.weight(x.channels), axis=-1
        )

    def pooled(self, x: Features, op_type: str = "MaxPool", kernel: int = 2, stride: int = 2) -> Features:
        window = {"kernel_shape": [kernel] * 2, "strides": [stride] * 2, "pads": [(kernel - 1) // 2] * 4}
        return self.op(op_type, x, **window)._replace(size=-(-x.size // stride))

    def resized(self, x: Features, mode: str = "nearest") -> Features:
        form = (
            {"coordinate_transformation_mode": "asymmetric", "nearest_mode": "floor"}
            if mode == "nearest"
            else {}
        )
        scales = self._graph.constant(np.array([1, 1, 2, 2], np.float32))
        return self.op("Resize", x, "", scales, mode=mode, **form)._replace(size=2 * x.size)

    def joined(self, *parts: Features) -> Features:
        return self.op("Concat", *parts, axis=1)._replace(channels=sum(one.channels for one in parts))

    def halves(self, x: Features) -> list[Features]:
        names = self._graph.split(x.name, [x.channels // 2] * 2, axis=1)
        return [Features(name, x.channels // 2, x.size) for name in names]

    def model(self, name: str) -> onnx.ModelProto:
        """Return the finished model, whose output is that of the last node."""
        output = onnx.helper.make_tensor_value_info("output", onnx.TensorProto.FLOAT, None)
        model = self._graph.model(name, _OPSET, [float_tensor("input", *self._input_shape)], [output])
        return onnx.shape_inference.infer_shapes(model, strict_mode=True)


# A function that adds all of a probe's nodes.
Recipe = Callable[[ProbeBuilder], object]


def repeated(count: int, x: Features, step: Callable[[Features], Features]) -> Features:
    for _ in range(count):
        x = step(x)
    return x
