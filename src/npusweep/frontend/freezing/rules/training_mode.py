"""Give Dropout and BatchNormalization their inference meaning.

y, mask = Dropout(x)                      →  y = x, and a mask that is all true
BatchNormalization(..., training_mode=1)  →  the same with its running mean and variance
"""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_used, operand
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.ir.shapes.facts import attribute


def _remove_dropout(editor: Editor, node: ir.Node) -> RuleResult:
    source, (result, *masks) = operand(node), node.outputs
    changed = False
    for mask in masks:
        if is_used(mask) and editor.opset >= 12:
            shape = editor.add(node, "Shape", [source])
            kept = editor.add(node, "ConstantOfShape", [shape], {"value": ir.Tensor(np.array([True]))})
            changed = editor.replace(mask, kept)
    if (is_used(result) and editor.replace(result, source)) or changed:
        return True
    if any(map(is_used, masks)):
        return Refused("its mask is read, and before opset 12 ONNX doesn't define the mask's values")
    return False


def _use_running_statistics(editor: Editor, node: ir.Node) -> bool:
    if len(node.outputs) == 1 and not attribute(node, "training_mode", 0):
        return False
    attributes = {name: found for name, found in node.attributes.items() if name != "training_mode"}
    name = node.name
    result = editor.add(node, "BatchNormalization", node.inputs, attributes)
    # The extra outputs alternate between mean and variance. At inference they equal the corresponding inputs.
    meanings = [result, *(operand(node, 3 + index % 2) for index in range(len(node.outputs) - 1))]
    for old, new in zip(node.outputs, meanings, strict=True):
        if is_used(old):
            editor.replace(old, new)
    editor.release([result, *node.outputs])
    if node.graph is None and (successor := result.producer()) is not None:
        successor.name = name
    return True


RULES: Rules = [(["Dropout"], _remove_dropout), (["BatchNormalization"], _use_running_statistics)]
