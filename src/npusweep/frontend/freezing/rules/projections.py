"""Merge the linear layers (projections) that read one dynamically quantised tensor into a single layer.

An attention's query, key and value projections are the usual case.

    MatMulInteger(x, A) × a + c,  MatMulInteger(x, B) × b + d
        →  Split(MatMulInteger(x, [A B]) × [a b] + [c d])

Each column is computed exactly as before, so the result is the same bit for bit.
"""

from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_private, optional_operand, private_producer
from npusweep.frontend.freezing.rules.expressions import both_ways, is_affordable
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.ir.shapes.facts import NumpyArray, attribute


class _Projection(NamedTuple):
    """A linear layer, `float(MatMulInteger(x, matrix)) × (x's scale × scale) + bias`.

    `zero_point`, `scale` and `bias` each hold one number for each column of `matrix`.
    """

    product: ir.Node
    result: ir.Value
    matrix: NumpyArray
    zero_point: NumpyArray
    scale: NumpyArray
    bias: NumpyArray


def _only_reader(node: ir.Node | None, op_type: str) -> ir.Node | None:
    if node is None or not is_private(node.outputs[0]):
        return None
    reader = node.outputs[0].consumers()[0]
    return reader if reader.op_type == op_type and reader.domain == "" else None


def _other(node: ir.Node | None, known: ir.Value) -> ir.Value | None:
    return next((second for first, second in both_ways(node) if first is known), None)


def _projection(editor: Editor, quantiser: ir.Node, product: ir.Node) -> _Projection | Refused | None:
    x, x_scale, x_zero_point = quantiser.outputs
    if product.inputs[0] is not x or optional_operand(product, 2) is not x_zero_point:
        return None
    cast = _only_reader(product, "Cast")
    scaling = _only_reader(cast, "Mul")
    shift = _only_reader(scaling, "Add")
    if cast is None or scaling is None or shift is None or attribute(cast, "to") != ir.DataType.FLOAT:
        return None
    if weights.tensor_of(product.inputs[1]) is None or len(editor.shape(product.inputs[1]) or ()) != 2:
        return None
    if (matrix := editor.array(product.inputs[1])) is None:
        return Refused("the weights of its projections are too large to read and join while freezing")
    if not is_affordable(matrix.nbytes, product.inputs[1]):
        return Refused("its projections share their weights, so a joined copy would enlarge the model")
    given = optional_operand(product, 3)
    parts = [
        np.zeros((), matrix.dtype) if given is None else editor.array(given),
        editor.array(_other(private_producer(_other(scaling, cast.outputs[0]), "Mul"), x_scale)),
        editor.array(_other(shift, scaling.outputs[0])),
    ]
    columns = matrix.shape[1:]
    spread = [np.broadcast_to(p, columns) for p in parts if p is not None and p.shape in ((), (1,), columns)]
    return _Projection(product, shift.outputs[0], matrix, *spread) if len(spread) == len(parts) else None


def _join_projections(editor: Editor, node: ir.Node) -> RuleResult:
    products = [r for r in node.outputs[0].consumers() if r.op_type == "MatMulInteger" and r.domain == ""]
    if len(products) < 2 or node.graph is None:
        return False
    ordered = editor.order.sort(products, node.graph)
    matched = [one for product in ordered if (one := _projection(editor, node, product)) is not None]
    if len(matched) < 2:
        return False
    found = [one for one in matched if isinstance(one, _Projection)]
    if len(found) < 2:
        return next(one for one in matched if isinstance(one, Refused))
    if len({(one.matrix.dtype, len(one.matrix)) for one in found}) > 1:
        return Refused("the weights of its projections differ in type or depth, so they can't be joined")
    return _join(editor, node, found)


def _join(editor: Editor, quantiser: ir.Node, found: list[_Projection]) -> bool:
    x, x_scale, x_zero_point = quantiser.outputs
    first = found[0].product
    matrix, zero_point, scale, bias = (
        editor.constant(np.concatenate([getattr(one, part) for one in found], -1), f"{first.name}_{part}")
        for part in ("matrix", "zero_point", "scale", "bias")
    )
    counts = editor.add(first, "MatMulInteger", [x, matrix, x_zero_point, zero_point])
    real = editor.add(first, "Cast", [counts], {"to": int(ir.DataType.FLOAT)})
    scaled = editor.add(first, "Mul", [real, editor.add(first, "Mul", [x_scale, scale])])
    joined, widths = editor.add(first, "Add", [scaled, bias]), [one.bias.size for one in found]
    if editor.opset < 13:
        part = editor.add(first, "Split", [joined], {"axis": -1, "split": widths}, len(found))
    else:
        part = editor.add(first, "Split", [joined, editor.ints(widths)], {"axis": -1}, len(found))
    split = part.producer()
    assert split is not None
    for one, result in zip(found, split.outputs, strict=True):
        editor.replace(one.result, result)
    return True


RULES: Rules = [(["DynamicQuantizeLinear"], _join_projections)]
