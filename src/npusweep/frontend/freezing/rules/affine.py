"""Fold a per-channel scale and shift into the weights and bias of the layer before it.

    scale × (W·x + b) + shift  =  (scale × W)·x + (scale × b + shift)

The scale and shift are an Add, Sub, Mul, Div or Neg with a constant, or a BatchNormalization:

    scale = gamma / sqrt(variance + epsilon)        shift = beta − mean × scale

The layer is a Conv, ConvTranspose, Gemm or MatMul, or another BatchNormalization, whose gamma and beta then
play the parts of W and b. Every BatchNormalization counts as a match, so that each one that can't be folded
is reported with a reason.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import FILLS, is_private, operand, optional_operand, producer
from npusweep.frontend.freezing.narrow_types import is_half_precision_weight
from npusweep.frontend.freezing.rules.expressions import is_affordable
from npusweep.frontend.freezing.rules.rule import Refused, RuleResult, Rules, still_needed
from npusweep.frontend.freezing.weights import FLOATS
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import NumpyArray, attribute


class _Affine(NamedTuple):
    """The function `y = scale × x + shift`. Both arrays are float64, and broadcast against x as in numpy."""

    scale: NumpyArray
    shift: NumpyArray


class _Folded(NamedTuple):
    """A layer's new weights and bias, which have been checked but not yet written into the graph."""

    # The scaled weights, or None if the weights stay as they are.
    weights: NumpyArray | ir.LazyTensor | None
    # The new bias, or None if the layer has no bias and needs none.
    bias: NumpyArray | None


def _by_kernel(layer: ir.Node, shape: tuple[int, ...], scale: NumpyArray) -> NumpyArray:
    return scale.reshape(-1, *[1] * (len(shape) - 1))


def _by_group(layer: ir.Node, shape: tuple[int, ...], scale: NumpyArray) -> NumpyArray:
    # ConvTranspose weights are (inputs, outputs per group, ...), so the output channel depends on both axes.
    groups = attribute(layer, "group", 1)
    return np.repeat(scale.reshape(groups, -1), shape[0] // groups, 0).reshape(
        *shape[:2], *[1] * len(shape[2:])
    )


def _by_column(layer: ir.Node, shape: tuple[int, ...], scale: NumpyArray) -> NumpyArray:
    return scale.reshape(-1, 1) if attribute(layer, "transB", 0) else scale


class _LayerForm(NamedTuple):
    channel_axis: int
    # A function that reshapes one factor per output channel so that it broadcasts against the weights.
    spread: Callable[[ir.Node, tuple[int, ...], NumpyArray], NumpyArray]
    has_bias: bool = True


_LAYERS = {
    "BatchNormalization": _LayerForm(1, _by_kernel),
    "Conv": _LayerForm(1, _by_kernel),
    "ConvTranspose": _LayerForm(1, _by_group),
    "Gemm": _LayerForm(-1, _by_column),
    "MatMul": _LayerForm(-1, _by_column, has_bias=False),
}
_ONE, _ZERO = np.ones(()), np.zeros(())
# Functions that turn an operator's constant operand into a scale and a shift. The key is the operator and the
# position of its non-constant input.
_ARITHMETIC: dict[tuple[str, int], Callable[[NumpyArray], _Affine]] = {
    ("Add", 0): lambda constant: _Affine(_ONE, constant),
    ("Add", 1): lambda constant: _Affine(_ONE, constant),
    ("Div", 0): lambda constant: _Affine(np.asarray(1 / constant), _ZERO),
    ("Mul", 0): lambda constant: _Affine(constant, _ZERO),
    ("Mul", 1): lambda constant: _Affine(constant, _ZERO),
    ("Sub", 0): lambda constant: _Affine(_ONE, np.asarray(-constant)),
    ("Sub", 1): lambda constant: _Affine(np.asarray(-_ONE), constant),
}


# Match


def _fold_batch_normalization(editor: Editor, node: ir.Node) -> RuleResult:
    if _is_training(node):
        return Refused("it is in training mode; turn on remove_training_ops, or export in evaluation mode")
    if not attribute(node, "spatial", 1):
        return Refused("it has statistics for each position (spatial=0), not for each channel")
    earlier = operand(node).producer()
    if earlier is None:
        return Refused("it reads an input or a constant, so there is no layer before it to absorb it")
    if earlier.op_type not in _LAYERS or earlier.domain != "":
        return Refused(f"it follows {operator_name(earlier)}, which can't absorb a scale and a shift")
    return _fold(editor, node, earlier, 0)


def _fold_arithmetic(editor: Editor, node: ir.Node) -> RuleResult:
    for index, value in enumerate(node.inputs):
        layer = producer(value, *_LAYERS)
        if layer is not None and _is_channel_arithmetic(editor, node, layer, index):
            return _fold(editor, node, layer, index)
    return False


def _is_channel_arithmetic(editor: Editor, node: ir.Node, layer: ir.Node, index: int) -> bool:
    """Return whether `node` applies a per-channel constant to its input `index`, the output of `layer`."""
    constant: NumpyArray | None = _ONE
    if node.op_type != "Neg":
        constant = editor.array(node.inputs[1 - index]) if (node.op_type, index) in _ARITHMETIC else None
    if constant is None:
        return False
    constant, form = weights.compact(constant), _LAYERS[layer.op_type]
    # A scalar applied to an output with several consumers is part of an activation, as in x × relu6(x + 3).
    if constant.size == 1 and not is_private(operand(node, index)):
        return False
    # MatMul then Add is the normal form of a linear layer in ONNX, so that Add is not a match.
    if not form.has_bias and node.op_type in ("Add", "Sub") and constant.any():
        return False
    # A product of two activations has no weights to scale.
    kernel = operand(layer, 1)
    if not (
        _is_constant(editor, kernel)
        or producer(kernel, "DequantizeLinear")
        or is_half_precision_weight(kernel)
    ):
        return False
    shape = editor.shape(layer.outputs[0])
    return shape is None or _varies_only_along(constant, len(shape), form.channel_axis)


def _is_training(node: ir.Node) -> bool:
    return len(node.outputs) > 1 or bool(attribute(node, "training_mode", 0))


def _is_constant(editor: Editor, value: ir.Value) -> bool:
    return weights.tensor_of(value) is not None or editor.array(value) is not None


def _varies_only_along(array: NumpyArray, rank: int, axis: int) -> bool:
    padded = (1,) * (rank - array.ndim) + array.shape
    return array.size == 1 or (array.ndim <= rank and axis < rank and array.size == padded[axis])


def _fold(editor: Editor, node: ir.Node, layer: ir.Node, index: int) -> RuleResult:
    with np.errstate(all="ignore"):
        folded = _check(editor, node, layer, index)
        return folded if isinstance(folded, Refused) else _rewrite(editor, node, layer, folded)


# Check


def _check(editor: Editor, node: ir.Node, layer: ir.Node, index: int) -> _Folded | Refused:
    op, form = layer.op_type, _LAYERS[layer.op_type]
    if _is_training(layer) or not attribute(layer, "spatial", 1):
        return Refused(f"the {op} before it is in training mode, or has statistics for each position")
    if not is_private(layer.outputs[0]):
        return still_needed(layer)
    dtype, shape, *_ = editor.fact(layer.outputs[0])
    if dtype is None or shape is None:
        return Refused(f"the shape or type of the {op} before it is known only at run time")
    if dtype not in FLOATS:
        return Refused(f"the {op} before it computes in {dtype.name.lower()}, where folding would round")
    if editor.fact(layer.inputs[1]).dtype != dtype:
        return Refused(f"the {op} before it has parameters of another type than its data")
    is_vector_product = op == "MatMul" and len(editor.shape(layer.inputs[1]) or ()) < 2
    if not shape or form.channel_axis >= len(shape) or is_vector_product:
        return Refused(f"the result of the {op} before it has no channel axis")
    if shape != editor.shape(node.outputs[0]):
        return Refused(f"it may broadcast the result of the {op} before it to another shape")
    affine = _scale_and_shift(editor, node, index, len(shape))
    if isinstance(affine, Refused):
        return affine
    channels = shape[form.channel_axis]
    if not all(_varies_only_along(part, len(shape), form.channel_axis) for part in affine):
        return Refused(f"it works along another axis than the output channels of the {op} before it")
    if not isinstance(channels, int):
        return Refused(f"the number of channels of the {op} before it is known only at run time")
    if not all(np.isfinite(part).all() for part in affine):
        return Refused("its scale or shift is infinite or NaN")
    scale, shift = (
        part.reshape(-1) if part.size == channels else np.full(channels, part.item()) for part in affine
    )
    bias = _new_bias(editor, layer, _Affine(scale, shift), dtype)
    if isinstance(bias, Refused):
        return bias
    scaled = _new_weights(editor, layer, scale, dtype)
    return scaled if isinstance(scaled, Refused) else _Folded(scaled, bias)


def _scale_and_shift(editor: Editor, node: ir.Node, index: int, rank: int) -> _Affine | Refused:
    if node.op_type == "Neg":
        return _Affine(np.asarray(-_ONE), _ZERO)
    constants = []
    for value in (*node.inputs[:index], *node.inputs[index + 1 :]):
        if (array := editor.array(value)) is None:
            return _unreadable(value, "its parameters are")
        constants.append(weights.compact(array).astype(np.float64))
    if node.op_type != "BatchNormalization":
        return _ARITHMETIC[node.op_type, index](constants[0])
    gamma, beta, mean, variance = (array.reshape(-1, *[1] * (rank - 2)) for array in constants)
    scale = gamma / np.sqrt(variance + attribute(node, "epsilon", 1e-5))
    return _Affine(scale, beta - mean * scale)


def _new_bias(
    editor: Editor, layer: ir.Node, affine: _Affine, dtype: ir.DataType
) -> NumpyArray | Refused | None:
    op, old = layer.op_type, optional_operand(layer, 2)
    given = _ZERO if old is None else editor.array(old)
    if given is None:
        return _unreadable(old, f"the bias of the {op} before it is")
    bias: NumpyArray = given.astype(np.float64) * attribute(layer, "beta", 1.0) * affine.scale + affine.shift
    if old is None and not bias.any():
        return None
    if not _LAYERS[op].has_bias:
        return Refused(f"the {op} before it has no bias to take its shift; a Gemm would")
    if not _fits(bias, dtype):
        return _out_of_range("bias", dtype)
    # If a Gemm has a bias per row, adding a shift per column makes the bias as large as the whole output.
    if bias.size > affine.scale.size and not is_affordable(bias.size * dtype.bitwidth // 8, old):
        return Refused(f"the bias of the {op} before it would grow to the size of the whole result")
    return bias.astype(dtype.numpy())


def _new_weights(
    editor: Editor, layer: ir.Node, scale: NumpyArray, dtype: ir.DataType
) -> NumpyArray | ir.LazyTensor | Refused | None:
    op, old = layer.op_type, operand(layer, 1)
    if is_half_precision_weight(old):
        rounds = Refused(
            f"the weights of the {op} before it are stored in 16 bits, where scaling would round"
        )
        return None if (scale == 1).all() else rounds
    shape, array, tensor = dims.static(editor.shape(old)), editor.array(old), weights.tensor_of(old)
    if shape is None or (array is None and tensor is None):
        return _unreadable(old, f"the weights of the {op} before it are")
    if (scale == 1).all():
        return None
    factors = _LAYERS[op].spread(layer, shape, scale)
    factors = factors.astype(np.promote_types(dtype.numpy(), np.float32))
    if tensor is not None and not is_affordable(weights.stored_bytes(tensor), old):
        return Refused(f"the {op} before it shares its weights, so a scaled copy would enlarge the model")
    if array is None:
        assert tensor is not None
        if dtype != ir.DataType.FLOAT16:
            if not _is_moderate(scale):
                return Refused("its scale is so large or small that the weights could overflow or vanish")
            return ir.LazyTensor(lambda: ir.Tensor(tensor.numpy() * factors), dtype, ir.Shape(shape))
        # Half precision overflows too easily to be scaled without looking at the result.
        if weights.is_unread(tensor):
            return Refused("the float16 weights before it are too large to read and check for overflow")
        array = tensor.numpy()
    scaled: NumpyArray = weights.compact(array) * factors
    if dtype == ir.DataType.FLOAT16 and not _keeps_every_channel(scaled, factors):
        return _out_of_range("weights", dtype)
    return (
        scaled.astype(dtype.numpy(), copy=False) if _fits(scaled, dtype) else _out_of_range("weights", dtype)
    )


def _unreadable(value: ir.Value | None, subject: str) -> Refused:
    """Return a refusal that says why `value` can't be read as a constant.

    `subject` is the start of the sentence, including its verb, as in "its parameters are".
    """
    if weights.tensor_of(value) is not None:
        return Refused(f"{subject} too large to read while freezing")
    if producer(value, "DequantizeLinear") is not None:
        return Refused(f"{subject} quantised; fold before quantising the model")
    return Refused(f"{subject} not constant")


def _out_of_range(what: str, dtype: ir.DataType) -> Refused:
    return Refused(f"the folded {what} would overflow or underflow {np.dtype(dtype.numpy()).name}")


def _fits(array: NumpyArray, dtype: ir.DataType) -> bool:
    """Return whether the largest magnitude in `array` neither overflows `dtype` nor is subnormal in it."""
    limits, largest = np.finfo(dtype.numpy()), np.abs(array).max(initial=0)
    return bool(largest == 0 or limits.tiny <= largest <= limits.max)


def _keeps_every_channel(scaled: NumpyArray, factors: NumpyArray) -> bool:
    """Return whether every nonzero channel of the scaled weights has a value that is normal in float16."""
    spread = (1,) * (scaled.ndim - factors.ndim) + factors.shape
    largest = np.abs(scaled).max(tuple(axis for axis, dim in enumerate(spread) if dim == 1), initial=0)
    return bool(((largest == 0) | (largest >= np.finfo(np.float16).tiny)).all())


def _is_moderate(scale: NumpyArray) -> bool:
    """Return whether the scale is too moderate to make trained float32 weights overflow or underflow."""
    return bool(1e-15 < np.abs(scale).max() < 1e15)


# Rewrite


def _rewrite(editor: Editor, node: ir.Node, layer: ir.Node, folded: _Folded) -> bool:
    old = operand(layer, 1)
    if folded.weights is None:
        scaled = old
    elif isinstance(folded.weights, ir.LazyTensor):
        scaled = editor.constant(folded.weights, old.name)
    else:
        scaled = _stored(editor, layer, old, folded.weights, dims.static(editor.shape(old)) or ())
    inputs = [layer.inputs[0], scaled]
    if folded.bias is not None:
        inputs.append(_stored(editor, layer, optional_operand(layer, 2), folded.bias, folded.bias.shape))
    layer.attributes.pop("beta", None)
    editor.set_inputs(layer, [*inputs, *layer.inputs[3:]])
    return editor.absorb(node, layer)


def _stored(
    editor: Editor, layer: ir.Node, old: ir.Value | None, new: NumpyArray, shape: tuple[int, ...]
) -> ir.Value:
    """Add the constant that replaces `old`.

    If `old` came from a ConstantOfShape or an Expand, so does the new constant, so that the file doesn't
    grow.
    """
    if producer(old, *FILLS) is not None:
        return editor.fill(layer, new, shape)
    return editor.constant(
        new if new.shape == shape else np.broadcast_to(new, shape),
        f"{layer.name}_bias" if old is None else old.name,
    )


RULES: Rules = [
    (["BatchNormalization"], _fold_batch_normalization),
    (["Add", "Div", "Mul", "Neg", "Sub"], _fold_arithmetic),
]
