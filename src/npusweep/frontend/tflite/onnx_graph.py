"""The ONNX graph under construction.

Each node is checked and given its shapes as it is added, and arithmetic on small constants is done at once.
The file's own shapes are not relied on: they are placeholders wherever an input has a dynamic size.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any

import numpy as np
import onnx
import onnx_ir as ir

from npusweep.frontend.tflite.contents import Shape
from npusweep.frontend.tflite.failures import InexpressibleError, InvalidError, RunTimeSizeError
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.ir.shapes.facts import NumpyArray

# Enough for shapes, paddings and indices, and too few for weights.
_SMALL_ELEMENTS = 128


@dataclass(eq=False)
class DraftValue:
    # Made unique when the model is written.
    name: str
    dtype: ir.DataType
    shape: Shape
    content: NumpyArray | None = None


# A number takes the type of the node's first input, and a list of integers is int64.
NodeArgument = DraftValue | NumpyArray | Sequence[int] | float | None


@dataclass(eq=False)
class DraftNode:
    op: str
    name: str
    inputs: Sequence[DraftValue | None]
    outputs: Sequence[DraftValue]
    attributes: dict[str, Any]
    domain: str = ""


def constant(content: NumpyArray, name: str = "constant") -> DraftValue:
    dtype = ir.DataType.STRING if content.dtype == object else ir.DataType.from_numpy(content.dtype)
    return DraftValue(name, dtype, content.shape, content)


@dataclass(eq=False)
class DraftGraph:
    opset: int
    limits: FileLimits
    inputs: list[DraftValue] = field(default_factory=list)
    nodes: list[DraftNode] = field(default_factory=list)
    outputs: list[DraftValue] = field(default_factory=list)
    metadata: dict[str, str] = field(default_factory=dict)
    # The empty results of operators that only have an effect. Freezing would remove those as unused.
    effects: list[DraftValue] = field(default_factory=list)
    # The results of nodes that were taken back, which must be made again if they are needed.
    dropped: set[DraftValue] = field(default_factory=set)

    def body(self, inputs: Sequence[DraftValue] = ()) -> "DraftGraph":
        """An empty graph for an attribute of If, Loop or Scan."""
        return DraftGraph(self.opset, self.limits, list(inputs))

    def append(self, node: DraftNode) -> None:
        """For a node whose outputs the caller has typed and shaped."""
        self.limits.count_node()
        for value in node.outputs:
            self.limits.check_shape(value.shape, f"the result of '{node.name}'")
        self.nodes.append(node)

    def add(
        self, op: str, name: str, *inputs: NodeArgument, fold: bool = True, **attributes: Any
    ) -> DraftValue:
        return self.add_several(op, name, 1, *inputs, fold=fold, **attributes)[0]

    def add_several(
        self, op: str, name: str, count: int, *inputs: NodeArgument, fold: bool = True, **attributes: Any
    ) -> list[DraftValue]:
        """Raises `InvalidError` if the inputs don't fit the operator."""
        values = [_as_value(given, inputs[0], name) for given in inputs]
        while values[-1] is None:
            values.pop()
        given = {f"input{at}": value for at, value in enumerate(values) if value is not None}
        names = [f"input{at}" if value else "" for at, value in enumerate(values)]
        proto = onnx.helper.make_node(op, names, [f"output{at}" for at in range(count)], **attributes)
        small = {key: value.content for key, value in given.items() if _is_small(value)}
        outputs = [_typed(name, found) for found in self._inferred(proto, given, small)]
        if fold and len(small) == len(given) and all(prod(one.shape) <= _SMALL_ELEMENTS for one in outputs):
            self.limits.count_node()
            for value, content in zip(outputs, self._evaluated(proto, small), strict=True):
                value.content = np.asarray(content, value.dtype.numpy()).reshape(value.shape)
        else:
            self.append(DraftNode(op, name, values, outputs, attributes))
        return outputs

    def _inferred(
        self, node: onnx.NodeProto, inputs: dict[str, DraftValue], contents: dict[str, Any]
    ) -> list[onnx.TypeProto]:
        types = {key: onnx.helper.make_tensor_type_proto(one.dtype, one.shape) for key, one in inputs.items()}
        data = {key: onnx.numpy_helper.from_array(content) for key, content in contents.items()}
        schema = onnx.defs.get_schema(node.op_type, self.opset)
        try:
            found = onnx.shape_inference.infer_node_outputs(schema, node, types, data)
        except (onnx.shape_inference.InferenceError, onnx.checker.ValidationError) as failure:
            if "unsupported type" in str(failure):
                kinds = ", ".join(dict.fromkeys(value.dtype.name.lower() for value in inputs.values()))
                raise InexpressibleError(f"ONNX's {node.op_type} does not take {kinds}") from None
            shapes = ", ".join(str(list(value.shape)) for value in inputs.values())
            raise InvalidError(f"as ONNX's {node.op_type}, it can't take inputs of {shapes}") from None
        return [found.get(name, onnx.TypeProto()) for name in node.output]

    def _evaluated(self, node: onnx.NodeProto, contents: dict[str, Any]) -> list[Any]:
        from onnx.reference import ReferenceEvaluator  # slow to import, and few files compute shapes

        with np.errstate(all="ignore"):
            return list(ReferenceEvaluator(node, opsets={"": self.opset}).run(None, contents))


def _as_value(given: NodeArgument, first: NodeArgument, name: str) -> DraftValue | None:
    if given is None or isinstance(given, DraftValue):
        return given
    if isinstance(given, int | float):
        dtype = first.dtype.numpy() if isinstance(first, DraftValue) else np.asarray(first).dtype
        given = np.array(given, dtype)
    return constant(given if isinstance(given, np.ndarray) else np.array(given, np.int64), f"{name}/constant")


def _is_small(value: DraftValue) -> bool:
    return value.content is not None and value.content.size <= _SMALL_ELEMENTS


def _typed(name: str, found: onnx.TypeProto) -> DraftValue:
    tensor = found.tensor_type
    if not tensor.HasField("shape") or not all(dim.HasField("dim_value") for dim in tensor.shape.dim):
        raise RunTimeSizeError("the size of its result is known only at run time")
    shape = tuple(dim.dim_value for dim in tensor.shape.dim)
    if min(shape, default=0) < 0:
        raise InvalidError(f"its result would be {list(shape)}")
    return DraftValue(name, ir.DataType(tensor.elem_type), shape)
