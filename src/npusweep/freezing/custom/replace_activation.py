"""`replace_activation`: what would the model cost with an activation that the device likes better?"""

from collections.abc import Iterator
from typing import Literal

import numpy as np
import onnx_ir as ir

from npusweep.config.optimization import changes_results
from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import operand, producer, walk
from npusweep.freezing.passes.order import recognise_patterns
from npusweep.freezing.rules.chains import clip_bounds
from npusweep.freezing.rules.expressions import both_ways
from npusweep.zoo.well_formed import schema_of

Replacement = Literal[
    "Celu", "Elu", "Gelu", "HardSigmoid", "HardSwish", "Identity", "LeakyRelu", "Mish",
    "Relu", "Relu6", "Selu", "Sigmoid", "SiLU", "Softplus", "Softsign", "Swish", "Tanh",
]  # fmt: skip
Replaceable = Literal[Replacement, "Clip", "PRelu"]

_SYNONYMS = {"SiLU": "Swish"}
# Those of the form x × gate(x), for an opset that lacks the operator.
_GATES = {"Swish": ("Sigmoid", {}), "HardSwish": ("HardSigmoid", {"alpha": 1 / 6, "beta": 0.5})}
# How a model may spell the gate, in running order.
_GATE_STEPS = {"Swish": ("Sigmoid",), "Mish": ("Softplus", "Tanh")}
_CLIP_TAKES_INPUTS_FROM_OPSET = 11


@changes_results
def replace_activation(model: ir.Model, *, from_: Replaceable, to: Replacement) -> None:
    """Replace every `from_`, also where it is spelled out in several nodes, with a default `to`."""
    editor = Editor(model)
    values = {
        value.name: value for node in walk(model.graph) for value in (*node.inputs, *node.outputs) if value
    }
    for source, result in list(_places(model, _SYNONYMS.get(from_, from_))):
        if (node := values[result].producer()) is not None:
            _rewrite(editor, node, values[source], _SYNONYMS.get(to, to))


def _places(model: ir.Model, activation: str) -> Iterator[tuple[str | None, str | None]]:
    """The names of the tensors before and after each occurrence."""
    scratch = Editor(model.clone())
    recognise_patterns(scratch)
    for node in walk(scratch.model.graph):
        if node.domain == "" and (source := _source(scratch, node, activation)) is not None:
            yield source.name, node.outputs[0].name


def _source(editor: Editor, node: ir.Node, activation: str) -> ir.Value | None:
    if node.op_type == activation:
        return operand(node)
    if (activation, node.op_type) == ("Relu6", "Clip") and clip_bounds(editor, node) == (0, 6):
        return operand(node)
    return _gated_source(node, activation)


def gated_activations(model: ir.Model) -> Iterator[str]:
    """The name of each Swish and Mish that is spelled as a product, once for each time that it occurs."""
    for node in walk(model.graph):
        yield from (name for name in _GATE_STEPS if _gated_source(node, name) is not None)


def _gated_source(node: ir.Node, activation: str) -> ir.Value | None:
    if (node.domain, node.op_type) != ("", "Mul") or activation not in _GATE_STEPS:
        return None
    for source, gate in both_ways(node):
        before: ir.Value | None = gate
        for op_type in reversed(_GATE_STEPS[activation]):
            step = producer(_unquantised(before), op_type)
            before = None if step is None else step.inputs[0]
        if _unquantised(before) is _unquantised(source):
            return source
    return None


def _unquantised(value: ir.Value | None) -> ir.Value | None:
    """A quantised model rounds between any two steps."""
    while (step := producer(value, "DequantizeLinear", "QuantizeLinear")) is not None:
        value = step.inputs[0]
    return value


def _rewrite(editor: Editor, node: ir.Node, source: ir.Value, activation: str) -> None:
    if schema_of(activation, "", editor.opset) is not None:
        editor.rewrite(node, activation, [source])
    elif activation in _GATES:
        gate, attributes = _GATES[activation]
        editor.rewrite(node, "Mul", [source, editor.add(node, gate, [source], attributes)])
    elif activation != "Relu6":
        raise ValueError(f"the model's opset, {editor.opset}, has no {activation}")
    elif editor.opset < _CLIP_TAKES_INPUTS_FROM_OPSET:
        editor.rewrite(node, "Clip", [source], {"min": 0.0, "max": 6.0})
    else:
        dtype = (editor.fact(source).dtype or ir.DataType.FLOAT).numpy()
        editor.rewrite(node, "Clip", [source, *(editor.constant(np.array(end, dtype)) for end in (0, 6))])
