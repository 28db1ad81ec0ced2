"""The types and functions that build the examples and their operands."""

from typing import NamedTuple

import numpy as np
import onnx
from onnx import helper, numpy_helper

MS, NCHWC, NHWC = "com.microsoft", "com.microsoft.nchwc", "com.ms.internal.nhwc"


class Fed(NamedTuple):
    """An input of the graph. Any other operand is a weight."""

    array: np.ndarray


class Example(NamedTuple):
    op: str
    operands: tuple
    attributes: dict
    macs: int
    outputs: list[str]
    # The outputs' shapes, for an operator that onnxruntime can't run on a CPU.
    shapes: list[tuple] | None

    def model(self, symbolic_axes=slice(0)):
        domain, _, op_type = self.op.rpartition(".")
        names = ["" if operand is None else f"in{index}" for index, operand in enumerate(self.operands)]
        graph = helper.make_graph(
            [helper.make_node(op_type, names, self.outputs, "node", domain=domain, **self.attributes)],
            "example",
            [],
            [onnx.ValueInfoProto(name=name) for name in self.outputs if name],
        )
        if len(graph.output) == 4:
            # onnxruntime can't infer the type of an attention operator's scores.
            graph.output[3].type.tensor_type.elem_type = onnx.TensorProto.FLOAT
        for name, operand in zip(names, self.operands, strict=True):
            if isinstance(operand, Fed):
                shape = list(operand.array.shape)
                shape[symbolic_axes] = [f"size_{size}" for size in shape[symbolic_axes]]
                dtype = helper.np_dtype_to_tensor_dtype(operand.array.dtype)
                graph.input.append(helper.make_tensor_value_info(name, dtype, shape))
            elif operand is not None:
                graph.initializer.append(numpy_helper.from_array(np.asarray(operand), name))
        opset = 27 if self.op == "CausalConvWithState" else 23
        opsets = [helper.make_opsetid(*pair) for pair in (("", opset), (MS, 1), (NCHWC, 1), (NHWC, 19))]
        return helper.make_model(graph, opset_imports=opsets, ir_version=10)

    @property
    def feed(self):
        return {f"in{index}": one.array for index, one in enumerate(self.operands) if isinstance(one, Fed)}


def example(op, *operands, macs=0, outputs=1, shapes=None, **attributes):
    names = [f"out{index}" for index in range(outputs)] if isinstance(outputs, int) else outputs
    return Example(op, operands, attributes, macs, names, shapes)


def ms(op, *operands, **settings):
    return example(f"{MS}.{op}", *operands, **settings)


def w(*shape, dtype="float32"):
    return np.ones(shape, dtype)


def x(*shape, dtype="float32"):
    return Fed(w(*shape, dtype=dtype))


def u8(*shape):
    return w(*shape, dtype="uint8")


def i8(*shape):
    return w(*shape, dtype="int8")


def ids(*shape, dtype="int32"):
    return x(*shape, dtype=dtype)


SCALE, ZERO = np.float32(0.1), np.uint8(1)
SZ = (SCALE, ZERO)
ROWS, SAME = x(2, 3, 64), [(2, 3, 64)]
