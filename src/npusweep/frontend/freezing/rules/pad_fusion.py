"""Fold a Pad of zeros into the convolution that reads it.

    Conv(Pad(x, p), pads=q)  →  Conv(x, pads=p + q)
    Reshape(Pad(x))          →  Pad(Reshape(x))    if the Pad then feeds a Conv, or two reshapes can merge

Each Conv that reads a Pad absorbs it separately, and the Pad is removed once it has no consumers. Every Pad
that remains is reported with a reason.
"""

from collections.abc import Sequence
from typing import Any

import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import optional_operand, private_producer, producer
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.frontend.freezing.rules.views import VIEWS, is_view, reshape_target
from npusweep.frontend.freezing.weights import is_all
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.movement import paddings
from npusweep.ir.shapes.facts import NotKnownError, attribute


def _pad_into_conv(editor: Editor, node: ir.Node) -> RuleResult:
    pad = producer(node.inputs[0], "Pad")
    if pad is None:
        return False
    added = _added_padding(editor, pad, node)
    if isinstance(added, Refused):
        # The refusal belongs to the Pad and not to this Conv, so `_explain_pad` reports it.
        return False
    own = (attribute(node, "auto_pad", "NOTSET") == "NOTSET" and attribute(node, "pads")) or [0] * len(added)
    node.attributes.pop("auto_pad", None)
    editor.set_attributes(node, {"pads": [a + b for a, b in zip(own, added, strict=True)]})
    return editor.set_inputs(node, [pad.inputs[0], *node.inputs[1:]])


def _added_padding(editor: Editor, pad: ir.Node, conv: ir.Node) -> list[int] | Refused:
    """Return the amounts that `conv` must add to its `pads` to replace `pad`, or the reason why it can't."""
    if (mode := attribute(pad, "mode", "constant")) != "constant":
        return Refused(f"its mode is {mode}, and a Conv pads only with zeros")
    filler = optional_operand(pad, 2)
    if filler is not None and editor.array(filler) is None:
        return Refused("the value that it pads with is not constant")
    if attribute(pad, "value", 0) != 0 or (filler is not None and not is_all(editor.array(filler), 0)):
        return Refused("it pads with another value than zero, and a Conv pads only with zeros")
    if (auto_pad := attribute(conv, "auto_pad", "NOTSET")) not in ("NOTSET", "VALID"):
        return Refused(f"the Conv after it has auto_pad={auto_pad}; export it with explicit pads")
    try:
        batch, channels, *spatial = paddings(editor.call(pad))
    except NotKnownError:
        if editor.shape(pad.inputs[0]) is None:
            return Refused("the shape of its input is known only at run time")
        return Refused("its amounts or axes are not constant")
    if batch != (0, 0) or channels != (0, 0):
        return Refused("it pads the batch or channel axis, which a Conv can't")
    added = [pair[side] for side in (0, 1) for pair in spatial]
    return Refused("it has negative amounts, and a Conv can't crop") if min(added) < 0 else added


def _explain_pad(editor: Editor, node: ir.Node) -> RuleResult:
    """Return the reason why a Pad can't be removed, or False if Convs will absorb it. This edits nothing."""
    result, others = node.outputs[0], set()
    for reader, index in result.uses():
        if (reader.op_type, reader.domain, index) != ("Conv", "", 0):
            others.add(
                "the weights of a Conv" if reader.op_type == "Conv" and index else operator_name(reader)
            )
        elif isinstance(added := _added_padding(editor, node, reader), Refused):
            return added
    if "MaxPool" in others:
        return Refused("it feeds MaxPool, whose own padding is ignored and so can't replace padded values")
    if others:
        return Refused(f"it feeds {min(others)}, and only a Conv can absorb the padding of its input")
    if result.is_graph_output():
        return Refused("its result is an output of the graph")
    return False if result.uses() else Refused("nothing reads it; turn on remove_dead_code")


def pad_operands(
    editor: Editor, pad: ir.Node, source: ir.Value | None, pairs: Sequence[tuple[int, int]]
) -> tuple[list[ir.Value | None], dict[str, Any]]:
    """Return the inputs and attributes of a Pad like `pad` that pads `source` by the amounts in `pairs`."""
    amounts = [pair[side] for side in (0, 1) for pair in pairs]
    if editor.opset < 11:
        return [source], {**pad.attributes, "pads": amounts}
    return [source, editor.ints(amounts), *pad.inputs[2:3]], dict(pad.attributes)


def _view_before_pad(editor: Editor, node: ir.Node) -> bool:
    """Move a reshape that only moves axes of size 1 to before the Pad that feeds it.

    This is done only if the Pad then feeds a Conv, or if the reshape then follows another reshape.
    """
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


RULES: Rules = [(["Conv"], _pad_into_conv), (["Pad"], _explain_pad), (VIEWS, _view_before_pad)]
