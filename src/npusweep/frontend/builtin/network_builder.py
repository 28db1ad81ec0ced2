"""Build an ONNX graph layer by layer, with seeded random weights that keep activations near unit scale."""

import math
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
import numpy.typing as npt
import onnx
from onnx import helper, numpy_helper

RELU_GAIN = math.sqrt(2)  # makes up for ReLU, which halves the mean square of its input

_DTYPES: dict[type, npt.DTypeLike] = {bool: np.bool_, float: np.float32}

# An input of a node: the name of an existing tensor, or the value of a new constant.
NameOrConstant = str | int | float | list[int]


class Builder:
    """An ONNX graph under construction.

    As in PyTorch, nodes are named `/scope/Op`, and tensors after them.
    """

    def __init__(self, seed: int, *, training: bool = False) -> None:
        self.scope = ""
        self._training = training
        self._random = np.random.default_rng(seed)
        self._nodes: list[onnx.NodeProto] = []
        self._weights: list[onnx.TensorProto] = []
        self._uses: Counter[str] = Counter()

    def op(self, op_type: str, *operands: NameOrConstant, extra_outputs: int = 0, **attributes: Any) -> str:
        """Add a node and return its first output's name.

        An operand that is not a string becomes a Constant.
        """
        inputs = [operand if isinstance(operand, str) else self.constant(operand) for operand in operands]
        name = self._unique(f"/{self.scope}/{op_type}")
        outputs = [f"{name}_output_{index}" for index in range(1 + extra_outputs)]
        self._nodes.append(helper.make_node(op_type, inputs, outputs, name, **attributes))
        return outputs[0]

    def split(self, x: str, sizes: list[int], axis: int) -> list[str]:
        self.op("Split", x, sizes, extra_outputs=len(sizes) - 1, axis=axis)
        return list(self._nodes[-1].output)

    def name_result(self, name: str) -> str:
        """Rename the first output of the last node added. That output must have no consumer yet."""
        self._nodes[-1].output[0] = name
        return name

    def constant(self, value: float | list[int] | npt.NDArray[Any]) -> str:
        dtype = value.dtype if isinstance(value, np.ndarray) else _DTYPES.get(type(value), np.int64)
        return self.op("Constant", value=numpy_helper.from_array(np.array(value, dtype)))

    def weight(self, role: str, shape: Sequence[int], deviation: float, mean: float = 0.0) -> str:
        """Add a random weight and return its name.

        Its values are uniform, not normal, so that they are bounded.
        """
        unit = (self._random.random(shape, np.float32) - 0.5) * math.sqrt(12)
        return self.fixed_weight(role, unit * deviation + mean)

    def fixed_weight(self, role: str, values: npt.NDArray[Any]) -> str:
        name = self._unique(f"{self.scope.replace('/', '.')}.{role}")
        self._weights.append(numpy_helper.from_array(values.astype(np.float32, copy=False), name))
        return name

    def conv(
        self,
        x: str,
        channels: tuple[int, int],
        kernel: tuple[int, int] = (1, 1),
        *,
        stride: int = 1,
        groups: int = 1,
        pads: Sequence[int] | None = None,
        bias: bool = False,
        gain: float = RELU_GAIN,
        bias_deviation: float = 0.05,
    ) -> str:
        """Add a Conv from `channels[0]` to `channels[1]` channels. The default padding is half the kernel."""
        shape = (channels[1], channels[0] // groups, *kernel)
        operands = [x, self.weight("weight", shape, gain / math.sqrt(math.prod(shape[1:])))]
        if bias:
            operands.append(self.weight("bias", shape[:1], bias_deviation))
        pads = [size // 2 for size in kernel] * 2 if pads is None else pads
        return self.op("Conv", *operands, kernel_shape=kernel, strides=[stride] * 2, group=groups, pads=pads)

    def batch_norm(self, x: str, channels: int) -> str:
        operands = [
            self.weight("bn.weight", [channels], 0.1, mean=1.0),
            self.weight("bn.bias", [channels], 0.05),
            self.weight("bn.running_mean", [channels], 0.05),
            self.weight("bn.running_var", [channels], 0.2, mean=1.0),
        ]
        if self._training:
            return self.op("BatchNormalization", x, *operands, extra_outputs=2, training_mode=1)
        return self.op("BatchNormalization", x, *operands)

    def dropout(self, x: str, ratio: float) -> str:
        return self.op("Dropout", x, ratio, self._training, extra_outputs=1)

    def gemm(self, x: str, features: tuple[int, int]) -> str:
        weight = self.weight("weight", features[::-1], features[0] ** -0.5)
        return self.op("Gemm", x, weight, self.weight("bias", features[1:], 0.05), transB=1)

    def matmul(self, x: str, features: tuple[int, int]) -> str:
        return self.op("MatMul", x, self.weight("weight", features, features[0] ** -0.5))

    def matmul_add(self, x: str, features: tuple[int, int]) -> str:
        return self.op("Add", self.matmul(x, features), self.weight("bias", features[1:], 0.05))

    def model(
        self,
        name: str,
        opset: int,
        inputs: Sequence[onnx.ValueInfoProto],
        outputs: Sequence[onnx.ValueInfoProto],
    ) -> onnx.ModelProto:
        """Return the finished model. The last node's output becomes the model's first output."""
        self.name_result(outputs[0].name)
        opsets = [helper.make_opsetid("", opset)]
        return helper.make_model(
            helper.make_graph(self._nodes, name, inputs, outputs, self._weights),
            opset_imports=opsets,
            ir_version=helper.find_min_ir_version_for(opsets),
            producer_name="npusweep",
        )

    def _unique(self, name: str) -> str:
        earlier = self._uses[name]
        self._uses[name] += 1
        return f"{name}_{earlier}" if earlier else name


def float_tensor(name: str, *shape: int | str) -> onnx.ValueInfoProto:
    return helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, shape)
