"""Folding a Pad of zeros into the convolution that reads it."""

from collections.abc import Sequence
from typing import Any

import onnx_ir as ir

from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import optional_operand, private_producer, producer
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.rules.views import VIEWS, is_view, reshape_target
from npusweep.freezing.weights import is_all
from npusweep.operators.movement import paddings
from npusweep.shapes.facts import attribute


def _pad_into_conv(editor: Editor, node: ir.Node) -> bool:
    pad, auto_pad = producer(node.inputs[0], "Pad"), attribute(node, "auto_pad", "NOTSET")
    if pad is None or auto_pad not in ("NOTSET", "VALID") or attribute(pad, "mode", "constant") != "constant":
        return False
    filler = optional_operand(pad, 2)
    if attribute(pad, "value", 0) != 0 or (filler is not None and not is_all(editor.array(filler), 0)):
        return False
    batch, channels, *spatial = paddings(editor.call(pad))
    added = [pair[side] for side in (0, 1) for pair in spatial]
    # A convolution can neither crop nor pad its batch or channels.
    if batch != (0, 0) or channels != (0, 0) or min(added) < 0:
        return False
    own = (auto_pad == "NOTSET" and attribute(node, "pads")) or [0] * len(added)
    node.attributes.pop("auto_pad", None)
    editor.set_attributes(node, {"pads": [a + b for a, b in zip(own, added, strict=True)]})
    return editor.set_inputs(node, [pad.inputs[0], *node.inputs[1:]])


def pad_operands(
    editor: Editor, pad: ir.Node, source: ir.Value | None, pairs: Sequence[tuple[int, int]]
) -> tuple[list[ir.Value | None], dict[str, Any]]:
    """The inputs and attributes of a Pad like `pad`, but of another tensor and by other amounts."""
    amounts = [pair[side] for side in (0, 1) for pair in pairs]
    if editor.opset < 11:
        return [source], {**pad.attributes, "pads": amounts}
    return [source, editor.ints(amounts), *pad.inputs[2:3]], dict(pad.attributes)


def _view_before_pad(editor: Editor, node: ir.Node) -> bool:
    """Swap a Pad with a view that only moves axes of size 1, so that two views or Pad and Conv meet."""
    pad, result = private_producer(node.inputs[0], "Pad"), editor.shape(node.outputs[0])
    if pad is None or result is None or not is_view(editor, node):
        return False
    call, earlier = editor.call(pad), producer(pad.inputs[0], *VIEWS)
    meets_view = earlier is not None and is_view(editor, earlier)
    if not meets_view and not any(reader.op_type == "Conv" for reader in node.outputs[0].consumers()):
        return False
    axes = list(zip(call.shape(), paddings(call), editor.call(node).shape(), strict=True))
    if any(padded == 1 and pair != (0, 0) for _, pair, padded in axes):
        return False
    kept = [axis for axis in axes if axis[2] != 1]
    if [padded for _, _, padded in kept] != [dim for dim in result if dim != 1]:
        return False
    moved = [(1, (0, 0)) if dim == 1 else kept.pop(0)[:2] for dim in result]
    target = reshape_target(call.shape(), tuple(dim for dim, _ in moved))
    if target is None:
        return False
    view = editor.add(node, "Reshape", [pad.inputs[0], editor.ints(target)])
    node.name, pad.name = pad.name, node.name
    return editor.rewrite(node, "Pad", *pad_operands(editor, pad, view, [pair for _, pair in moved]))


RULES: Rules = [(["Conv"], _pad_into_conv), (VIEWS, _view_before_pad)]
