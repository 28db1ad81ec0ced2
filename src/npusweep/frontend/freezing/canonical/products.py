"""The canonical form of matrix products.

Einsum("bqd,bkd->bqk", a, b)     →  MatMul(a, Transpose(b)), and likewise for any two operands
Einsum("bi,i->bi", a, b)         →  Mul(a, b), where nothing is summed
Einsum("ij->ji", a)              →  Transpose(a)
Gemm(Reshape(tokens), w, bias)   →  Reshape(MatMul(tokens, w) + bias)
FusedMatMul(a, b, transB=1)      →  MatMul(a, Transpose(b)), where b is an activation
"""

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import is_constant, number_like, take_over_name
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import is_private, operand, optional_operand, producer
from npusweep.frontend.freezing.passes.fold_constants import fold_nodes
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.einsum import equation_of
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import attribute

_UNARY = operators_with(Trait.UNARY)


class _Labelled(NamedTuple):
    """An Einsum operand. `lengths` maps each axis's letter in the equation to its length, in axis order."""

    value: ir.Value
    lengths: dict[str, int]

    def having(self, letters: str) -> str:
        return "".join(letter for letter in letters if letter in self.lengths)

    def length_of(self, letters: str) -> int:
        return prod(self.lengths[letter] for letter in self.having(letters))

    def is_transposed_for(self, axes: Sequence[str]) -> bool:
        return self.having("".join(axes)) != "".join(self.lengths)


class _Product(NamedTuple):
    """A plan for an Einsum as a MatMul of [*batch, rows, depth] by [*batch, depth, columns].

    Each string holds letters of the equation. The letters in `rows`, `depth` or `columns` merge into one
    axis.
    """

    left: _Labelled
    right: _Labelled
    batch: str
    rows: str
    depth: str
    columns: str

    @property
    def operands(self) -> list[tuple[_Labelled, list[str]]]:
        return [
            (self.left, [*self.batch, self.rows, self.depth]),
            (self.right, [*self.batch, self.depth, self.columns]),
        ]

    def transposes(self, result: str) -> int:
        """Return how many non-constant tensors this plan must transpose to give the axis order `result`."""
        moved = [one.is_transposed_for(axes) and not is_constant(one.value) for one, axes in self.operands]
        return sum(moved) + (self.batch + self.rows + self.columns != result)


def _last_run(letters: str, tensor: _Labelled, result: str) -> str:
    """Return the longest suffix of `letters` that is contiguous in both the tensor and the result.

    The axes of those letters can be merged into one axis without a Transpose.
    """
    runs = (letters[start:] for start in range(len(letters)))
    return next((run for run in runs if run in result and run in "".join(tensor.lengths)), "")


def _product(left: _Labelled, right: _Labelled, result: str) -> _Product:
    only_left = "".join(letter for letter in result if letter not in right.lengths)
    only_right = "".join(letter for letter in result if letter not in left.lengths)
    is_layer = is_constant(right.value) and right.having(result) == only_right
    # If the right operand is a single matrix, the left operand keeps its leading axes, as in a linear layer.
    is_batched = right.having(result) != only_right
    rows = _last_run(only_left, left, result) if is_batched else only_left[-1:]
    columns = only_right if is_layer else _last_run(only_right, right, result)
    batch = "".join(letter for letter in result if letter not in rows + columns)
    streamed = right if is_constant(left.value) else left
    depth = "".join(letter for letter in streamed.lengths if letter not in result)
    return _Product(left, right, batch, rows, depth, columns)


def _arranged(editor: Editor, before: ir.Node, tensor: _Labelled, axes: Sequence[str], rank: int) -> ir.Value:
    """Transpose and reshape the tensor so that it has one axis for each string of letters in `axes`.

    A leading axis whose letters the tensor lacks is left out, as long as at least `rank` axes remain.
    """
    while len(axes) > rank and not tensor.having(axes[0]):
        axes = axes[1:]

    def through(value: ir.Value, op_type: str, *inputs: ir.Value, **attributes: list[int]) -> ir.Value:
        result = editor.add(before, op_type, [value, *inputs], attributes)
        if not is_constant(value):
            return result
        # Constant folding skips unused values, so make the node that is being replaced read this one for now.
        editor.set_inputs(before, [*before.inputs, result])
        fold_nodes(editor, filter(None, [result.producer()]))
        return operand(before, -1)

    value = tensor.value
    if tensor.is_transposed_for(axes):
        # Adjacent axes that will become one axis are merged first, which keeps the Transpose's rank low.
        letters = "".join(tensor.lengths)
        groups = [tensor.having(axis) for axis in axes if tensor.having(axis)]
        wanted = [part for group in groups for part in ([group] if group in letters else group)]
        present = sorted(wanted, key=letters.index)
        if len(present) < len(letters):
            value = through(value, "Reshape", editor.ints(map(tensor.length_of, present)))
        value = through(value, "Transpose", perm=list(map(present.index, wanted)))
    shape = tuple(map(tensor.length_of, axes))
    return value if shape == editor.shape(value) else through(value, "Reshape", editor.ints(shape))


def _einsum_as_operators(editor: Editor, node: ir.Node) -> bool:
    call = editor.call(node)
    shapes = [dims.static(shape) or () for shape in call.shapes()]
    if len(shapes) > 2 or not all(shape and all(shape) for shape in shapes):
        return False
    if not dims.is_static(editor.shape(node.outputs[0])):
        return False
    letters, result, _ = equation_of(call, shapes)
    operands = [
        _Labelled(operand(node, at), dict(zip(letters[at], shape, strict=True)))
        for at, shape in enumerate(shapes)
    ]
    summed = [
        {letter: size for letter, size in one.lengths.items() if letter not in result} for one in operands
    ]
    # An Einsum that takes a diagonal or sums over only one operand is left for lowering to expand.
    if any(len(set(one)) < len(one) for one in letters) or summed[0] != (summed[1] if summed[1:] else {}):
        return False
    if len(operands) == 1:
        return editor.replace(node.outputs[0], _arranged(editor, node, operands[0], result, 1))
    if not summed[0]:
        return editor.rewrite(node, "Mul", [_arranged(editor, node, one, result, 1) for one in operands])
    product = min(
        (_product(operands[0], operands[1], result), _product(operands[1], operands[0], result)),
        key=lambda one: (one.transposes(result), is_constant(one.left.value)),
    )
    value = editor.add(node, "MatMul", [_arranged(editor, node, *one, 2) for one in product.operands])
    take_over_name(value, node)
    sizes = dict(zip(result, dims.static(editor.shape(node.outputs[0])) or (), strict=True))
    lengths = {letter: sizes[letter] for letter in product.batch + product.rows + product.columns}
    if editor.shape(value) != tuple(lengths.values()):
        value = editor.add(node, "Reshape", [value, editor.ints(lengths.values())])
    return editor.replace(node.outputs[0], _arranged(editor, node, _Labelled(value, lengths), result, 0))


def _rows_before_flattening(editor: Editor, matrix: ir.Value) -> tuple[int, ...] | None:
    """Return the two or more dimensions that a Reshape merged into the rows of this matrix, or None."""
    rows, _ = editor.shape(matrix) or ()
    while (step := producer(matrix, *_UNARY)) is not None:
        matrix = operand(step)
    flattening = producer(matrix, "Flatten", "Reshape")
    shape = () if flattening is None else dims.static(editor.shape(flattening.inputs[0])) or ()
    return next((shape[:count] for count in range(2, len(shape)) if prod(shape[:count]) == rows), None)


def _unflatten_rows(editor: Editor, node: ir.Node) -> bool:
    x, weight, bias = operand(node), operand(node, 1), optional_operand(node, 2)
    shapes = [dims.static(editor.shape(one)) or () for one in (x, weight, node.outputs[0])]
    if {len(shape) for shape in shapes} != {2} or attribute(node, "transA", 0) or not is_constant(weight):
        return False
    if (bias is not None and len(editor.shape(bias) or ()) != 1) or not is_private(weight):
        return False
    if (rows := _rows_before_flattening(editor, x)) is None or 0 in shapes[0]:
        return False
    letters = "nk" if attribute(node, "transB", 0) else "kn"
    weight = _arranged(editor, node, _Labelled(weight, dict(zip(letters, shapes[1], strict=True))), "kn", 2)
    tokens = editor.add(node, "Reshape", [x, editor.ints([*rows, shapes[0][1]])])
    result = editor.add(node, "MatMul", [tokens, weight])
    take_over_name(result, node)
    if bias is not None:
        result = editor.add(node, "Add", [result, bias])
    return editor.rewrite(node, "Reshape", [result, editor.ints(shapes[2])])


def unfuse_products(editor: Editor) -> None:
    """Split onnxruntime's FusedMatMul into a MatMul and the Transposes that a device must still perform."""
    for node in editor.nodes():
        if operator_name(node) != "com.microsoft.FusedMatMul" or is_constant(node.inputs[1]):
            continue
        ranks = [len(editor.shape(value) or ()) for value in node.inputs]
        if editor.shape(node.outputs[0]) is None or min(ranks) < 2:
            continue
        operands = []
        for value, rank, letter in zip(node.inputs, ranks, "AB", strict=True):
            order = list(range(rank))
            if attribute(node, f"transBatch{letter}", 0):
                order[:-1] = *order[1:-1], 0
            if attribute(node, f"trans{letter}", 0):
                order[-2:] = order[-1], order[-2]
            is_moved = order != sorted(order)
            operands.append(editor.add(node, "Transpose", [value], {"perm": order}) if is_moved else value)
        node.domain, factor = "", attribute(node, "alpha", 1)
        if factor == 1:
            editor.rewrite(node, "MatMul", operands)
        else:
            take_over_name(product := editor.add(node, "MatMul", operands), node)
            editor.rewrite(node, "Mul", [product, number_like(editor, factor, product)])


RULES: Rules = [
    (["Einsum"], _einsum_as_operators),
    (["Gemm", "MatMul"], _unflatten_rows),
]
