"""The canonical form of global pooling, and of splitting and concatenating tensors.

ReduceMean or ReduceMax over the spatial axes    →  global pooling
Slices that together are the whole of a tensor   →  Split
ScatterND that assigns to a slice                →  Slices and a Concat
Concat of a constant that repeats over a batch   →  Concat of an Expand, whose source is stored once
"""

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import take_over_name
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, private_producer, producer
from npusweep.frontend.freezing.rules.repeated_weights import is_repeated
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.frontend.freezing.rules.scatter import assign_band
from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.movement import permutation, slices
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NotKnownError, attribute

_GLOBAL_POOLS = {"ReduceMean": "GlobalAveragePool", "ReduceMax": "GlobalMaxPool"}
_SIZES_ARE_AN_INPUT_FROM_OPSET = 13


def _reduction_as_global_pool(editor: Editor, node: ir.Node) -> bool:
    source, axes = operand(node), reduced_axes(editor.call(node))
    earlier = private_producer(source, node.op_type)
    if earlier is not None and attribute(earlier, "keepdims", 1) == attribute(node, "keepdims", 1):
        # Two reductions in a row reduce one axis each. If the first drops axis 2, the second's axes shift by
        # one.
        first = reduced_axes(editor.call(earlier))
        is_kept = attribute(earlier, "keepdims", 1) or first != [2]
        source, axes = operand(earlier), sorted(first + (axes if is_kept else [axis + 1 for axis in axes]))
    transpose = producer(source, "Transpose")
    if transpose is not None and axes == [1, 2] and permutation(editor.call(transpose)) == [0, 2, 3, 1]:
        source, axes = operand(transpose), [2, 3]
    shape, result = editor.shape(source) or (), dims.static(editor.shape(node.outputs[0]))
    if len(shape) != 4 or axes != [2, 3] or result is None or 0 in result:
        return False
    op_type = _GLOBAL_POOLS[node.op_type]
    if result == (*shape[:2], 1, 1):
        return editor.rewrite(node, op_type, [source])
    pooled = editor.add(node, op_type, [source])
    take_over_name(pooled, node)
    return editor.rewrite(node, "Reshape", [pooled, editor.ints(result)])


def _band(editor: Editor, node: ir.Node) -> tuple[int, int, int] | None:
    """Return (axis, start, stop) if the Slice takes consecutive elements along one axis, or else None."""
    try:
        call = editor.call(node)
        shape, selection = dims.static(call.shape()), slices(call)
    except NotKnownError:
        return None
    kept = [(axis, range(shape[axis])[part]) for axis, part in selection.items()] if shape else []
    cuts = [(axis, span) for axis, span in kept if shape and span != range(shape[axis])]
    if len(cuts) != 1 or cuts[0][1].step != 1 or not cuts[0][1]:
        return None
    return cuts[0][0], cuts[0][1].start, cuts[0][1].stop


def _slices_as_split(editor: Editor, node: ir.Node) -> bool:
    source, band = operand(node), _band(editor, node)
    if band is None or band[1] != 0 or node.graph is None:
        return False
    axis, _, stop = band
    bands = {
        found[1]: (reader, found[2])
        for reader, index in source.uses()
        if (reader.op_type, reader.domain, reader.graph, index) == ("Slice", "", node.graph, 0)
        and (found := _band(editor, reader)) is not None
        and found[0] == axis
    }
    parts, sizes = [node], [stop]
    while stop in bands:
        part, end = bands[stop]
        parts.append(part)
        sizes.append(end - stop)
        stop = end
    if stop != editor.call(node).shape()[axis]:
        return False
    first = editor.order.sort(parts, node.graph)[0]
    if editor.opset < _SIZES_ARE_AN_INPUT_FROM_OPSET:
        result = editor.add(first, "Split", [source], {"axis": axis, "split": sizes}, len(parts))
    else:
        result = editor.add(first, "Split", [source, editor.ints(sizes)], {"axis": axis}, len(parts))
    take_over_name(result, first)
    (split,) = filter(None, [result.producer()])
    for part, piece in zip(parts, split.outputs, strict=True):
        editor.replace(part.outputs[0], piece)
    return True


def _join_one_copy(editor: Editor, node: ir.Node) -> bool:
    """Replace each constant input of a Concat that repeats over the batch by an Expand of one copy.

    Constant folding creates such repeats from the Expand of a vision transformer's class token.
    """
    inputs = list(node.inputs)
    for at, value in enumerate(inputs):
        items = editor.array(value) if value is not None and value.is_initializer() else None
        if value is None or items is None or items.ndim < 2 or len(items) < 2 or not items.size:
            continue
        # A tensor filled with one number is a placeholder for a weight of the full size, so it is kept.
        if is_repeated(items) and (items[0] != items.flat[0]).any():
            once = editor.constant(items[:1], value.name)
            inputs[at] = editor.add(node, "Expand", [once, editor.ints(items.shape)])
    return inputs != list(node.inputs) and editor.set_inputs(node, inputs)


SCATTER_RULES: Rules = [(["ScatterND"], assign_band)]
RULES: Rules = [
    (["Concat"], _join_one_copy),
    (_GLOBAL_POOLS, _reduction_as_global_pool),
    (["Slice"], _slices_as_split),
]
