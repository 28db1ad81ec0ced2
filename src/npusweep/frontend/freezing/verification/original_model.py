"""The original model as the reference for verification, and what would make comparing with it meaningless.

None of this uses the passes that are being checked, so that a bug in one can't hide itself.
"""

from math import prod

import onnx_ir as ir

from npusweep.frontend.freezing.graph_queries import (
    RANDOM_OPERATORS,
    WEIGHT_READERS,
    operand,
    optional_operand,
    walk,
)
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.weights import tensor_of
from npusweep.ir.inference.shape_inference import infer_shapes
from npusweep.ir.shapes.onnx_values import tensor_array

MAX_RUN_ELEMENTS = 1 << 29


def runnable_original(original: ir.Model, *, as_inference: bool) -> ir.Model:
    """A copy that onnxruntime will take, with training mode switched off if asked."""
    model = copy_model(original)
    for node in list(walk(model.graph)):
        if as_inference and node.op_type == "Dropout" and node.domain == "":
            node.resize_inputs(1)
        if as_inference and node.op_type == "BatchNormalization" and node.domain == "":
            node.attributes.pop("training_mode", None)
            for index, output in enumerate(node.outputs[1:]):
                if output.name:
                    name, output.name = output.name, None
                    copy = ir.node("Identity", [node.inputs[3 + index % 2]], outputs=[ir.Value(name=name)])
                    node.append(copy)
                    output.replace_all_uses_with(copy.outputs[0], replace_graph_outputs=True)
            node.resize_outputs(1)
    # Shapes declared before the inputs were pinned would make onnxruntime refuse the model.
    infer_shapes(model)
    return model


def interface_change(before: ir.Model, after: ir.Model) -> str | None:
    """How the names of the inputs or outputs differ, if they do."""
    for role, old, new in zip(("inputs", "outputs"), _interface(before), _interface(after), strict=True):
        if old != new:
            return f"the {role} are {new} instead of {old}"
    return None


def _interface(model: ir.Model) -> tuple[list[str], list[str]]:
    inputs = sorted(value.name or "" for value in model.graph.inputs if not value.is_initializer())
    return inputs, [value.name or "" for value in model.graph.outputs]


def oversized_tensor(model: ir.Model) -> str | None:
    """An input or activation too large to hold several copies of. The model's shapes must be inferred."""
    inputs = (value for value in model.graph.inputs if not value.is_initializer())
    for value in (*inputs, *(output for node in walk(model.graph) for output in node.outputs)):
        if prod(size for size in value.shape or () if isinstance(size, int)) > MAX_RUN_ELEMENTS:
            return value.name
    return None


def random_operator(model: ir.Model) -> str | None:
    for node in walk(model.graph):
        mode = optional_operand(node, 2) if node.op_type == "Dropout" else None
        tensor = tensor_of(mode)
        if node.op_type in RANDOM_OPERATORS or (
            mode is not None and (tensor is None or tensor.numpy().any())
        ):
            return node.op_type
    return None


def stand_in_bytes(model: ir.Model) -> int:
    """The size that the ConstantOfShape weights would take once expanded."""
    total = 0
    for node in walk(model.graph):
        if node.op_type != "ConstantOfShape":
            continue
        (weight,), source = node.outputs, operand(node)
        shape = source.const_value if source.is_initializer() else tensor_of(source)
        # Only the second input counts: a bias of zeros is an ordinary thing in a trained model.
        if shape is not None and any(
            use.idx == 1 and use.node.op_type in WEIGHT_READERS for use in weight.uses()
        ):
            total += int(tensor_array(shape).prod() * (weight.dtype or ir.DataType.FLOAT).itemsize)
    return total
