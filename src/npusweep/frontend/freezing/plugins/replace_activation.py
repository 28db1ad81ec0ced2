"""The plug-in `replace_activation`, which shows how fast a model would be with another activation."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from typing import Literal

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.canonical.form import fuse_operator_patterns
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, producer, walk
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.rules.chains import clip_bounds
from npusweep.frontend.freezing.rules.expressions import both_ways, scalar
from npusweep.frontend.freezing.settings import changes_results
from npusweep.frontend.loading.node_definitions import schema_of
from npusweep.ir.operators.gated_activations import GATES, gated_products
from npusweep.ir.shapes.facts import attribute

Replacement = Literal[
    "Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "Identity", "LeakyRelu", "Mish",
    "Relu", "Relu6", "Selu", "Sigmoid", "SiLU", "Softplus", "Softsign", "Swish", "Tanh",
]  # fmt: skip
Replaceable = Literal[Replacement, "Clip", "PRelu", "QuickGelu"]

_SYNONYMS = {"SiLU": "Swish"}
# The gate of each activation that is written as x × gate(x) in an opset that lacks its operator.
_WRITTEN_GATES = {"Swish": GATES["Swish"], "HardSwish": ("HardSigmoid",)}
_GATE_ATTRIBUTES = {"HardSigmoid": {"alpha": 1 / 6, "beta": 0.5}}
# The gates that are recognised. QuickGelu's gate multiplies x by a scalar constant before its Sigmoid.
_MATCHED_GATES = {**GATES, "QuickGelu": ("Mul", "Sigmoid")}
# The activations that onnxruntime's optimiser writes in its com.microsoft domain, with their names here.
_RUNTIME_NAMES = {"FastGelu": "Gelu", "Gelu": "Gelu", "QuickGelu": "QuickGelu"}
# The input positions of the two operands of QLinearMul. Each operand's scale and zero point follow it.
_QLINEAR_OPERANDS = (0, 3)
_CLIP_TAKES_INPUTS_FROM_OPSET = 11


@changes_results
def replace_activation(model: ir.Model, *, from_: Replaceable, to: Replacement) -> None:
    """Replace each `from_` activation, even one written as several nodes, by `to` with default attributes."""
    editor = Editor(model)
    values = {
        value.name: value for node in walk(model.graph) for value in (*node.inputs, *node.outputs) if value
    }
    for _, source, result in list(_places(model, [from_])):
        if result not in values or (node := values[result].producer()) is None:
            continue
        if node.op_type == "QLinearMul":
            _rewrite_quantised(editor, node, values[source], _SYNONYMS.get(to, to))
        else:
            _rewrite(editor, node, values[source], _SYNONYMS.get(to, to))


def activations_in(model: ir.Model, among: Sequence[str]) -> Counter[str]:
    """Count the occurrences of each activation in `among` that `replace_activation` would find."""
    # An activation that is written out as several nodes always includes a multiplication.
    op_types = {*(_SYNONYMS.get(name, name) for name in among), *_RUNTIME_NAMES, "Mul", "QLinearMul"}
    if not any(node.op_type in op_types for node in walk(model.graph)):
        return Counter()
    return Counter(name for name, *_ in _places(model, among))


def _places(model: ir.Model, activations: Sequence[str]) -> Iterator[tuple[str, str | None, str | None]]:
    """Yield each occurrence of the activations, as its name and the names of its input and output tensors."""
    scratch = Editor(copy_model(model))
    fuse_operator_patterns(scratch)
    for node in walk(scratch.model.graph):
        for activation in activations:
            if (source := _source(scratch, node, _SYNONYMS.get(activation, activation))) is not None:
                yield activation, source.name, node.outputs[0].name


def _source(editor: Editor, node: ir.Node, activation: str) -> ir.Value | None:
    if (activation, node.domain, node.op_type) == ("Swish", "com.microsoft", "QLinearMul"):
        factors = [operand(node, at) for at in _QLINEAR_OPERANDS]
        for source, _ in gated_products(GATES[activation], factors, _qlinear_input_of, id):
            return source
    if node.domain == "com.microsoft" and len(node.inputs) == 1:
        is_silu = node.op_type == "QuickGelu" and attribute(node, "alpha") == 1
        return (
            operand(node)
            if activation == ("Swish" if is_silu else _RUNTIME_NAMES.get(node.op_type))
            else None
        )
    if node.domain != "":
        return None
    if node.op_type == activation:
        return operand(node)
    if (activation, node.op_type) == ("Relu6", "Clip") and clip_bounds(editor, node) == (0, 6):
        return operand(node)
    if node.op_type == "Mul" and activation in _MATCHED_GATES:
        factors, gate_ops = [operand(node, 0), operand(node, 1)], _MATCHED_GATES[activation]
        for source, _ in gated_products(gate_ops, factors, partial(_input_of, editor), _unquantised):
            return source
    return None


def _input_of(editor: Editor, value: ir.Value, op_type: str) -> ir.Value | None:
    """Return the input of the `op_type` node that produces `value`, looking through quantisation.

    A Mul counts only if its other operand is a scalar constant.
    """
    node = producer(_unquantised(value), op_type)
    if op_type == "Mul":
        scaled = (one for one, other in both_ways(node) if scalar(editor, _unquantised(other)) is not None)
        return next(scaled, None)
    return None if node is None else node.inputs[0]


def _qlinear_input_of(value: ir.Value, op_type: str) -> ir.Value | None:
    """Return the input of the node that produces `value`, if that node is the QLinear form of `op_type`."""
    node = value.producer()
    return node.inputs[0] if node is not None and node.op_type == f"QLinear{op_type}" else None


def _unquantised(value: ir.Value | None) -> ir.Value | None:
    """Return the value before any QuantizeLinear and DequantizeLinear nodes that produce it."""
    while (step := producer(value, "DequantizeLinear", "QuantizeLinear")) is not None:
        value = step.inputs[0]
    return value


def _rewrite_quantised(editor: Editor, node: ir.Node, source: ir.Value, activation: str) -> None:
    """Replace a QLinearMul by DequantizeLinear, the activation and QuantizeLinear, with the same scales."""
    at = next(at for at in _QLINEAR_OPERANDS if node.inputs[at] is source)
    real = editor.add(node, "DequantizeLinear", node.inputs[at : at + 3])
    result = editor.add(node, "Identity", [real])
    node.domain = ""
    editor.rewrite(node, "QuantizeLinear", [result, *node.inputs[6:]])
    if (step := result.producer()) is not None:
        _rewrite(editor, step, real, activation)


def _rewrite(editor: Editor, node: ir.Node, source: ir.Value, activation: str) -> None:
    node.domain = ""
    if schema_of(activation, "", editor.opset) is not None:
        editor.rewrite(node, activation, [source])
    elif activation in _WRITTEN_GATES:
        (gate,) = _WRITTEN_GATES[activation]
        editor.rewrite(node, "Mul", [source, editor.add(node, gate, [source], _GATE_ATTRIBUTES.get(gate))])
    elif activation != "Relu6":
        raise ValueError(f"the model's opset, {editor.opset}, has no {activation}")
    elif editor.opset < _CLIP_TAKES_INPUTS_FROM_OPSET:
        editor.rewrite(node, "Clip", [source], {"min": 0.0, "max": 6.0})
    else:
        dtype = (editor.fact(source).dtype or ir.DataType.FLOAT).numpy()
        editor.rewrite(node, "Clip", [source, *(editor.constant(np.array(end, dtype)) for end in (0, 6))])
