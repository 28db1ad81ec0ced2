"""Shapes and node kinds of elementwise operators, normalisations and reductions."""

from collections.abc import Callable, Iterable

from npusweep.ir.operators import kinds
from npusweep.ir.operators.kinds import KindRule, NodeKind
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact, NotKnownError, element_type, positive_axes

_OPEN_BOUND = 65504


def same_shape(call: Call) -> list[Fact]:
    return [Fact(call.fact().dtype, call.fact().shape)]


def broadcast_shape(call: Call) -> list[Fact]:
    # Before opset 7, only the second input is broadcast, and not by numpy's rules.
    return same_shape(call) if call.opset < 7 else call.like_input(dims.broadcast(*call.shapes()))


def boolean_shape(call: Call) -> list[Fact]:
    return [Fact(element_type("BOOL"), dims.broadcast(*call.shapes()))]


def where_shape(call: Call) -> list[Fact]:
    return [Fact(call.fact(1).dtype, dims.broadcast(*call.shapes()))]


def cast_shape(call: Call) -> list[Fact]:
    return [Fact(element_type(call.attribute("to")), call.fact().shape)]


def cast_like_shape(call: Call) -> list[Fact]:
    return [Fact(call.fact(1).dtype, call.fact().shape)]


def batch_normalization_shape(call: Call) -> list[Fact]:
    return same_shape(call) + [Fact(call.fact(3).dtype, call.fact(3).shape)] * (len(call.node.outputs) - 1)


def dropout_shape(call: Call) -> list[Fact]:
    mask_dtype = element_type("BOOL") if call.opset >= 10 else call.fact().dtype
    return [*same_shape(call), Fact(mask_dtype, call.fact().shape)]


def reduced_axes(call: Call) -> list[int]:
    rank, listed = len(call.shape()), call.ints(1, "axes")
    if listed:
        return sorted(set(positive_axes(listed, rank)))
    return [] if call.attribute("noop_with_empty_axes", 0) else list(range(rank))


def reduction_shape(call: Call) -> list[Fact]:
    axes = reduced_axes(call)
    if call.attribute("keepdims", 1):
        return call.like_input([1 if axis in axes else dim for axis, dim in enumerate(call.shape())])
    return call.like_input([dim for axis, dim in enumerate(call.shape()) if axis not in axes])


def activation_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    return kinds.Activation(call.node.op_type)


def clip_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    try:
        low, high = _scalar(call, 1, "min"), _scalar(call, 2, "max")
    except NotKnownError:
        return kinds.Activation("Clip")
    # Exporters write an unbounded side as the type's largest number.
    low, high = (None if bound is None or abs(bound) >= _OPEN_BOUND else bound for bound in (low, high))
    return kinds.Activation("Clip", bounds=(low, high))


def power_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    try:
        return kinds.Elementwise("Pow", exponent=_scalar(call, 1, "exponent"))
    except NotKnownError:
        return kinds.Elementwise("Pow")


def _scalar(call: Call, index: int, attribute: str) -> float | None:
    """Return a number that older opsets give as an attribute and newer ones as an input, if given."""
    if not call.has(index):
        value = call.attribute(attribute)
        return None if value is None else float(value)
    if call.array(index).size != 1:
        raise NotKnownError
    return float(call.array(index).item())


def elementwise_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    return kinds.Elementwise(call.node.op_type)


def normalization_kind(axes_of: Callable[[Call, int], Iterable[int]]) -> KindRule:
    """Return the kind rule of a normalisation.

    `axes_of` takes the node and its input's rank, and returns the axes that are normalised together.
    """
    return lambda call, inputs, output: kinds.Normalization(tuple(axes_of(call, len(inputs[0]))))


def one_axis(call: Call, rank: int) -> list[int]:
    return [call.attribute("axis", -1) % max(rank, 1)]


def trailing_axes(call: Call, rank: int) -> range:
    return range(one_axis(call, rank)[0], rank)


def softmax_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    rank = max(len(inputs[0]), 1)
    if call.opset < 13:
        return kinds.Softmax(tuple(range(call.attribute("axis", 1) % rank, rank)))
    return kinds.Softmax((call.attribute("axis", -1) % rank,))


def reduction_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    rank = len(inputs[0])
    try:
        axes = call.ints(1, "axes")
    except NotKnownError:
        return kinds.Opaque("its axes are known only at run time")
    if not axes and call.attribute("noop_with_empty_axes", 0):
        return kinds.View()
    return kinds.Reduction(tuple(sorted(axis % max(rank, 1) for axis in axes or range(rank))))


def arg_reduction_kind(call: Call, inputs: list[kinds.Shape], output: kinds.Shape) -> NodeKind:
    return kinds.Reduction((call.attribute("axis", 0) % max(len(inputs[0]), 1),))
