"""Store a weight only once if it is repeated along a batch axis over which its consumer can broadcast.

    MatMul(x, [w, w, w])        →  MatMul(x, [w]), and likewise for Add, Sub, Mul and Div
    MatMul(x, w × ones(3,1,1))  →  MatMul(x, w)

The weight may also be read through a DequantizeLinear. Folding an Expand or a Tile creates such repeated
weights. An Expand or Tile that is not folded needs no rule, because simulation recognises it as a repeat.
"""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import producer
from npusweep.frontend.freezing.rules.expressions import is_affordable
from npusweep.frontend.freezing.rules.rule import RuleResult, Rules
from npusweep.frontend.freezing.wiring import use_count
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute

_NEUTRAL = {"Mul": 1, "Add": 0}
_FIRST_COMPARED = 64


def _store_once(editor: Editor, node: ir.Node) -> RuleResult:
    for at, value in enumerate(node.inputs):
        if value is None or not (value.is_initializer() or producer(value, "DequantizeLinear", *_NEUTRAL)):
            continue
        shape, other = dims.static(editor.shape(value)), editor.shape(node.inputs[1 - at])
        if shape is None or other is None or not (axes := _batch_axes(node, shape, other)):
            continue
        if (
            once := _without_broadcast(editor, value, axes) or _first_copy(editor, node, value, axes)
        ) is None:
            continue
        return editor.set_inputs(
            node, [once if index == at else one for index, one in enumerate(node.inputs)]
        )
    return False


def _batch_axes(node: ir.Node, shape: tuple[int, ...], other: dims.SymbolicShape) -> list[int]:
    """Return the batch axes (as negative indices) on which the other operand already has the full size.

    The weight can have size 1 on these axes without changing the shape of the result.
    """
    rank = len(shape)
    axes = range(-rank, -2) if node.op_type == "MatMul" else [-rank] if 1 < rank == len(other) else []
    return [axis for axis in axes if shape[axis] > 1 and -axis <= len(other) and other[axis] == shape[axis]]


def _without_broadcast(editor: Editor, value: ir.Value, axes: list[int]) -> ir.Value | None:
    """Return the stored weight if `value` repeats it along `axes` by multiplying by ones or adding zeros."""
    if (source_node := producer(value, *_NEUTRAL)) is None:
        return None
    full = dims.static(editor.shape(value)) or ()
    for weight, neutral in (source_node.inputs, source_node.inputs[::-1]):
        if (tensor := weights.tensor_of(weight)) is None or len(tensor.shape) < 2:
            continue
        own = (*[1] * (len(full) - len(tensor.shape)), *tensor.shape.numpy())
        grown = {axis for axis in range(-len(full), 0) if own[axis] != full[axis]}
        keeps_rank = len(tensor.shape) == len(full) or -len(full) in axes
        if grown and grown <= set(axes) and keeps_rank:
            return weight if weights.is_all(editor.array(neutral), _NEUTRAL[source_node.op_type]) else None
    return None


def _first_copy(editor: Editor, node: ir.Node, value: ir.Value, axes: list[int]) -> ir.Value | None:
    """Return a new constant that holds one of the copies which `value` repeats along `axes`, or None."""
    step = producer(value, "DequantizeLinear")
    stored = value if step is None else step.inputs[0]
    tensor = weights.tensor_of(stored)
    if stored is None or tensor is None or isinstance(tensor, ir.LazyTensor) or tensor.dtype.bitwidth < 8:
        return None
    if step is not None:
        if step.domain or attribute(step, "block_size", 0) or use_count(value) > 1:
            return None
        if dims.size(editor.shape(step.inputs[1])) != 1:
            scaled_axis = attribute(step, "axis", 1) % len(tensor.shape) - len(tensor.shape)
            axes = [axis for axis in axes if axis != scaled_axis]
    whole = once = tensor.numpy()
    for axis in axes:
        if is_repeated(np.moveaxis(once, axis, 0)):
            once = once.take([0], axis)
    # A tensor filled with one number is a placeholder for a weight of the full size, so it keeps its size.
    if once is whole or (once == once.flat[0]).all() or not is_affordable(once.nbytes, stored):
        return None
    smaller = editor.constant(once, stored.name)
    if step is None:
        return smaller
    return editor.add(node, "DequantizeLinear", [smaller, *step.inputs[1:]], dict(step.attributes))


def is_repeated(items: NumpyArray) -> bool:
    """Return whether all entries along the first axis are identical.

    The first few values are compared first, because they rule out nearly every weight.
    """
    first, second = (item.flat[:_FIRST_COMPARED].tobytes() for item in items[:2])
    return first == second and all(item.tobytes() == items[0].tobytes() for item in items[1:])


RULES: Rules = [(["MatMul", "Add", "Sub", "Mul", "Div"], _store_once)]
