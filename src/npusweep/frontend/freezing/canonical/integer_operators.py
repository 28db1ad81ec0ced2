"""Convert a quantised model from onnxruntime's QOperator format to its QDQ format.

Q stands for QuantizeLinear, and DQ for DequantizeLinear.

    QLinearAdd(a, b)  →  Q(Add(DQ(a), DQ(b))), and likewise for the other QLinear operators and QGemm
    MaxPool(Q(x))     →  Q(MaxPool(DQ(Q(x)))), and likewise for any operator that only moves or selects values

An operator whose channels come last is put between two Transposes, which then cancel.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import take_over_name
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, optional_operand, producer
from npusweep.frontend.freezing.rules.expressions import scalar
from npusweep.ir.inference.aliases import channels_to_back, channels_to_front, plain_attributes
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import ALIASES, operators_with, plain_operator
from npusweep.ir.shapes.facts import attribute

_BYTES = (ir.DataType.INT8, ir.DataType.UINT8)
# A quantised operand is three inputs: its integers, their scale and their zero point.
_OPERAND_INPUTS = 3
_KEEP_THE_SCALE = {*operators_with(Trait.REARRANGES), "MaxPool", "Pad", "Resize"} - {"Concat"}
_NHWC_MAX_POOL = "com.microsoft.NhwcMaxPool"


class _Form(NamedTuple):
    """The input positions of a QLinear operator's quantised operands, its output's scale and its bias.

    `op_type` is the equivalent floating-point operator. The output's zero point follows the scale at
    `result`.
    """

    op_type: str
    operands: Sequence[int]
    result: int
    bias: int | None = None
    # The number of unquantised inputs before the operands, such as the condition of a Where.
    leading: int = 0


_CONV = _Form("Conv", (0, 3), 6, bias=8)
_FORMS = {
    name: _Form(plain_operator(name), alias.inputs, alias.inputs[-1] + _OPERAND_INPUTS)
    for name, alias in ALIASES.items()
    if "QLinear" in name
} | {
    "QLinearConv": _CONV,
    "com.microsoft.QLinearConv": _CONV,
    "com.microsoft.QLinearWhere": _Form("Where", (1, 4), 7, leading=1),
    "com.microsoft.QGemm": _Form("Gemm", (0, 3), 7, bias=6),
    "com.microsoft.QLinearConcat": _Form("Concat", ALIASES["com.microsoft.QLinearConcat"].inputs, 0),
}


def unfuse_integer_operators(editor: Editor) -> None:
    for node in editor.nodes():
        if node.graph is None or not node.outputs or editor.fact(node.outputs[0]).dtype not in _BYTES:
            continue
        if editor.shape(node.outputs[0]) is None:
            continue
        if (op := operator_name(node)) in _FORMS:
            _unfuse_arithmetic(editor, node, _FORMS[op])
        elif op in _KEEP_THE_SCALE or op == _NHWC_MAX_POOL:
            _unfuse_movement(editor, node)


def _unfuse_arithmetic(editor: Editor, node: ir.Node, form: _Form) -> None:
    inputs = list(node.inputs)
    rounding = inputs[form.result : form.result + 2]
    if len(rounding) < 2 or None in rounding:
        return
    operands = inputs[: form.leading] + [
        editor.add(node, "DequantizeLinear", inputs[at : at + _OPERAND_INPUTS])
        for at in form.operands
        if at < len(inputs)
    ]
    if form.bias is not None:
        operands += filter(None, [optional_operand(node, form.bias)])
    (result,) = _plain(editor, node, form.op_type, operands, bool(attribute(node, "channels_last", 0)))
    node.domain = ""
    editor.rewrite(node, "QuantizeLinear", [result, *rounding])


def _unfuse_movement(editor: Editor, node: ir.Node) -> None:
    quantiser = producer(node.inputs[0], "QuantizeLinear")
    if quantiser is None or scalar(editor, quantiser.inputs[1]) is None:
        return
    if any(value.is_graph_output() or editor.fact(value).dtype not in _BYTES for value in node.outputs):
        return
    rounding, settings = list(quantiser.inputs[1:]), list(node.inputs[1:])
    if node.op_type == "Pad" and settings[1:] and settings[1] is not None:
        # Padding integers with the zero point is the same as padding real values with zero.
        if scalar(editor, settings[1]) != scalar(editor, optional_operand(quantiser, 2)):
            return
        settings[1] = None
    real = editor.add(node, "DequantizeLinear", [operand(node), *rounding])
    op_type = "MaxPool" if node.domain else node.op_type
    results = _plain(editor, node, op_type, [real, *settings], has_channels_last=bool(node.domain))
    rounded = [editor.add(node, "QuantizeLinear", [result, *rounding]) for result in results]
    for old, new in zip(node.outputs, rounded, strict=True):
        editor.replace(old, new)


def _plain(
    editor: Editor, node: ir.Node, op_type: str, operands: list[ir.Value | None], has_channels_last: bool
) -> Sequence[ir.Value]:
    """Add the float operator `op_type` with the node's name and attributes, and return its outputs."""
    axes = tuple(range(len(editor.shape(node.outputs[0]) or ())))
    if has_channels_last:
        operands[0] = editor.add(node, "Transpose", operands[:1], {"perm": list(channels_to_front(axes))})
    attributes: dict[str, Any] = {found.name: found for found in plain_attributes(node)}
    result = editor.add(node, op_type, operands, attributes, len(node.outputs))
    take_over_name(result, node)
    if has_channels_last:
        return [editor.add(node, "Transpose", [result], {"perm": list(channels_to_back(axes))})]
    return [value for source_node in filter(None, [result.producer()]) for value in source_node.outputs]
