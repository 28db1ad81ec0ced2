"""Split the layers that onnxruntime's optimiser fuses, so that the built-in passes can optimise each part.

FusedConv(x, w, b, z)  →  activation(Conv(x, w, b) + z)
FusedGemm(x, w, b)     →  activation(Gemm(x, w, b))
"""

from typing import Any

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import clip_operands
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import optional_operand
from npusweep.ir.inference.node_names import node_label, operator_name
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes.facts import attribute

_PLAIN = {"com.microsoft.FusedConv": "Conv", "com.microsoft.FusedGemm": "Gemm"}
_RESIDUAL_INPUT = 3
# For each activation, the attributes whose values a fused node lists in `activation_params`, in order.
_PARAMETERS = {"Clip": ("min", "max"), "HardSigmoid": ("alpha", "beta"), "LeakyRelu": ("alpha",)}


def unfuse_layers(editor: Editor) -> None:
    for node in editor.nodes():
        op_type = _PLAIN.get(operator_name(node))
        if op_type and editor.shape(node.outputs[0]) is not None and has_a_standard_activation(node):
            layer = editor.add(node, op_type, node.inputs[:_RESIDUAL_INPUT], layer_attributes(node))
            replace_with_steps(editor, node, layer)


def has_a_standard_activation(node: ir.Node) -> bool:
    """Return whether the node's fused activation, if it has one, is a standard ONNX operator."""
    name = attribute(node, "activation", "")
    return not name or entry_of(name).category == "activation"


def layer_attributes(node: ir.Node) -> dict[str, Any]:
    return {name: found for name, found in node.attributes.items() if not name.startswith("activation")}


def replace_with_steps(editor: Editor, node: ir.Node, layer: ir.Value) -> None:
    """Replace a fused node by the value `layer`, followed by the node's residual Add and activation."""
    steps = {"": (result := layer)}
    if (residual := optional_operand(node, _RESIDUAL_INPUT)) is not None:
        steps["/add"] = result = editor.add(node, "Add", [result, residual])
    if op_type := attribute(node, "activation", ""):
        inputs = [result]
        settings = dict(
            zip(_PARAMETERS.get(op_type, ()), attribute(node, "activation_params", ()), strict=False)
        )
        for name in ("alpha", "beta", "gamma"):
            if (given := attribute(node, f"activation_{name}")) is not None:
                settings[name] = given
        if op_type == "Clip" and len(settings) == 2:
            inputs, settings = clip_operands(editor, result, *settings.values())
        steps["/activation"] = result = editor.add(node, op_type, inputs, settings)
    for suffix, value in steps.items():
        if (source_node := value.producer()) is not None:
            source_node.name = node_label(node) + suffix
    editor.replace(node.outputs[0], result)
