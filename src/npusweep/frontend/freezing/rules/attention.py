"""Simplify attention scores, `Softmax(Q·Kᵀ × c + mask)`, where `Q = x·W + b` and K is made likewise.

    (x·W + b)·Kᵀ × c          →  (x·cW + cb)·Kᵀ      the scale goes into a projection's constants
    Softmax(Q·(K + b)ᵀ)       →  Softmax(Q·Kᵀ)       Q·bᵀ is constant along a row, so Softmax cancels it

Reshapes and Transposes may lie between a projection and the scores. Both rewrites change the rounding.
"""

import math

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import operand, private_producer, producer
from npusweep.frontend.freezing.rules.expressions import both_ways, is_affordable, scalar
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.movement import permutation
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute

_QUANTISERS = operators_with(Trait.QUANTISES)
# The largest scale that is folded, and the reciprocal of the smallest. No trained float32 weight overflows or
# underflows when it is multiplied by a factor in this range.
_MAX_FACTOR = 1e4
# Dropping the keys' bias shifts a row of scores, which changes how the sum of a score and a mask is rounded.
# The change is negligible if the mask's value is at most `_MAX_TERM`. It has no effect if the value is at
# least `_SWAMPING`, as in a mask of -3.4e38, because the sum then equals the mask.
_MAX_TERM, _SWAMPING = 100.0, 1e30
_MAX_KEY_ELEMENTS = 1 << 22
_ROUNDS = "would change the rounding, which matters in a model that is quantised or is not in float32"

# A node, and the position of one of its inputs.
_Slot = tuple[ir.Node, int]


def behind_moves(value: ir.Value) -> tuple[ir.Value, list[ir.Node]]:
    """Trace `value` back through Reshapes and Transposes that have no other consumers.

    Returns the input of the first of those nodes, and the nodes in execution order.
    """
    moves: list[ir.Node] = []
    while (move := private_producer(value, "Reshape", "Transpose")) is not None:
        moves.insert(0, move)
        value = operand(move)
    return value, moves


def _constant_slot(node: ir.Node | None, indices: tuple[int, ...] = (0, 1)) -> _Slot | None:
    """Return a constant input of `node` that can be replaced by a scaled copy without enlarging the model."""
    for index in indices:
        tensor = None if node is None else weights.tensor_of(node.inputs[index])
        if node is not None and tensor is not None and is_affordable(tensor.nbytes, node.inputs[index]):
            return node, index
    return None


def _product_slot(value: ir.Value) -> _Slot | None:
    return _constant_slot(private_producer(value, "MatMul"), (1,))


def _is_quantised(editor: Editor) -> bool:
    """Return whether the model quantises any tensor.

    Quantisation can turn a change in the last bit into a whole integer step, so no arithmetic may be
    reordered.
    """
    return bool(editor.annotations) or any(node.op_type in _QUANTISERS for node in editor.nodes())


def _projection_slots(value: ir.Value) -> list[_Slot]:
    """Return the weight and bias inputs of the linear layer that produces `value`, or an empty list.

    Multiplying all of those constants by a factor multiplies `value` by that factor.
    """
    value, _ = behind_moves(value)
    if (bias := _constant_slot(private_producer(value, "Add"))) is not None:
        slots = [bias, _product_slot(operand(bias[0], 1 - bias[1]))]
    elif (gemm := private_producer(value, "Gemm")) is not None:
        slots = [_constant_slot(gemm, (index,)) for index in range(1, len(gemm.inputs))]
    else:
        slots = [_product_slot(value)]
    return [] if None in slots else [slot for slot in slots if slot is not None]


def _scale_input(editor: Editor, node: ir.Node, index: int, factor: np.float32) -> None:
    inputs = list(node.inputs)
    old, tensor = operand(node, index), weights.tensor_of(inputs[index])
    assert tensor is not None

    def scaled() -> ir.TensorProtocol:
        return ir.Tensor(np.asarray(tensor.numpy() * factor))

    shape = ir.Shape(tensor.shape.numpy())
    new = ir.LazyTensor(scaled, tensor.dtype, shape) if weights.is_heavy(tensor) else scaled()
    inputs[index] = editor.constant(new, old.name)
    editor.set_inputs(node, inputs)


def scaling_of(editor: Editor, node: ir.Node | None) -> tuple[ir.Value, float] | None:
    """Return (x, c) if the node computes `c × x` in the shape of x, for a constant c of moderate size."""
    for value, constant in both_ways(node):
        number = scalar(editor, constant)
        if node is None or number is None or not 1 / _MAX_FACTOR <= abs(number) <= _MAX_FACTOR:
            continue
        shape = editor.shape(value)
        if shape is None or shape != editor.shape(node.outputs[0]):
            continue
        if node.op_type == "Mul":
            return value, number
        if constant is node.inputs[1]:
            return value, 1 / number
    return None


def _scale_into_projection(editor: Editor, node: ir.Node) -> RuleResult:
    if not any(producer(value, "MatMul") for value in node.inputs):
        return False
    scaling = scaling_of(editor, node)
    scores = None if scaling is None else private_producer(scaling[0], "MatMul")
    if scaling is None or scores is None:
        return False
    if any(weights.tensor_of(value) is not None for value in scores.inputs):
        return False
    slots = _projection_slots(operand(scores, 0)) or _projection_slots(operand(scores, 1))
    if not slots:
        return False
    if editor.fact(scores.outputs[0]).dtype != ir.DataType.FLOAT or _is_quantised(editor):
        return Refused(f"moving this scale of attention into a projection {_ROUNDS}")
    for reader, index in slots:
        _scale_input(editor, reader, index, np.float32(scaling[1]))
    return editor.replace(node.outputs[0], scores.outputs[0])


def _is_mask(editor: Editor, value: ir.Value) -> bool:
    """Return whether each element of `value` is either small, or so large that it swamps any score."""
    if (array := editor.array(value)) is not None:
        sizes = np.abs(weights.compact(array))
        return bool(((sizes <= _MAX_TERM) | (sizes >= _SWAMPING)).all())
    pairs = both_ways(producer(value, "Mul"))
    return any(abs(scalar(editor, constant) or 0) >= _SWAMPING for _, constant in pairs)


def _scores(editor: Editor, value: ir.Value) -> ir.Node | None:
    """Return the MatMul that produces `value`, looking through an added mask and a scale of at most 1."""
    for rest, mask in both_ways(private_producer(value, "Add")):
        if _is_mask(editor, mask):
            value = rest
            break
    scaling = scaling_of(editor, private_producer(value, "Div", "Mul"))
    return private_producer(scaling[0] if scaling and abs(scaling[1]) <= 1 else value, "MatMul")


def _moved(editor: Editor, array: NumpyArray, moves: list[ir.Node]) -> NumpyArray | None:
    for move in moves:
        shape = dims.static(editor.shape(move.outputs[0]))
        if shape is None:
            return None
        is_transpose = move.op_type == "Transpose"
        array = array.transpose(permutation(editor.call(move))) if is_transpose else array.reshape(shape)
    return array


def _drop_key_bias(editor: Editor, node: ir.Node) -> RuleResult:
    dtype, shape, *_ = editor.fact(node.inputs[0])
    axis = attribute(node, "axis", 1 if editor.opset < 13 else -1)
    if not shape or axis not in (-1, len(shape) - 1):
        return False
    scores = _scores(editor, operand(node))
    # If the second operand is a vector, the product's last axis does not run over the keys.
    if scores is None or len(editor.shape(scores.inputs[1]) or ()) < 2:
        return False
    keys, moves = behind_moves(operand(scores, 1))
    result: RuleResult = False
    for unbiased, constant in both_ways(private_producer(keys, "Add")):
        bias = editor.array(constant)
        if bias is None or editor.shape(unbiased) != editor.shape(keys):
            continue
        sizes = dims.static(editor.shape(keys))
        if dtype != ir.DataType.FLOAT or _is_quantised(editor):
            return Refused(f"dropping the bias of its keys {_ROUNDS}")
        if sizes is None:
            return Refused("dropping the bias of its keys needs sizes that are known only at run time")
        if math.prod(sizes) > _MAX_KEY_ELEMENTS:
            return Refused("its keys are too large to check that they all have the same bias")
        if not (np.abs(bias) <= _MAX_TERM).all():
            result = Refused("the bias of its keys is so large that dropping it would change the rounding")
            continue
        spread = _moved(editor, np.broadcast_to(bias, sizes), moves)
        if spread is not None and (spread == spread[..., :1]).all():
            return editor.replace(keys, unbiased)
    return result


RULES: Rules = [(["Div", "Mul"], _scale_into_projection), (["Softmax"], _drop_key_bias)]
