"""Dropping shape arithmetic whose result is only partly known."""

import onnx_ir as ir

from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import is_literal, operand
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.rules.views import reshape_target


def _fix_reshape_target(editor: Editor, node: ir.Node) -> bool:
    if is_literal(operand(node, 1)):
        return False
    given = editor.fact(node.inputs[1]).content
    # A target with a size to infer already rules out a zero among the others.
    infers = given is not None and -1 in given.reshape(-1).tolist()
    target = reshape_target(
        editor.shape(node.inputs[0]), editor.shape(node.outputs[0]), may_be_empty=not infers
    )
    return target is not None and editor.rewrite(node, "Reshape", [node.inputs[0], editor.ints(target)])


def _fix_expand_target(editor: Editor, node: ir.Node) -> bool:
    source, result = editor.shape(node.inputs[0]), editor.shape(node.outputs[0])
    if is_literal(operand(node, 1)) or source is None or result is None:
        return False
    target = []
    for before, after in zip((1,) * (len(result) - len(source)) + source, result, strict=True):
        if before != after and not isinstance(after, int):
            return False
        target.append(after if isinstance(after, int) else 1)
    return editor.set_inputs(node, [node.inputs[0], editor.ints(target)])


RULES: Rules = [(["Reshape"], _fix_reshape_target), (["Expand"], _fix_expand_target)]
