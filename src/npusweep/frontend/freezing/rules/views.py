"""Merge views: operators that change a tensor's shape but not the order of its elements.

    view(view(x))               →  Reshape(x), or x
    view(Relu(view(x)))         →  Reshape(Relu(x)), for any unary operator
    view(Reduce(x))             →  Reduce(x) with the other `keepdims`
    view(Gather(x, indices))    →  Gather(x, reshaped indices)

Reshape, Flatten, Squeeze and Unsqueeze are always views. An Expand, Gather or Transpose is one if it only
adds, drops or moves axes of size 1.
"""

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_private, operand, private_producer, producer
from npusweep.frontend.freezing.rules.expressions import is_affordable
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, still_needed
from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.movement import permutation
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import attribute

_UNARY = operators_with(Trait.UNARY)
_REDUCTIONS = operators_with(Trait.REDUCES)
_ALWAYS_VIEWS = operators_with(Trait.RESHAPES)
VIEWS = (*_ALWAYS_VIEWS, "Expand", "Gather", "Transpose")
_DYNAMIC = Refused("merging it with an earlier reshape needs sizes that are known only at run time")


def is_view(editor: Editor, node: ir.Node) -> bool:
    if node.op_type in _ALWAYS_VIEWS:
        return True
    source, result = editor.shape(node.inputs[0]), editor.shape(node.outputs[0])
    if source is None or result is None:
        return False
    if node.op_type == "Transpose":
        moved = [axis for axis in permutation(editor.call(node)) if source[axis] != 1]
        return moved == sorted(moved)
    if node.op_type == "Gather" and source[attribute(node, "axis", 0)] != 1:
        return False
    return dims.product(source) == dims.product(result)


def reshape_target(
    source: dims.SymbolicShape | None, result: dims.SymbolicShape | None, *, may_be_empty: bool = True
) -> list[int] | None:
    """Return a constant Reshape target that turns the shape `source` into `result`, or None if none exists.

    The target is valid whatever the sizes of the symbolic dimensions turn out to be.
    """
    if result is None or 0 in result:
        return None
    target = []
    for axis, dim in enumerate(result):
        copied = source is not None and axis < len(source) and source[axis] == dim
        target.append(dim if isinstance(dim, int) else 0 if copied else -1)
    # Reshape can't infer a -1 dimension if a copied dimension (0 in the target) turns out to have size zero.
    if may_be_empty and 0 in target and -1 in target:
        return None
    return target if target.count(-1) <= 1 else None


def _become_view_of(editor: Editor, node: ir.Node, source: ir.Value) -> RuleResult:
    before, after = editor.shape(source), editor.shape(node.outputs[0])
    if before is not None and before == after:
        return editor.replace(node.outputs[0], source)
    target = reshape_target(before, after)
    return _DYNAMIC if target is None else editor.rewrite(node, "Reshape", [source, editor.ints(target)])


def _merge_views(editor: Editor, node: ir.Node) -> RuleResult:
    inner = producer(node.inputs[0], *VIEWS)
    if inner is None or not is_view(editor, node) or not is_view(editor, inner):
        return False
    return _become_view_of(editor, node, operand(inner))


def _merge_across_activation(editor: Editor, node: ir.Node) -> RuleResult:
    """Merge two views that have a unary operator between them, which works on any shape."""
    middle = private_producer(node.inputs[0], "Cast", *_UNARY)
    inner = None if middle is None else private_producer(middle.inputs[0], *VIEWS)
    if middle is None or inner is None or not is_view(editor, node) or not is_view(editor, inner):
        return False
    source = operand(inner)
    if reshape_target(editor.shape(source), editor.shape(node.outputs[0])) is None:
        return _DYNAMIC
    editor.set_inputs(middle, [source, *middle.inputs[1:]])
    editor.inference.visit(middle)
    return _become_view_of(editor, node, middle.outputs[0])


def _absorb_into_reduction(editor: Editor, node: ir.Node) -> RuleResult:
    """Replace a view that restores or drops a reduction's axes by changing the reduction's `keepdims`."""
    reduction = producer(node.inputs[0], *_REDUCTIONS)
    if reduction is None or not is_view(editor, node):
        return False
    call = editor.call(reduction)
    axes, keeps = reduced_axes(call), not call.attribute("keepdims", 1)
    other = tuple(
        1 if axis in axes else dim for axis, dim in enumerate(call.shape()) if keeps or axis not in axes
    )
    if other != editor.shape(node.outputs[0]):
        return False
    if not is_private(reduction.outputs[0]):
        return still_needed(reduction)
    editor.set_attributes(reduction, {"keepdims": int(keeps)})
    editor.inference.visit(reduction)
    return editor.replace(node.outputs[0], reduction.outputs[0])


def _absorb_into_gather(editor: Editor, node: ir.Node) -> RuleResult:
    """Replace a view that reshapes only a Gather's gathered axes by reshaping the Gather's indices."""
    gather = private_producer(node.inputs[0], "Gather")
    indices = None if gather is None else editor.array(gather.inputs[1])
    result = editor.shape(node.outputs[0])
    if gather is None or indices is None or result is None or not is_view(editor, node):
        return False
    call = editor.call(gather)
    leading, trailing = call.shape()[: call.axis()], call.shape()[call.axis() + 1 :]
    middle = dims.static(result[len(leading) : len(result) - len(trailing)])
    if middle is None or leading + middle + trailing != result or dims.size(middle) != indices.size:
        return False
    if not is_affordable(indices.nbytes, gather.inputs[1]):
        return Refused("a reshaped copy of the indices of the Gather before it would enlarge the model")
    editor.set_inputs(gather, [gather.inputs[0], editor.constant(indices.reshape(middle), "indices")])
    editor.inference.visit(gather)
    return editor.replace(node.outputs[0], gather.outputs[0])


RULES: Rules = [
    (VIEWS, _merge_views),
    (VIEWS, _merge_across_activation),
    (VIEWS, _absorb_into_reduction),
    (VIEWS, _absorb_into_gather),
]
