"""Recognising a LayerNormalization that an exporter spelled out, if the opset has it."""

import numpy as np
import onnx_ir as ir

from npusweep.freezing import weights
from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import operand, optional_operand, private_producer, producer
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.rules.expressions import both_ways, factors, is_affordable, scalar
from npusweep.operators.arithmetic import reduced_axes
from npusweep.shapes import dims
from npusweep.shapes.facts import attribute


def _first_averaged_axis(editor: Editor, node: ir.Node | None) -> int | None:
    """Where a ReduceMean over the trailing axes starts, counted from the end."""
    if node is None or not attribute(node, "keepdims", 1):
        return None
    call = editor.call(node)
    axes, rank = reduced_axes(call), len(call.shape())
    return -len(axes) if axes and axes == list(range(rank - len(axes), rank)) else None


def _fuse_normalization(editor: Editor, node: ir.Node) -> bool:
    """`d / sqrt(mean(d²) + epsilon)`, where `d = x - mean(x)`."""
    centring, root = producer(node.inputs[0], "Sub"), private_producer(node.inputs[1], "Sqrt")
    if editor.opset < 17 or centring is None or root is None:
        return False
    x, mean = operand(centring), producer(centring.inputs[1], "ReduceMean")
    axis, (dtype, shape, *_) = _first_averaged_axis(editor, mean), editor.fact(x)
    # The operator takes its statistics in single precision.
    if mean is None or mean.inputs[0] is not x or axis is None or dtype != ir.DataType.FLOAT:
        return False
    normalized = None if shape is None else dims.static(shape[axis:])
    if normalized is None or shape != editor.shape(node.outputs[0]):
        return False
    for spread, constant in both_ways(private_producer(root.inputs[0], "Add")):
        variance, epsilon = private_producer(spread, "ReduceMean"), scalar(editor, constant)
        if (
            variance is None
            or epsilon is None
            or epsilon <= 0
            or _first_averaged_axis(editor, variance) != axis
        ):
            continue
        if factors(editor, operand(variance)) == (1.0, [centring.outputs[0]] * 2):
            ones = np.broadcast_to(np.float32(1), normalized)
            small = is_affordable(ones.nbytes, None)
            scale = (
                editor.constant(ones, "ones")
                if small
                else editor.fill(node, np.ones(1, np.float32), normalized)
            )
            return editor.rewrite(node, "LayerNormalization", [x, scale], {"axis": axis, "epsilon": epsilon})
    return False


def _absorb_scale_or_bias(editor: Editor, node: ir.Node) -> bool:
    for value, constant in both_ways(node):
        layer = private_producer(value, "LayerNormalization")
        array = None if layer is None else editor.array(constant)
        if layer is None or array is None or len(layer.outputs) > 1 or optional_operand(layer, 2) is not None:
            continue
        call = editor.call(layer)
        normalized = dims.static(call.shape()[call.axis(-1) :])
        if normalized is None or call.shape() != editor.shape(node.outputs[0]):
            continue
        if array.size != dims.size(array.shape[-len(normalized) :]):
            continue
        if node.op_type == "Mul" and not weights.is_all(editor.array(layer.inputs[1]), 1):
            continue
        spread = np.broadcast_to(array.reshape(array.shape[-len(normalized) :]), normalized)
        if not is_affordable(spread.nbytes, constant):
            continue
        kept = layer.inputs[: 1 if node.op_type == "Mul" else 2]
        editor.set_inputs(layer, [*kept, editor.constant(spread, constant.name)])
        return editor.replace(node.outputs[0], value)
    return False


RULES: Rules = [(["Div"], _fuse_normalization), (["Add", "Mul"], _absorb_scale_or_bias)]
