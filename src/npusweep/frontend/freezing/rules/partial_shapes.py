"""Give a Reshape or an Expand a constant target although some of its sizes are dynamic.

    Reshape(x, Concat(Shape(x)[0], 12, 64))  →  Reshape(x, [0, 12, 64]), or [-1, 12, 64]
    Expand(x, Concat(Shape(x)[0], 8))        →  Expand(x, [1, 8])

The nodes that computed the target shape are then unused, and are removed.
"""

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_literal, operand
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.frontend.freezing.rules.views import reshape_target

_DYNAMIC = Refused("its target needs sizes that are known only at run time; pin any dynamic inputs")


def _fix_reshape_target(editor: Editor, node: ir.Node) -> RuleResult:
    if is_literal(operand(node, 1)):
        return False
    given = editor.fact(node.inputs[1]).content
    # A target with a -1 is valid only if no other size is zero, so the tensor is known not to be empty.
    infers = given is not None and -1 in given.reshape(-1).tolist()
    target = reshape_target(
        editor.shape(node.inputs[0]), editor.shape(node.outputs[0]), may_be_empty=not infers
    )
    if target is None:
        return _DYNAMIC
    return editor.rewrite(node, "Reshape", [node.inputs[0], editor.ints(target)])


def _fix_expand_target(editor: Editor, node: ir.Node) -> RuleResult:
    source, result = editor.shape(node.inputs[0]), editor.shape(node.outputs[0])
    if is_literal(operand(node, 1)):
        return False
    if source is None or result is None:
        return _DYNAMIC
    target = []
    for before, after in zip((1,) * (len(result) - len(source)) + source, result, strict=True):
        if before != after and not isinstance(after, int):
            return _DYNAMIC
        target.append(after if isinstance(after, int) else 1)
    return editor.set_inputs(node, [node.inputs[0], editor.ints(target)])


RULES: Rules = [(["Reshape"], _fix_reshape_target), (["Expand"], _fix_expand_target)]
