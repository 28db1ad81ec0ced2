"""Folding a per-channel scale and shift into the weights of the layer before it."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.freezing import weights
from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import FILLS, operand, optional_operand, private_producer, producer
from npusweep.freezing.passes.base import Rules
from npusweep.freezing.rules.expressions import is_affordable
from npusweep.freezing.weights import FLOATS
from npusweep.shapes import dims
from npusweep.shapes.facts import Array, attribute


class _Affine(NamedTuple):
    """`y = scale × x + shift`, in double precision, broadcast against x as numpy does."""

    scale: Array
    shift: Array


def _by_kernel(layer: ir.Node, shape: tuple[int, ...], scale: Array) -> Array:
    return scale.reshape(-1, *[1] * (len(shape) - 1))


def _by_group(layer: ir.Node, shape: tuple[int, ...], scale: Array) -> Array:
    # The weights are (inputs, outputs per group, ...), so the output channel depends on both axes.
    groups = attribute(layer, "group", 1)
    return np.repeat(scale.reshape(groups, -1), shape[0] // groups, 0).reshape(
        *shape[:2], *[1] * len(shape[2:])
    )


def _by_column(layer: ir.Node, shape: tuple[int, ...], scale: Array) -> Array:
    return scale.reshape(-1, 1) if attribute(layer, "transB", 0) else scale


class _Layer(NamedTuple):
    channel_axis: int
    # Arranges one factor per output channel so that it broadcasts against the weights.
    spread: Callable[[ir.Node, tuple[int, ...], Array], Array]
    has_bias: bool = True


_LAYERS = {
    "BatchNormalization": _Layer(1, _by_kernel),
    "Conv": _Layer(1, _by_kernel),
    "ConvTranspose": _Layer(1, _by_group),
    "Gemm": _Layer(-1, _by_column),
    "MatMul": _Layer(-1, _by_column, has_bias=False),
}
_ONE, _ZERO = np.ones(()), np.zeros(())
# By operator and position of the variable input, from the constant one.
_ARITHMETIC: dict[tuple[str, int], Callable[[Array], _Affine]] = {
    ("Add", 0): lambda constant: _Affine(_ONE, constant),
    ("Add", 1): lambda constant: _Affine(_ONE, constant),
    ("Div", 0): lambda constant: _Affine(np.asarray(1 / constant), _ZERO),
    ("Mul", 0): lambda constant: _Affine(constant, _ZERO),
    ("Mul", 1): lambda constant: _Affine(constant, _ZERO),
    ("Sub", 0): lambda constant: _Affine(_ONE, np.asarray(-constant)),
    ("Sub", 1): lambda constant: _Affine(np.asarray(-_ONE), constant),
}


def _is_inference(node: ir.Node) -> bool:
    return (
        len(node.outputs) == 1 and not attribute(node, "training_mode", 0) and attribute(node, "spatial", 1)
    )


def _as_affine(editor: Editor, node: ir.Node, index: int, rank: int) -> _Affine | None:
    if node.op_type == "Neg":
        return _Affine(np.asarray(-_ONE), _ZERO)
    arrays = [editor.array(value) for position, value in enumerate(node.inputs) if position != index]
    constants = [weights.compact(array).astype(np.float64) for array in arrays if array is not None]
    if len(constants) < len(arrays):
        return None
    if node.op_type != "BatchNormalization":
        make = _ARITHMETIC.get((node.op_type, index))
        return None if make is None else make(constants[0])
    if index != 0 or not _is_inference(node):
        return None
    gamma, beta, mean, variance = (array.reshape(-1, *[1] * (rank - 2)) for array in constants)
    scale = gamma / np.sqrt(variance + attribute(node, "epsilon", 1e-5))
    return _Affine(scale, beta - mean * scale)


def _per_channel(array: Array, shape: dims.Shape, axis: int) -> Array | None:
    """One entry per channel, if `array` varies along no other axis."""
    channels, padded = shape[axis], (1,) * (len(shape) - array.ndim) + array.shape
    if not isinstance(channels, int) or array.size != padded[axis] or not np.isfinite(array).all():
        return None
    return np.broadcast_to(array.reshape(-1), (channels,))


def _fits(array: Array, dtype: ir.DataType) -> bool:
    """Whether the type can hold these numbers without overflow or sinking among the subnormals."""
    limits, largest = np.finfo(dtype.numpy()), np.abs(array).max(initial=0)
    return bool(largest == 0 or limits.tiny <= largest <= limits.max)


def _keeps_every_channel(scaled: Array, factors: Array) -> bool:
    """Whether no channel sinks among half precision's subnormals, however large the others are."""
    spread = (1,) * (scaled.ndim - factors.ndim) + factors.shape
    largest = np.abs(scaled).max(tuple(axis for axis, dim in enumerate(spread) if dim == 1), initial=0)
    return bool(((largest == 0) | (largest >= np.finfo(np.float16).tiny)).all())


def _is_fill(value: ir.Value | None) -> bool:
    return producer(value, *FILLS) is not None


def _stored(
    editor: Editor, layer: ir.Node, old: ir.Value | None, new: Array, shape: tuple[int, ...]
) -> ir.Value:
    if _is_fill(old):
        return editor.fill(layer, new, shape)
    return editor.constant(np.broadcast_to(new, shape), f"{layer.name}_bias" if old is None else old.name)


def _scaled_weights(editor: Editor, layer: ir.Node, scale: Array, dtype: ir.DataType) -> ir.Value | None:
    old = operand(layer, 1)
    shape, array, tensor = dims.static(editor.shape(old)), editor.array(old), weights.tensor_of(old)
    if shape is None or (array is None and tensor is None):
        return None
    if (scale == 1).all():
        return old
    factors = _LAYERS[layer.op_type].spread(layer, shape, scale)
    factors = factors.astype(np.promote_types(dtype.numpy(), np.float32))
    if tensor is not None and not is_affordable(tensor.nbytes, old):
        return None
    if array is None and tensor is not None:
        if dtype != ir.DataType.FLOAT16:
            source = tensor
            product = ir.LazyTensor(lambda: ir.Tensor(source.numpy() * factors), dtype, ir.Shape(shape))
            return editor.constant(product, old.name) if _is_moderate(scale) else None
        # Half precision overflows too easily to be scaled unseen.
        array = None if weights.is_unread(tensor) else tensor.numpy()
    if array is None:
        return None
    scaled = weights.compact(array) * factors
    if dtype == ir.DataType.FLOAT16 and not _keeps_every_channel(scaled, factors):
        return None
    return _stored(editor, layer, old, scaled.astype(dtype.numpy()), shape) if _fits(scaled, dtype) else None


def _is_moderate(scale: Array) -> bool:
    """Whether no trained single-precision weight could overflow or vanish under these factors."""
    return bool(1e-15 < np.abs(scale).max() < 1e15)


def _fuse(editor: Editor, node: ir.Node, layer: ir.Node, index: int) -> bool:
    kind, (dtype, shape, *_) = _LAYERS[layer.op_type], editor.fact(layer.outputs[0])
    if dtype is None or dtype not in FLOATS or not shape or shape != editor.shape(node.outputs[0]):
        return False
    if kind.channel_axis >= len(shape):
        return False
    if not _is_inference(layer) or editor.fact(layer.inputs[1]).dtype != dtype:
        return False
    if layer.op_type == "MatMul" and len(editor.shape(layer.inputs[1]) or ()) < 2:
        return False
    affine = _as_affine(editor, node, index, len(shape))
    if affine is None:
        return False
    scale, shift = (_per_channel(part, shape, kind.channel_axis) for part in affine)
    old_bias = optional_operand(layer, 2)
    bias = _ZERO if old_bias is None else editor.array(old_bias)
    if scale is None or shift is None or bias is None:
        return False
    bias = bias.astype(np.float64) * attribute(layer, "beta", 1.0) * scale + shift
    needs_bias = old_bias is not None or bool(bias.any())
    if (needs_bias and not kind.has_bias) or not _fits(bias, dtype):
        return False
    # A Gemm's bias per row, with a shift per column, would fill the whole product.
    if bias.size > scale.size and not is_affordable(bias.size * dtype.bitwidth // 8, old_bias):
        return False
    scaled = _scaled_weights(editor, layer, scale, dtype)
    if scaled is None:
        return False
    inputs = [layer.inputs[0], scaled]
    if needs_bias:
        inputs.append(_stored(editor, layer, old_bias, bias.astype(dtype.numpy()), bias.shape))
    layer.attributes.pop("beta", None)
    editor.set_inputs(layer, [*inputs, *layer.inputs[3:]])
    return editor.replace(node.outputs[0], layer.outputs[0])


def _fold_into_layer(editor: Editor, node: ir.Node) -> bool:
    for index, value in enumerate(node.inputs[:2]):
        layer = private_producer(value, *_LAYERS)
        if layer is not None:
            with np.errstate(all="ignore"):
                if _fuse(editor, node, layer, index):
                    return True
    return False


RULES: Rules = [(["Add", "BatchNormalization", "Div", "Mul", "Neg", "Sub"], _fold_into_layer)]
