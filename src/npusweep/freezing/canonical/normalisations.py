"""Recognise RMSNormalization and LayerNormalization, however they are spelled.

    x / sqrt(mean(x²) + epsilon)                  →  RMSNormalization(x)
    (x − mean(x)) / sqrt(variance(x) + epsilon)   →  LayerNormalization(x)
    x × m + (beta − mean(x) × m)                  →  the same; in Keras's form, m is gamma over that root
    Norm(x) × gamma,  LayerNorm(x) + beta         →  the operator's own scale and bias
    Cast(Norm(Cast(x)))                           →  Norm(x), and so for a Softmax

The root may be inverted by a Div, a Reciprocal or a Pow, and gamma may join the product at any point.
A normalisation over an image's channels becomes the operator between two Transposes, which layouts absorb.
"""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import onnx_ir as ir

from npusweep.freezing.canonical.operands import before_casts, is_constant, is_real, take_over_name
from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import is_private, operand, optional_operand, private_producer, producer
from npusweep.freezing.rules.expressions import both_ways, scalar
from npusweep.freezing.rules.layer_norm import first_reduced_axis
from npusweep.freezing.rules.rule import Rules
from npusweep.graph.aliases import channels_to_back, channels_to_front
from npusweep.operators.arithmetic import reduced_axes
from npusweep.operators.movement import permutation
from npusweep.shapes import dims
from npusweep.shapes.facts import attribute

_LAYER, _RMS = "LayerNormalization", "RMSNormalization"
_CHANNELS = 1
# The share by which a constant in half precision may be off.
_TOLERANCE = 5e-3


class _Statistic(NamedTuple):
    """A mean or a variance of `x`, over the last `-axis` axes, or over the channels if `axis` is 1."""

    x: ir.Value
    axis: int
    is_centred: bool = False


def power_of(editor: Editor, value: ir.Value) -> tuple[ir.Value, float]:
    """The value as a base and an exponent."""
    exponent = 1.0
    while node := producer(value := before_casts(editor, value), "Div", "Pow", "Reciprocal", "Sqrt"):
        if node.op_type == "Div" and scalar(editor, node.inputs[0]) == 1:
            value, factor = operand(node, 1), -1.0
        elif node.op_type == "Pow" and (given := scalar(editor, node.inputs[1])) is not None:
            value, factor = operand(node), given
        elif node.op_type in ("Reciprocal", "Sqrt"):
            value, factor = operand(node), 0.5 if node.op_type == "Sqrt" else -1.0
        else:
            break
        exponent *= factor
    return value, exponent


def _squared(editor: Editor, value: ir.Value) -> ir.Value | None:
    """`x`, if the value is x²."""
    node = producer(before_casts(editor, value), "Mul", "Pow")
    if node is None:
        return None
    x, other = before_casts(editor, operand(node)), before_casts(editor, operand(node, 1))
    return x if (other is x if node.op_type == "Mul" else scalar(editor, other) == 2) else None


def _mean(editor: Editor, value: ir.Value) -> _Statistic | None:
    """A ReduceMean, or a ReduceSum that is divided by its count."""
    value = before_casts(editor, value)
    reduction, share = producer(value, "ReduceMean"), None
    scaling = producer(value, "Div", "Mul")
    for total, constant in both_ways(scaling):
        if scaling is not None and (number := scalar(editor, constant)) and producer(total, "ReduceSum"):
            reduction, share = total.producer(), number if scaling.op_type == "Mul" else 1 / number
    if reduction is None or not attribute(reduction, "keepdims", 1):
        return None
    call, axis = editor.call(reduction), first_reduced_axis(editor, reduction)
    if axis is None and reduced_axes(call) != [_CHANNELS]:
        return None
    count = dims.size(tuple(call.shape()[one] for one in reduced_axes(call))) or 0
    if share is not None and not math.isclose(share * count, 1, rel_tol=_TOLERANCE):
        return None
    return _Statistic(before_casts(editor, operand(reduction)), axis or _CHANNELS)


def _centred(editor: Editor, value: ir.Value, axis: int) -> ir.Value | None:
    """`x`, if the value is x − mean(x)."""
    node = producer(before_casts(editor, value), "Sub")
    if node is None or _mean(editor, operand(node, 1)) != _Statistic(
        before_casts(editor, operand(node)), axis
    ):
        return None
    return operand(node)


def _mean_square(editor: Editor, value: ir.Value) -> _Statistic | None:
    mean = _mean(editor, value)
    x = None if mean is None else _squared(editor, mean.x)
    return None if mean is None or x is None else _Statistic(x, mean.axis)


def _spread(editor: Editor, value: ir.Value) -> _Statistic | None:
    """A mean square or a variance, perhaps plus an epsilon or kept from being negative."""
    while node := producer(value := before_casts(editor, value), "Add", "Clip", "Max", "Relu"):
        variable = [one for one in node.inputs if one is not None and scalar(editor, one) is None]
        if len(variable) != 1:
            return None
        (value,) = variable
    if (difference := producer(value, "Sub")) is not None:
        # The variance as mean(x²) − mean(x)².
        found, mean = _mean_square(editor, operand(difference)), _squared(editor, operand(difference, 1))
        return found._replace(is_centred=True) if found and mean and _mean(editor, mean) == found else None
    found = _mean_square(editor, value)
    if found is not None and (x := _centred(editor, found.x, found.axis)) is not None:
        return _Statistic(before_casts(editor, x), found.axis, is_centred=True)
    return found


def _with_gains(value: ir.Value) -> Iterator[tuple[ir.Value, ir.Value | None]]:
    """The value itself, and then as the product of another value and a constant."""
    yield value, None
    yield from ((rest, gain) for rest, gain in both_ways(producer(value, "Mul")) if is_constant(gain))


def _roots(editor: Editor, value: ir.Value, exponent: float) -> Iterator[tuple[_Statistic, ir.Value | None]]:
    """The spread that the value is this power of, and any constant that it is multiplied by."""
    options = [(rest, gain, exponent) for rest, gain in _with_gains(value)]
    if (division := producer(value, "Div")) is not None and is_constant(division.inputs[0]):
        options.append((operand(division, 1), operand(division), -exponent))
    for rest, gain, wanted in options:
        base, found = power_of(editor, rest)
        if found == wanted and (spread := _spread(editor, base)) is not None:
            yield spread, gain


def _fuse_product(editor: Editor, node: ir.Node) -> bool:
    is_division = node.op_type == "Div"
    for data, factor in list(both_ways(node))[: 1 if is_division else 2]:
        for spread, root_gain in _roots(editor, factor, 0.5 if is_division else -0.5):
            for rest, gain in _with_gains(data):
                x = _centred(editor, rest, spread.axis) if spread.is_centred else rest
                if x is not None and before_casts(editor, x) is spread.x:
                    return _become_normalization(editor, node, x, spread, [gain, root_gain])
    return False


def _fuse_sum_of_products(editor: Editor, node: ir.Node) -> bool:
    for scaled, shift in both_ways(node):
        for x, factor in both_ways(private_producer(scaled, "Mul")):
            for spread, gain in _roots(editor, factor, -0.5):
                biased = private_producer(shift, "Sub")
                bias = operand(biased) if biased is not None and is_constant(biased.inputs[0]) else None
                product = producer(_unnegated(shift if biased is None else operand(biased, 1)), "Mul")
                means = [
                    _mean(editor, _unnegated(mean)) for mean, same in both_ways(product) if same is factor
                ]
                if spread.is_centred and spread.x is x and _Statistic(x, spread.axis) in means:
                    return _become_normalization(editor, node, x, spread, [gain], bias)
    return False


def _absorb_centring(editor: Editor, node: ir.Node) -> bool:
    """onnxruntime's optimiser may fuse only the second half of a LayerNormalization."""
    if len(node.outputs) > 1:
        return False
    call = editor.call(node)
    axis = call.axis(-1) - len(call.shape())
    x = _centred(editor, operand(node), axis)
    if x is not None and editor.fact(x).dtype == editor.fact(node.outputs[0]).dtype:
        return editor.rewrite(node, _LAYER, [x, *node.inputs[1:]], {"axis": axis})
    return False


def _unnegated(value: ir.Value) -> ir.Value:
    negation = producer(value, "Neg")
    return value if negation is None else operand(negation)


def _become_normalization(
    editor: Editor,
    node: ir.Node,
    x: ir.Value,
    spread: _Statistic,
    gains: list[ir.Value | None],
    bias: ir.Value | None = None,
) -> bool:
    shape, result = editor.shape(x), editor.fact(node.outputs[0])
    if shape is None or shape != result.shape or not is_real(editor, x):
        return False
    axes = _axes_from_the_end(spread.axis, len(shape))
    sizes = dims.static([shape[axis] for axis in axes])
    if sizes is None or not all(_is_parameter(editor, one, axes) for one in filter(None, (*gains, bias))):
        return False
    if editor.fact(x).dtype != result.dtype:
        x = editor.add(node, "Cast", [x], {"to": int(result.dtype or 0)})
    constants = [next(filter(None, gains), None), *filter(None, [bias])]
    parameters = [_parameter(editor, x, sizes, constant) for constant in constants]
    op_type, order = _LAYER if spread.is_centred else _RMS, tuple(range(len(shape)))
    if spread.axis != _CHANNELS:
        return editor.rewrite(node, op_type, [x, *parameters], {"axis": spread.axis})
    turned = editor.add(node, "Transpose", [x], {"perm": list(channels_to_back(order))})
    take_over_name(normalised := editor.add(node, op_type, [turned, *parameters]), node)
    return editor.rewrite(node, "Transpose", [normalised], {"perm": list(channels_to_front(order))})


def _axes_from_the_end(axis: int, rank: int) -> Sequence[int]:
    return [_CHANNELS - rank] if axis == _CHANNELS else range(axis, 0)


def _is_parameter(editor: Editor, value: ir.Value, axes: Sequence[int]) -> bool:
    """Whether it is a constant that varies only along these axes, which are counted from the end."""
    shape = editor.shape(value)
    if shape is None or not is_constant(value):
        return False
    return all(shape[axis] == 1 for axis in range(-len(shape), 0) if axis not in axes)


def _parameter(editor: Editor, x: ir.Value, sizes: tuple[int, ...], given: ir.Value | None) -> ir.Value:
    """The given constant if it is stored with the type and shape of a scale, and otherwise a stand-in."""
    dtype = editor.fact(x).dtype or ir.DataType.FLOAT
    if given is not None and given.is_initializer() and editor.fact(given)[:2] == (dtype, sizes):
        return given
    return editor.constant(np.ones(sizes, dtype.numpy()), "ones")


def _normalised_sizes(editor: Editor, layer: ir.Node) -> tuple[int, ...] | None:
    call = editor.call(layer)
    return dims.static(call.shape()[call.axis(-1) :]) if len(layer.outputs) == 1 else None


def _absorb_parameter(editor: Editor, node: ir.Node) -> bool:
    for value, constant in both_ways(node):
        turning = private_producer(value, "Transpose")
        normalised = value if turning is None else operand(turning)
        layer = private_producer(normalised, _LAYER, *([_RMS] if node.op_type == "Mul" else []))
        if layer is None or optional_operand(layer, 2) is not None:
            continue
        sizes, shape = _normalised_sizes(editor, layer), editor.shape(value)
        if not sizes or shape is None or shape != editor.shape(node.outputs[0]):
            continue
        order = range(len(shape)) if turning is None else permutation(editor.call(turning))
        axes = [at - len(shape) for at, axis in enumerate(order) if axis >= len(shape) - len(sizes)]
        if _is_parameter(editor, constant, axes):
            kept = layer.inputs[: 1 if node.op_type == "Mul" else 2]
            editor.set_inputs(layer, [*kept, _parameter(editor, normalised, sizes, constant)])
            return editor.absorb(node, turning or layer)
    return False


def _absorb_casts(editor: Editor, node: ir.Node) -> bool:
    """The operator may take its statistics in a wider type by itself."""
    layer = producer(node.inputs[0], _LAYER, _RMS, "Softmax")
    if layer is None or len(layer.outputs) > 1 or not is_private(layer.outputs[0]):
        return False
    x = before_casts(editor, operand(layer))
    if x is layer.inputs[0] or editor.fact(x).dtype != editor.fact(node.outputs[0]).dtype:
        return False
    if (sizes := _normalised_sizes(editor, layer)) is None or not all(map(is_constant, layer.inputs[1:])):
        return False
    parameters = [_parameter(editor, x, sizes, one) for one in layer.inputs[1:] if one is not None]
    editor.set_inputs(layer, [x, *parameters])
    editor.inference.visit(layer)
    return editor.absorb(node, layer)


RULES: Rules = [
    (["Add", "Mul"], _absorb_parameter),
    (["Div", "Mul"], _fuse_product),
    (["Add", "Sub"], _fuse_sum_of_products),
    ([_RMS, "SimplifiedLayerNormalization"], _absorb_centring),
    (["Cast"], _absorb_casts),
]
