"""Merging runs of Cast, Slice, Concat, Relu and Clip."""

from collections.abc import Mapping

import numpy as np
import onnx_ir as ir

from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import operand, optional_operand, private_producer, producer
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.weights import FLOATS
from npusweep.operators.movement import slices
from npusweep.shapes.facts import NotKnownError, attribute

_T = ir.DataType
_INTEGERS = (_T.INT8, _T.INT16, _T.INT32, _T.INT64, _T.UINT8, _T.UINT16, _T.UINT32, _T.UINT64)
_PLAIN = (_T.BOOL, *_INTEGERS, *FLOATS)


def _holds_every_value(wide: ir.DataType, narrow: ir.DataType) -> bool:
    if narrow in _INTEGERS and wide in FLOATS:
        # numpy calls int64 to float64 safe, although it rounds.
        return narrow.bitwidth <= np.finfo(wide.numpy()).nmant
    return bool(np.can_cast(narrow.numpy(), wide.numpy()))


def _merge_casts(editor: Editor, node: ir.Node) -> bool:
    inner = producer(node.inputs[0], "Cast")
    if inner is None:
        return False
    first, middle, last = (editor.fact(v).dtype for v in (inner.inputs[0], node.inputs[0], node.outputs[0]))
    if first is None or middle is None or not {first, middle, last} <= set(_PLAIN):
        return False
    if not _holds_every_value(middle, first):
        return False
    if first == last:
        return editor.replace(node.outputs[0], operand(inner))
    # An integer that is out of range wraps, but not if it went through a float.
    through_float = first in _INTEGERS and middle in FLOATS and last in _INTEGERS
    return not through_float and editor.set_inputs(node, inner.inputs[:1])


def _cast_to_known_type(editor: Editor, node: ir.Node) -> bool:
    dtype = editor.fact(node.inputs[1]).dtype
    return dtype is not None and editor.rewrite(
        node, "Cast", node.inputs[:1], {**node.attributes, "to": int(dtype)}
    )


def slice_operands(
    editor: Editor, source: ir.Value, selection: Mapping[int, slice]
) -> tuple[list[ir.Value], dict[str, list[int]]]:
    """The inputs and attributes of a Slice in the model's opset."""
    parts = selection.values()
    lists = {"starts": [p.start for p in parts], "ends": [p.stop for p in parts], "axes": list(selection)}
    if editor.opset < 10:
        return [source], lists
    return [source, *map(editor.ints, [*lists.values(), [part.step for part in parts]])], {}


def _merge_slices(editor: Editor, node: ir.Node) -> bool:
    inner = producer(node.inputs[0], "Slice")
    if inner is None or editor.shape(node.outputs[0]) is None:
        return False
    call = editor.call(inner)
    selection = slices(call)
    for axis, part in slices(editor.call(node)).items():
        if axis not in selection:
            selection[axis] = part
            continue
        extent = call.shape()[axis]
        if not isinstance(extent, int) or not (kept := range(extent)[selection[axis]][part]):
            return False
        if len(kept) == 1:
            # Any step selects one element, so the product of two might not fit 64 bits.
            kept = range(kept.start, kept.start + 1)
        # Going backwards, a stop of -1 would mean the last element.
        selection[axis] = slice(kept.start, kept.stop if kept.stop >= 0 else -extent - 1, kept.step)
    return editor.rewrite(node, "Slice", *slice_operands(editor, operand(inner), selection))


def _flatten_concats(editor: Editor, node: ir.Node) -> bool:
    parts: list[ir.Value | None] = []
    for value in node.inputs:
        inner = private_producer(value, "Concat")
        same_axis = inner is not None and editor.call(inner).axis() == editor.call(node).axis()
        parts += inner.inputs if inner is not None and same_axis else [value]
    return parts != list(node.inputs) and editor.set_inputs(node, parts)


def _undo_split(editor: Editor, node: ir.Node) -> bool:
    split = producer(node.inputs[0], "Split")
    if split is None or tuple(split.outputs) != tuple(node.inputs):
        return False
    return editor.call(split).axis() == editor.call(node).axis() and editor.replace(
        node.outputs[0], operand(split)
    )


def clip_bounds(editor: Editor, node: ir.Node) -> tuple[float | None, float | None]:
    """The lower and upper bound of a Relu or Clip, None where it has none."""
    if node.op_type == "Relu":
        return 0, None
    bounds = []
    for index, name in ((1, "min"), (2, "max")):
        value = optional_operand(node, index)
        array = editor.array(value)
        if value is not None and (array is None or array.size != 1):
            raise NotKnownError
        bounds.append(attribute(node, name) if array is None else array.item())
    return bounds[0], bounds[1]


def _merge_clips(editor: Editor, node: ir.Node) -> bool:
    inner, dtype = producer(node.inputs[0], "Relu", "Clip"), editor.fact(node.outputs[0]).dtype
    if inner is None or dtype is None:
        return False
    if inner.op_type == node.op_type == "Relu":
        return editor.replace(node.outputs[0], inner.outputs[0])
    if private_producer(node.inputs[0], inner.op_type) is None:
        return False
    lows, highs = (
        [bound for bound in pair if bound is not None]
        for pair in zip(clip_bounds(editor, inner), clip_bounds(editor, node), strict=True)
    )
    # An absent bound is the largest finite number, so an infinite one can't stand for both.
    if not all(low <= high for low in lows for high in highs) or not np.isfinite(lows + highs).all():
        return False
    bounds = {"min": max(lows, default=None), "max": min(highs, default=None)}
    if editor.opset < 11:
        given = {name: float(bound) for name, bound in bounds.items() if bound is not None}
        return editor.rewrite(node, "Clip", inner.inputs[:1], given)
    limits = [
        None if b is None else editor.constant(np.array(b, dtype.numpy()), name) for name, b in bounds.items()
    ]
    return editor.rewrite(node, "Clip", [inner.inputs[0], *limits])


def _cancel_pair(editor: Editor, node: ir.Node) -> bool:
    inner = producer(node.inputs[0], node.op_type)
    return inner is not None and editor.replace(node.outputs[0], operand(inner))


RULES: Rules = [
    (["Cast"], _merge_casts),
    (["CastLike"], _cast_to_known_type),
    (["Slice"], _merge_slices),
    (["Concat"], _undo_split),
    (["Concat"], _flatten_concats),
    (["Clip", "Relu"], _merge_clips),
    (["Neg", "Not"], _cancel_pair),
]
