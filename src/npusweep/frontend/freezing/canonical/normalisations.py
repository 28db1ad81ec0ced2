"""Recognise RMSNormalization and LayerNormalization, however an exporter wrote them out.

    x / sqrt(mean(x²) + epsilon)                  →  RMSNormalization(x)
    (x − mean(x)) / sqrt(variance(x) + epsilon)   →  LayerNormalization(x)
    x × m + (beta − mean(x) × m)                  →  the same (Keras's form; m is gamma / that root)
    Norm(x) × gamma,  LayerNorm(x) + beta         →  the operator's own scale and bias
    Cast(Norm(Cast(x)))                           →  Norm(x), and likewise for a Softmax

The root may be inverted by a Div, a Reciprocal or a Pow, and gamma may join the product at any point.
The mean square may come from a ReduceSum, a ReduceSumSquare or a ReduceL2, and the division by the number of
elements may come at any point.
A normalisation over an image's channels becomes the operator between two Transposes, which layout
planning can remove.
"""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.canonical.operands import before_casts, is_constant, is_real, take_over_name
from npusweep.frontend.freezing.canonical.statistics import (
    CHANNELS,
    Multiple,
    Statistic,
    axes_from_the_end,
    centred,
    is_one,
    mean,
    spread_under,
)
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import (
    is_private,
    operand,
    optional_operand,
    private_producer,
    producer,
)
from npusweep.frontend.freezing.rules.expressions import both_ways, scalar
from npusweep.frontend.freezing.rules.rule import Rules
from npusweep.ir.inference.aliases import channels_to_back, channels_to_front
from npusweep.ir.operators.movement import permutation
from npusweep.ir.shapes import dims

_LAYER, _RMS = "LayerNormalization", "RMSNormalization"


def _with_gains(value: ir.Value) -> Iterator[tuple[ir.Value, ir.Value | None]]:
    """Yield (value, None), and then (x, gain) if the value is x times a constant gain."""
    yield value, None
    yield from ((rest, gain) for rest, gain in both_ways(producer(value, "Mul")) if is_constant(gain))


def _roots(editor: Editor, value: ir.Value, exponent: float) -> Iterator[tuple[Multiple, ir.Value | None]]:
    """Yield each way to read `value` as `gain × spread ** exponent`, as (spread, gain).

    The spread is a mean square or a variance. The gain is a constant, or None if there is none.
    """
    options = [(rest, gain, exponent) for rest, gain in _with_gains(value)]
    if (division := producer(value, "Div")) is not None and is_constant(division.inputs[0]):
        options.append((operand(division, 1), operand(division), -exponent))
    for rest, gain, wanted in options:
        if (spread := spread_under(editor, rest, wanted)) is not None:
            yield spread, gain


def _fuse_product(editor: Editor, node: ir.Node) -> bool:
    """Fuse a product or quotient of x and the root of its mean square or variance into a normalisation.

    The node may also be a Mul by a constant after that product, if the product is a normalisation only
    together with the constant.
    """
    for value, last_gain in _with_gains(node.outputs[0]):
        if (product := producer(value, "Div", "Mul")) is None:
            continue
        is_division = product.op_type == "Div"
        for data, factor in list(both_ways(product))[: 1 if is_division else 2]:
            for (spread, times), root_gain in _roots(editor, factor, 0.5 if is_division else -0.5):
                for rest, gain in _with_gains(data):
                    x = centred(editor, rest, spread.axis) if spread.is_centred else rest
                    if x is None or before_casts(editor, x) is not spread.x:
                        continue
                    gains = [gain, root_gain, last_gain]
                    if _is_a_normalization(editor, times, gains) and (product is node or is_private(value)):
                        return _become_normalization(editor, node, x, spread, gains)
    return False


def _is_a_normalization(editor: Editor, times: float, gains: list[ir.Value | None]) -> bool:
    """Return whether dividing by the root of `times` × a mean square, then applying `gains`, normalises.

    That holds if `times` is 1, if scalar gains cancel it, or if a gain is a vector, which can absorb it.
    Scaling a vector to a fixed length (L2 normalisation) does not count.
    """
    numbers = [scalar(editor, gain) for gain in gains if gain is not None]
    return is_one(times) or None in numbers or is_one(math.prod(filter(None, numbers)) / math.sqrt(times))


def _fuse_sum_of_products(editor: Editor, node: ir.Node) -> bool:
    for scaled, shift in both_ways(node):
        for x, factor in both_ways(private_producer(scaled, "Mul")):
            for (spread, _), gain in _roots(editor, factor, -0.5):
                biased = private_producer(shift, "Sub")
                bias = operand(biased) if biased is not None and is_constant(biased.inputs[0]) else None
                product = producer(_unnegated(shift if biased is None else operand(biased, 1)), "Mul")
                means = [mean(editor, _unnegated(one)) for one, same in both_ways(product) if same is factor]
                if spread.is_centred and spread.x is x and Statistic(x, spread.axis) in means:
                    return _become_normalization(editor, node, x, spread, [gain], bias)
    return False


def _absorb_centring(editor: Editor, node: ir.Node) -> bool:
    """Turn an RMSNormalization of `x − mean(x)` into a LayerNormalization of x.

    onnxruntime's optimiser leaves this form when it fuses only the second half of a LayerNormalization.
    """
    if len(node.outputs) > 1:
        return False
    call = editor.call(node)
    axis = call.axis(-1) - len(call.shape())
    x = centred(editor, operand(node), axis)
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
    spread: Statistic,
    gains: list[ir.Value | None],
    bias: ir.Value | None = None,
) -> bool:
    shape, result = editor.shape(x), editor.fact(node.outputs[0])
    if shape is None or shape != result.shape or not is_real(editor, x):
        return False
    axes = axes_from_the_end(spread.axis, len(shape))
    sizes = dims.static([shape[axis] for axis in axes])
    if sizes is None or not all(_is_parameter(editor, one, axes) for one in filter(None, (*gains, bias))):
        return False
    if editor.fact(x).dtype != result.dtype:
        x = editor.add(node, "Cast", [x], {"to": int(result.dtype or 0)})
    constants = [next(filter(None, gains), None), *filter(None, [bias])]
    parameters = [_parameter(editor, x, sizes, constant) for constant in constants]
    op_type, order = _LAYER if spread.is_centred else _RMS, tuple(range(len(shape)))
    if spread.axis != CHANNELS:
        return editor.rewrite(node, op_type, [x, *parameters], {"axis": spread.axis})
    transposed = editor.add(node, "Transpose", [x], {"perm": list(channels_to_back(order))})
    take_over_name(normalised := editor.add(node, op_type, [transposed, *parameters]), node)
    return editor.rewrite(node, "Transpose", [normalised], {"perm": list(channels_to_front(order))})


def _is_parameter(editor: Editor, value: ir.Value, axes: Sequence[int]) -> bool:
    """Return whether `value` is a constant that varies only along `axes`, which are negative indices."""
    shape = editor.shape(value)
    if shape is None or not is_constant(value):
        return False
    return all(shape[axis] == 1 for axis in range(-len(shape), 0) if axis not in axes)


def _parameter(editor: Editor, x: ir.Value, sizes: tuple[int, ...], given: ir.Value | None) -> ir.Value:
    """Return `given` if it is an initializer of the right type and shape, and otherwise a tensor of ones.

    The values don't matter, because this copy of the model is only simulated.
    """
    dtype = editor.fact(x).dtype or ir.DataType.FLOAT
    if given is not None and given.is_initializer() and editor.fact(given)[:2] == (dtype, sizes):
        return given
    return editor.constant(np.ones(sizes, dtype.numpy()), "ones")


def _normalised_sizes(editor: Editor, layer: ir.Node) -> tuple[int, ...] | None:
    call = editor.call(layer)
    return dims.static(call.shape()[call.axis(-1) :]) if len(layer.outputs) == 1 else None


def _absorb_parameter(editor: Editor, node: ir.Node) -> bool:
    for value, constant in both_ways(node):
        transpose = private_producer(value, "Transpose")
        normalised = value if transpose is None else operand(transpose)
        layer = private_producer(normalised, _LAYER, *([_RMS] if node.op_type == "Mul" else []))
        if layer is None or optional_operand(layer, 2) is not None:
            continue
        sizes, shape = _normalised_sizes(editor, layer), editor.shape(value)
        if not sizes or shape is None or shape != editor.shape(node.outputs[0]):
            continue
        order = range(len(shape)) if transpose is None else permutation(editor.call(transpose))
        axes = [at - len(shape) for at, axis in enumerate(order) if axis >= len(shape) - len(sizes)]
        if _is_parameter(editor, constant, axes):
            kept = layer.inputs[: 1 if node.op_type == "Mul" else 2]
            editor.set_inputs(layer, [*kept, _parameter(editor, normalised, sizes, constant)])
            return editor.absorb(node, transpose or layer)
    return False


def _absorb_casts(editor: Editor, node: ir.Node) -> bool:
    """Remove the Casts around a normalisation or Softmax, which can use a wider type internally."""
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
