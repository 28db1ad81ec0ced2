"""Merge two consecutive operators of the same kind.

Cast(Cast(x))               →  Cast(x), or x, if the first Cast is exact
Slice(Slice(x))             →  Slice(x)
Concat(Concat(a, b), c)     →  Concat(a, b, c)
Concat(Split(x))            →  x
Clip(Relu(x), low, high)    →  Clip(x, max(low, 0), high), and likewise for any two of Relu and Clip
Neg(Neg(x)), Not(Not(x))    →  x
"""

from collections.abc import Mapping

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    is_private,
    operand,
    optional_operand,
    private_producer,
    producer,
)
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, still_needed
from npusweep.frontend.freezing.weights import FLOATS
from npusweep.ir.operators.movement import slices
from npusweep.ir.shapes.facts import NotKnownError, attribute

_T = ir.DataType
_INTEGERS = (_T.INT8, _T.INT16, _T.INT32, _T.INT64, _T.UINT8, _T.UINT16, _T.UINT32, _T.UINT64)
_PLAIN = (_T.BOOL, *_INTEGERS, *FLOATS)
_DYNAMIC_SLICES = Refused("merging it with the Slice before it needs sizes that are known only at run time")


def _holds_every_value(wide: ir.DataType, narrow: ir.DataType) -> bool:
    if narrow in _INTEGERS and wide in FLOATS:
        # np.can_cast treats int64 to float64 as safe, although that cast rounds.
        return narrow.bitwidth <= np.finfo(wide.numpy()).nmant
    return bool(np.can_cast(narrow.numpy(), wide.numpy()))


def _merge_casts(editor: Editor, node: ir.Node) -> RuleResult:
    inner = producer(node.inputs[0], "Cast")
    if inner is None:
        return False
    first, middle, last = (editor.fact(v).dtype for v in (inner.inputs[0], node.inputs[0], node.outputs[0]))
    if first is None or middle is None or not {first, middle, last} <= set(_PLAIN):
        return Refused("it follows another Cast, with a type whose rounding npusweep doesn't know")
    if not _holds_every_value(middle, first):
        return Refused(
            f"the Cast before it, from {first.name.lower()} to {middle.name.lower()}, loses values"
        )
    if first == last:
        return editor.replace(node.outputs[0], operand(inner))
    if first in _INTEGERS and middle in FLOATS and last in _INTEGERS:
        return Refused("an out-of-range integer wraps around in a direct Cast, but not when cast via a float")
    return editor.set_inputs(node, inner.inputs[:1])


def _cast_to_known_type(editor: Editor, node: ir.Node) -> bool:
    dtype = editor.fact(node.inputs[1]).dtype
    return dtype is not None and editor.rewrite(
        node, "Cast", node.inputs[:1], {**node.attributes, "to": int(dtype)}
    )


def slice_operands(
    editor: Editor, source: ir.Value, selection: Mapping[int, slice]
) -> tuple[list[ir.Value], dict[str, list[int]]]:
    """Return the inputs and attributes of a Slice of `source`, in the form that the model's opset needs."""
    parts = selection.values()
    lists = {"starts": [p.start for p in parts], "ends": [p.stop for p in parts], "axes": list(selection)}
    if editor.opset < 10:
        return [source], lists
    return [source, *map(editor.ints, [*lists.values(), [part.step for part in parts]])], {}


def _merge_slices(editor: Editor, node: ir.Node) -> RuleResult:
    inner = producer(node.inputs[0], "Slice")
    if inner is None:
        return False
    if editor.shape(node.outputs[0]) is None:
        return _DYNAMIC_SLICES
    call = editor.call(inner)
    try:
        shape, selection, second = call.shape(), slices(call), slices(editor.call(node))
    except NotKnownError:
        return _DYNAMIC_SLICES
    for axis, part in second.items():
        if axis not in selection:
            selection[axis] = part
            continue
        if not isinstance(extent := shape[axis], int):
            return _DYNAMIC_SLICES
        if not (kept := range(extent)[selection[axis]][part]):
            return Refused("it selects nothing of the Slice before it")
        if len(kept) == 1:
            # The step is irrelevant for one element, and the product of the two steps might overflow int64.
            kept = range(kept.start, kept.start + 1)
        # A negative step can give a stop of -1, which Slice would read as the last element.
        selection[axis] = slice(kept.start, kept.stop if kept.stop >= 0 else -extent - 1, kept.step)
    return editor.rewrite(node, "Slice", *slice_operands(editor, operand(inner), selection))


def _flatten_concats(editor: Editor, node: ir.Node) -> bool:
    """Merge nested Concats on the same axis into one.

    An inner Concat that has other consumers is not reported as a refusal, because it is normal in a DenseNet.
    """
    axis = editor.call(node).axis()

    def joinable(value: ir.Value | None) -> ir.Node | None:
        inner = private_producer(value, "Concat")
        return inner if inner is not None and editor.call(inner).axis() == axis else None

    # Only the last Concat of a chain merges, and absorbs all the others. Merging each pair would be
    # quadratic.
    if joinable(node.outputs[0]):
        (reader,) = node.outputs[0].consumers()
        if reader.op_type == "Concat" and not reader.domain and editor.call(reader).axis() == axis:
            return False
    parts: list[ir.Value | None] = []
    pending = list(reversed(node.inputs))
    while pending:
        if inner := joinable(value := pending.pop()):
            pending += reversed(inner.inputs)
        else:
            parts.append(value)
    return parts != list(node.inputs) and editor.set_inputs(node, parts)


def _undo_split(editor: Editor, node: ir.Node) -> bool:
    split = producer(node.inputs[0], "Split")
    if split is None or tuple(split.outputs) != tuple(node.inputs):
        return False
    return editor.call(split).axis() == editor.call(node).axis() and editor.replace(
        node.outputs[0], operand(split)
    )


def clip_bounds(editor: Editor, node: ir.Node) -> tuple[float | None, float | None]:
    """Return the lower and upper bound of a Relu or Clip. An absent bound is None."""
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


def _merge_clips(editor: Editor, node: ir.Node) -> RuleResult:
    inner, dtype = producer(node.inputs[0], "Relu", "Clip"), editor.fact(node.outputs[0]).dtype
    if inner is None or dtype is None:
        return False
    if inner.op_type == node.op_type == "Relu":
        return editor.replace(node.outputs[0], inner.outputs[0])
    if not is_private(inner.outputs[0]):
        return still_needed(inner)
    try:
        pairs = zip(clip_bounds(editor, inner), clip_bounds(editor, node), strict=True)
    except NotKnownError:
        return Refused("its bounds, or those of the Clip before it, are not constant")
    lows, highs = ([bound for bound in pair if bound is not None] for pair in pairs)
    if not all(low <= high for low in lows for high in highs):
        return Refused(f"its range doesn't overlap that of the {inner.op_type} before it")
    # Clip treats an absent bound as the largest finite number, so an infinite bound is not equivalent to it.
    if not np.isfinite(lows + highs).all():
        return Refused("it or the Clip before it has an infinite bound, which differs from an absent one")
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
