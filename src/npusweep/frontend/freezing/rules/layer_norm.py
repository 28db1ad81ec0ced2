"""Fuse a LayerNormalization that an exporter wrote out as basic operators.

    d = x − mean(x);  d / sqrt(mean(d²) + epsilon)   →  LayerNormalization(x, ones)
    LayerNormalization(x, ones) × gamma              →  LayerNormalization(x, gamma)
    LayerNormalization(x, gamma) + beta              →  LayerNormalization(x, gamma, beta)

Both means must be taken over the same trailing axes.
"""

from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    is_private,
    operand,
    optional_operand,
    private_producer,
    producer,
)
from npusweep.frontend.freezing.rules.expressions import both_ways, factors, is_affordable, scalar
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, needs_opset, still_needed
from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.table import OPERATORS
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, attribute


def first_reduced_axis(editor: Editor, node: ir.Node | None) -> int | None:
    """Return `first_trailing_axis` of a reduction, or None if `node` is None or has keepdims=0."""
    return first_trailing_axis(editor.call(node)) if node and attribute(node, "keepdims", 1) else None


def first_trailing_axis(call: Call) -> int | None:
    """Return the first reduced axis as a negative index, or None unless the trailing axes are reduced."""
    axes, shape = reduced_axes(call), call.shape()
    if not axes or any(shape[axis] != 1 for axis in range(axes[0], len(shape)) if axis not in axes):
        return None
    return axes[0] - len(shape)


class _LayerNormMatch(NamedTuple):
    x: ir.Value
    axis: int
    epsilon: float


def _match(editor: Editor, division: ir.Node) -> _LayerNormMatch | None:
    centring, root = producer(division.inputs[0], "Sub"), private_producer(division.inputs[1], "Sqrt")
    if centring is None or root is None:
        return None
    x, mean = operand(centring), producer(centring.inputs[1], "ReduceMean")
    axis = first_reduced_axis(editor, mean)
    if mean is None or mean.inputs[0] is not x or axis is None:
        return None
    for spread, constant in both_ways(private_producer(root.inputs[0], "Add")):
        variance, epsilon = private_producer(spread, "ReduceMean"), scalar(editor, constant)
        if variance is None or epsilon is None or first_reduced_axis(editor, variance) != axis:
            continue
        if factors(editor, operand(variance)) == (1.0, [centring.outputs[0]] * 2):
            return _LayerNormMatch(x, axis, epsilon)
    return None


def _fuse_normalization(editor: Editor, node: ir.Node) -> RuleResult:
    if (match := _match(editor, node)) is None:
        return False
    dtype, shape, *_ = editor.fact(match.x)
    if shape is None or shape != editor.shape(node.outputs[0]):
        return False
    subject = "it ends an unfused LayerNormalization"
    if dtype is None or dtype != ir.DataType.FLOAT:
        return Refused(f"{subject} that is not in float32, the type of the fused operator's statistics")
    if (normalized := dims.static(shape[match.axis :])) is None:
        return Refused(f"{subject} over sizes that are known only at run time")
    if match.epsilon <= 0:
        return Refused(f"{subject} whose epsilon is not positive")
    if editor.opset < (opset := OPERATORS["LayerNormalization"].since_opset):
        return needs_opset(opset, f"{subject}, which as one operator")
    ones = np.broadcast_to(np.ones((), dtype.numpy()), normalized)
    if is_affordable(ones.nbytes, None):
        scale = editor.constant(ones, "ones")
    else:
        scale = editor.fill(node, np.ones(1, ones.dtype), normalized)
    attributes = {"axis": match.axis, "epsilon": match.epsilon}
    return editor.rewrite(node, "LayerNormalization", [match.x, scale], attributes)


def _absorb_scale_or_bias(editor: Editor, node: ir.Node) -> RuleResult:
    for value, constant in both_ways(node):
        layer = producer(value, "LayerNormalization")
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
        if not is_private(value):
            return still_needed(layer)
        spread = np.broadcast_to(array.reshape(array.shape[-len(normalized) :]), normalized)
        if not is_affordable(spread.nbytes, constant):
            return Refused("as a parameter of the LayerNormalization, its constant would enlarge the model")
        kept = layer.inputs[: 1 if node.op_type == "Mul" else 2]
        editor.set_inputs(layer, [*kept, editor.constant(spread, constant.name)])
        return editor.absorb(node, layer)
    return False


RULES: Rules = [(["Div"], _fuse_normalization), (["Add", "Mul"], _absorb_scale_or_bias)]
