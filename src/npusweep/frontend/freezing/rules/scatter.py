"""Turn a slice assignment, exported as a ScatterND over a grid of indices, into Slice and Concat.

    x[:, a:b] = y          →  Concat(x[:, :a], y, x[:, b:])
    Slice(Concat(a, b))    →  Slice(a), if it stays inside a

The second rule lets a series of such assignments read their sources directly, and not through each Concat.
"""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_literal, operand, producer
from npusweep.frontend.freezing.rules.chains import slice_operands
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.ir.operators.movement import slices
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute

_MAX_INDICES = 1 << 22


def _grid(editor: Editor, value: ir.Value) -> NumpyArray | None:
    """Return a ScatterND's constant indices, computing them if they were too large for constant folding."""
    if (array := editor.array(value)) is not None:
        return array
    node = producer(value, "Concat", "Reshape", "Unsqueeze")
    return None if node is None else editor.computed(node, lambda source: _grid(editor, source))


def _assign_computed_band(editor: Editor, node: ir.Node) -> RuleResult:
    """Rewrite a ScatterND only if other nodes compute its indices. Otherwise the rewrite would add nodes."""
    return not is_literal(operand(node, 1)) and assign_band(editor, node)


def assign_band(editor: Editor, node: ir.Node) -> RuleResult:
    """Rewrite a ScatterND that assigns to a contiguous range along one axis as Slices and a Concat."""
    data, indices, updates = (operand(node, index) for index in range(3))
    if attribute(node, "reduction", "none") != "none":
        return False
    whole, band = dims.static(editor.shape(data)), dims.static(editor.shape(updates))
    if whole is None or band is None or len(whole) != len(band):
        return False
    narrower = [axis for axis, (a, b) in enumerate(zip(whole, band, strict=True)) if a != b]
    count = dims.size(editor.shape(indices))
    if len(narrower) != 1 or not count:
        return False
    if count > _MAX_INDICES:
        return Refused(f"it has over {_MAX_INDICES:,} indices, too many to check that they form a slice")
    (axis,), grid = narrower, _grid(editor, indices)
    if grid is None or grid.shape[-1] != grid.ndim - 1 or axis >= grid.shape[-1]:
        return False
    start = int(grid.flat[axis])
    stop = start + band[axis]
    expected = np.moveaxis(np.indices(grid.shape[:-1]), 0, -1)
    expected[..., axis] += start
    if start < 0 or stop > whole[axis] or not np.array_equal(grid, expected):
        return False
    before, after = (
        [editor.add(node, "Slice", *slice_operands(editor, data, {axis: slice(low, high, 1)}))]
        if low < high
        else []
        for low, high in ((0, start), (stop, whole[axis]))
    )
    return editor.rewrite(node, "Concat", [*before, updates, *after], {"axis": axis})


def _slice_of_concat(editor: Editor, node: ir.Node) -> bool:
    """Make a Slice read one input of the Concat before it, if the Slice lies entirely within that input."""
    concat = producer(node.inputs[0], "Concat")
    if concat is None or editor.shape(node.outputs[0]) is None:
        return False
    call, selection = editor.call(concat), slices(editor.call(node))
    axis = call.axis()
    extents = dims.static([shape[axis] for shape in call.shapes()])
    if extents is None or axis not in selection or selection[axis].step != 1:
        return False
    kept, offset = range(sum(extents))[selection[axis]], 0
    for index, extent in enumerate(extents):
        if kept and offset <= kept.start and kept.stop <= offset + extent:
            selection[axis] = slice(kept.start - offset, kept.stop - offset, 1)
            return editor.rewrite(node, "Slice", *slice_operands(editor, operand(concat, index), selection))
        offset += extent
    return False


RULES: Rules = [(["ScatterND"], _assign_computed_band), (["Slice"], _slice_of_concat)]
