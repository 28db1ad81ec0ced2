"""The canonical form of attention, `Softmax(Q·Kᵀ × c + mask)·V`.

    (Q × a)·(Kᵀ × b)        →  Q·Kᵀ × ab, and the factor goes into the projection of Q or K
    a decoder's attention   →  one Attention node, which reads its cache and its grouped heads in place
    any other attention     →  Transposes, two MatMuls and a Softmax

A decoder's attention is one that keeps a key-value cache or groups its heads. The catalogue's devices were
calibrated on language models in the fused form, and on other transformers in the unfused form.
"""

from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import (
    before_casts,
    is_constant,
    number_like,
    take_over_name,
)
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, optional_operand, private_producer, producer
from npusweep.frontend.freezing.rules.attention import behind_moves, scaling_of
from npusweep.frontend.freezing.rules.expressions import both_ways
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.frontend.freezing.rules.views import VIEWS
from npusweep.ir.operators.movement import permutation
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import attribute

# This permutation converts between [batch, tokens, heads, size] and [batch, heads, tokens, size].
_BY_HEAD = [0, 2, 1, 3]
_SWAP_LAST_AXES = [0, 1, 3, 2]


class _Fused(NamedTuple):
    """A fused attention operator's attribute for the number of heads, and the position of its mask input."""

    heads: str
    mask: int


_FUSED = {
    ("", "Attention"): _Fused("q_num_heads", 3),
    ("com.microsoft", "MultiHeadAttention"): _Fused("num_heads", 5),
}


def _scale_the_scores(editor: Editor, node: ir.Node) -> bool:
    if any(map(is_constant, node.inputs)):
        return False
    factor = 1.0
    for index in (0, 1):
        scaled, _ = behind_moves(operand(node, index))
        if (found := scaling_of(editor, private_producer(scaled, "Div", "Mul"))) is not None:
            editor.replace(scaled, found[0])
            factor *= found[1]
    if factor == 1:
        return False
    scores = editor.add(node, "MatMul", node.inputs)
    take_over_name(scores, node)
    return editor.rewrite(node, "Mul", [scores, number_like(editor, factor, scores)])


def _is_projection(value: ir.Value) -> bool:
    """Return whether `value` is a linear layer's output, perhaps reshaped, that has no other consumers."""
    value, _ = behind_moves(value)
    addends = both_ways(private_producer(value, "Add"))
    value = next((rest for rest, bias in addends if is_constant(bias)), value)
    layer = private_producer(value, "Gemm", "MatMul")
    return layer is not None and is_constant(layer.inputs[1])


def _drop_the_scale(editor: Editor, node: ir.Node) -> bool:
    """Remove the scaling of attention scores if it could be folded into the weights of Q or K.

    The built-in passes fold it only in float32, to preserve rounding, but the timing should not depend on
    that.
    """
    scaling = scaling_of(editor, node) if any(producer(value, "MatMul") for value in node.inputs) else None
    product = None if scaling is None else private_producer(scaling[0], "MatMul")
    if product is None or any(map(is_constant, product.inputs)):
        return False
    is_absorbed = any(_is_projection(operand(product, at)) for at in (0, 1))
    return is_absorbed and editor.replace(node.outputs[0], product.outputs[0])


def _is_cache(value: ir.Value) -> bool:
    """Return whether `value` is a key-value cache: a graph output, or a Concat with a graph input."""
    while not value.is_graph_output() and (step := producer(value, "Cast", "DequantizeLinear", *VIEWS)):
        value = operand(step)
    joined = producer(value, "Concat")
    parts = [] if joined is None else [one for one in joined.inputs if one is not None]
    return value.is_graph_output() or any(part.is_graph_input() for part in parts)


def _before_repeating(editor: Editor, heads: ir.Value) -> ir.Value | None:
    """Return the input of the Expand or Tile that repeats grouped key or value heads to give `heads`.

    The pattern is `Reshape(Expand(Unsqueeze(x)))`. Returns None if `heads` is not produced in this way.
    """
    merging = producer(heads, "Reshape")
    repeating = None if merging is None else producer(merging.inputs[0], "Expand", "Tile")
    if repeating is None:
        return None
    grouped, shape = operand(repeating), editor.call(repeating).shape()
    if len(shape) != 5 or shape[2] != 1 or shape[3:] != (editor.shape(heads) or ())[2:]:
        return None
    return grouped


def _masked_scores(editor: Editor, value: ir.Value) -> tuple[ir.Node, ir.Value | None] | None:
    """Return the Q·Kᵀ MatMul behind a Softmax's input, and the mask that is applied to it, or else None."""
    value = before_casts(editor, value)
    options: list[tuple[ir.Value, ir.Value | None]] = [
        (value, None),
        *both_ways(private_producer(value, "Add")),
    ]
    if (choice := private_producer(value, "Where")) is not None:
        options += [
            (operand(choice, at), operand(choice)) for at in (1, 2) if is_constant(choice.inputs[3 - at])
        ]
    for scores, mask in options:
        scaling = scaling_of(editor, private_producer(scores, "Div", "Mul"))
        if (product := private_producer(scaling[0] if scaling else scores, "MatMul")) is not None:
            return product, mask
    return None


def _fuse_for_a_decoder(editor: Editor, node: ir.Node) -> bool:
    softmax = private_producer(node.inputs[0], "Softmax")
    if softmax is None or attribute(softmax, "axis", -1) not in (-1, 3):
        return False
    if (found := _masked_scores(editor, operand(softmax))) is None:
        return False
    product, mask = found
    query, values, transpose = operand(product), operand(node, 1), producer(product.inputs[1], "Transpose")
    if transpose is None:
        return False
    shapes = [dims.static(editor.shape(one)) or () for one in (query, operand(product, 1), values)]
    if {len(shape) for shape in shapes} != {4} or len({shape[0] for shape in shapes}) > 1:
        return False
    if shapes[1][1] != shapes[2][1] or shapes[0][1] % max(shapes[1][1], 1):
        return False
    order = permutation(editor.call(transpose))
    grouped = [_before_repeating(editor, one) for one in (operand(transpose), values)]
    if order == _SWAP_LAST_AXES and grouped[0] is not None and grouped[1] is not None:
        keys, values = (_without_the_unit_axis(editor, node, one) for one in filter(None, grouped))
    elif shapes[1][1] < shapes[0][1] or _is_cache(values):
        keys = editor.add(
            node, "Transpose", [operand(transpose)], {"perm": [order[axis] for axis in _SWAP_LAST_AXES]}
        )
        keys = operand(transpose) if order == _SWAP_LAST_AXES else keys
    else:
        return False
    node.name, product.name = product.name, node.name
    return editor.rewrite(node, "Attention", [query, keys, values, *filter(None, [mask])])


def _without_the_unit_axis(editor: Editor, before: ir.Node, heads: ir.Value) -> ir.Value:
    batch, count, _, *sizes = dims.static(editor.shape(heads)) or ()
    return editor.add(before, "Reshape", [heads, editor.ints([batch, count, *sizes])])


def _unfuse_for_an_encoder(editor: Editor, node: ir.Node) -> bool:
    form = _FUSED[node.domain, node.op_type]
    given = [at for at, value in enumerate(node.inputs) if value is not None and at != form.mask]
    if given != [0, 1, 2] or any(value.name for value in node.outputs[1:]) or attribute(node, "softcap", 0):
        return False
    operands = [operand(node, at) for at in given]
    shapes = [dims.static(editor.shape(value)) or () for value in operands]
    result = dims.static(editor.shape(node.outputs[0]))
    if result is None or not all(len(shape) in (3, 4) and all(shape) for shape in shapes):
        return False
    heads = shapes[0][1] if len(shapes[0]) == 4 else attribute(node, form.heads)
    key_heads = shapes[1][1] if len(shapes[1]) == 4 else attribute(node, "kv_num_heads", heads)
    if heads != key_heads or _is_cache(operands[2]):
        return False

    def by_head(value: ir.Value, shape: tuple[int, ...]) -> ir.Value:
        if len(shape) == 4:
            return value
        apart = editor.add(node, "Reshape", [value, editor.ints([*shape[:2], heads, shape[2] // heads])])
        return editor.add(node, "Transpose", [apart], {"perm": _BY_HEAD})

    query, keys, values = map(by_head, operands, shapes)
    product = editor.add(
        node, "MatMul", [query, editor.add(node, "Transpose", [keys], {"perm": _SWAP_LAST_AXES})]
    )
    depth = (dims.static(editor.shape(query)) or ())[-1]
    scores = editor.add(node, "Mul", [product, number_like(editor, depth**-0.5, product)])
    probabilities = editor.add(node, "Softmax", [_with_masks(editor, node, scores, form)], {"axis": -1})
    attended = editor.add(node, "MatMul", [probabilities, values])
    if len(result) == 3:
        joined = editor.add(node, "Transpose", [attended], {"perm": _BY_HEAD})
        attended = editor.add(node, "Reshape", [joined, editor.ints(result)])
    take_over_name(product, node)
    return editor.replace(node.outputs[0], attended)


def _with_masks(editor: Editor, node: ir.Node, scores: ir.Value, form: _Fused) -> ir.Value:
    dtype, shape, *_ = editor.fact(scores)
    mask = optional_operand(node, form.mask)
    if mask is None and (attribute(node, "is_causal", 0) or attribute(node, "unidirectional", 0)):
        lowest = np.full(1, -np.inf, (dtype or ir.DataType.FLOAT).numpy())
        mask = editor.fill(node, lowest, (dims.static(shape) or ())[2:])
    if mask is None:
        return scores
    if editor.fact(mask).dtype == ir.DataType.BOOL:
        return editor.add(node, "Where", [mask, scores, number_like(editor, -np.inf, scores)])
    return editor.add(node, "Add", [scores, mask])


def unfuse_attention(editor: Editor) -> None:
    """Write out each fused attention that is not a decoder's as Transposes, MatMuls and a Softmax.

    This is not a rule, because rules see only standard operators and MultiHeadAttention is onnxruntime's own.
    """
    for node in editor.nodes():
        if (node.domain, node.op_type) in _FUSED:
            _unfuse_for_an_encoder(editor, node)


SCALING_RULES: Rules = [(["MatMul"], _scale_the_scores)]
RULES: Rules = [(["Mul"], _drop_the_scale), (["MatMul"], _fuse_for_a_decoder)]
