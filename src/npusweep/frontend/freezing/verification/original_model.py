"""Prepare the original model for verification, and detect what would make the comparison meaningless.

This module uses none of the passes that are being verified, so that a bug in a pass can't hide itself.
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
    """Return a copy that onnxruntime can open. `as_inference` also switches training mode off in the copy."""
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
    # Infer shapes again: onnxruntime rejects shapes that were declared for other input sizes than the pinned.
    infer_shapes(model)
    return model


def interface_change(before: ir.Model, after: ir.Model) -> str | None:
    """Describe how the two models' input or output names differ, or return None if they are the same."""
    for role, old, new in zip(("inputs", "outputs"), _interface(before), _interface(after), strict=True):
        if old != new:
            return f"the {role} are {new} instead of {old}"
    return None


def _interface(model: ir.Model) -> tuple[list[str], list[str]]:
    inputs = sorted(value.name or "" for value in model.graph.inputs if not value.is_initializer())
    return inputs, [value.name or "" for value in model.graph.outputs]


def oversized_tensor(model: ir.Model) -> str | None:
    """Return the name of an input or activation that is too large to run the model with, or None.

    Verification holds several copies of each tensor. The model's shapes must have been inferred.
    """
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
    """Return the bytes that the model's placeholder weights (ConstantOfShape nodes) take when computed."""
    total = 0
    for node in walk(model.graph):
        if node.op_type != "ConstantOfShape":
            continue
        (weight,), source = node.outputs, operand(node)
        shape = source.const_value if source.is_initializer() else tensor_of(source)
        # Only a layer's weight input counts, because a trained model may well have a constant bias of zeros.
        if shape is not None and any(
            use.idx == 1 and use.node.op_type in WEIGHT_READERS for use in weight.uses()
        ):
            total += int(tensor_array(shape).prod() * (weight.dtype or ir.DataType.FLOAT).itemsize)
    return total
