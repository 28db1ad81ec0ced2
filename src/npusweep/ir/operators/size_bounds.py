"""Upper bounds on the shapes of operators whose output sizes depend on the data.

The simulator plans for these largest shapes. A rule here is used only where the operator's shape rule left a
size unknown, and all of the node's inputs have static shapes.
"""

import math
from collections.abc import Callable, Iterable
from typing import Protocol, TypeAlias

import numpy as np

from npusweep.ir.operators import movement, sequences, windows
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import OPERATORS, operators_with
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import (
    Call,
    Fact,
    NotKnownError,
    NumpyArray,
    ShapeRule,
    element_type,
    positive_axes,
)


class Operands(Protocol):
    """Bounds on the values of a node's run-time inputs, such as a count or the ends of a slice."""

    def limits(self, index: int) -> tuple[NumpyArray, NumpyArray]:
        """Return lower and upper bounds on each element of a flattened input, infinite where unbounded."""

    def gap(self, first: int, second: int, entry: int) -> float:
        """Return `inputs[second][entry] - inputs[first][entry]`, or infinity if that is not constant."""

    def extent_plus(self, axis: int, sign: int, entries: Iterable[int]) -> float:
        """Return the data's size along `axis`, plus `sign` times these entries of the second input.

        Returns infinity if that total is not constant.
        """

    def is_bound(self, index: int, axis: int) -> bool:
        """Return whether an axis of an input may be shorter at run time than its inferred size."""


BoundRule: TypeAlias = Callable[[Call, Operands], list[Fact]]


def largest(facts: list[Fact]) -> Fact:
    """Return a fact that is large enough to hold any of these tensors.

    It has the largest size along each axis, or the shape with the most elements if the ranks differ.
    """
    shapes = [_fixed(fact.shape) for fact in facts]
    if len(set(map(len, shapes))) > 1:
        return Fact(facts[0].dtype, max(shapes, key=math.prod))
    return Fact(facts[0].dtype, tuple(map(max, zip(*shapes, strict=True))))


def _fixed(shape: dims.SymbolicShape | None) -> tuple[int, ...]:
    if (sizes := dims.static(shape)) is None:
        raise NotKnownError
    return sizes


def _indices(*shape: int) -> Fact:
    return Fact(element_type("INT64"), shape)


def _with_axis(call: Call, axis: int, size: int) -> Fact:
    shape = call.shape()
    return Fact(call.fact().dtype, (*shape[:axis], size, *shape[axis + 1 :]))


def _count(operands: Operands, index: int, most: int) -> int:
    return int(np.clip(operands.limits(index)[1][0], 0, most))


def _suppression(call: Call, operands: Operands) -> list[Fact]:
    batch, classes, boxes = _fixed(call.shape(1))
    # NonMaxSuppression selects no boxes if `max_output_boxes_per_class` is absent.
    return [_indices(batch * classes * (_count(operands, 2, boxes) if call.has(2) else 0), 3)]


def _top_k(call: Call, operands: Operands) -> list[Fact]:
    axis = call.axis(-1)
    extent = _fixed(call.shape())[axis]
    values = _with_axis(call, axis, _count(operands, 1, extent) if call.has(1) else extent)
    return [values, _indices(*_fixed(values.shape))]


def _non_zero(call: Call, operands: Operands) -> list[Fact]:
    shape = _fixed(call.shape())
    return [_indices(max(len(shape), 1), math.prod(shape))]


def _selected(call: Call, most: float = math.inf) -> tuple[Fact, int]:
    """Bound the output of a Compress or Unique, which keeps up to `most` of its input's slices along `axis`.

    Returns the largest possible output and the number of slices in it. A node with no `axis` attribute
    flattens its input, and keeps single elements.
    """
    shape = _fixed(call.shape())
    if call.attribute("axis") is None:
        count = int(min(math.prod(shape), most))
        return Fact(call.fact().dtype, (count,)), count
    count = int(min(shape[call.axis()], most))
    return _with_axis(call, call.axis(), count), count


def _compress(call: Call, operands: Operands) -> list[Fact]:
    condition = call.fact(1).array
    return [_selected(call, math.prod(_fixed(call.shape(1))) if condition is None else condition.sum())[0]]


def _unique(call: Call, operands: Operands) -> list[Fact]:
    values, count = _selected(call)
    return [values, *[_indices(count)] * 3]


def _slice(call: Call, operands: Operands) -> list[Fact]:
    shape = list(_fixed(call.shape()))
    starts, ends = (list(zip(*operands.limits(index), strict=True)) for index in (1, 2))
    axes = positive_axes(call.ints(3, "axes") or range(len(starts)), len(shape))
    steps = call.fact(4).array if call.has(4) else np.ones(len(axes))
    for entry, axis in enumerate(axes):
        extent, step = shape[axis], 1 if steps is None else int(steps[entry])
        # A slice such as `x[-5:10]` selects more from a shorter axis. It selects the most at an axis length
        # that equals its start or its end, so those lengths are tried too.
        turns = (abs(limit) for limit in (*starts[entry], *ends[entry]) if operands.is_bound(0, axis))
        extents = {extent, *(min(turn + near, extent) for turn in turns for near in (0, 1))}
        reach = max(_reach(starts[entry], ends[entry], step, one) for one in extents)
        if steps is None:
            reach = extent
        elif step > 0:
            gaps = operands.gap(1, 2, entry), operands.extent_plus(axis, -1, [entry])
            reach = min([reach, *(gap for gap in gaps if gap >= 0)])
        shape[axis] = max(math.ceil(reach / abs(step)), 0)
    return call.like_input(shape)


def _reach(start: tuple[float, float], end: tuple[float, float], step: int, extent: float) -> float:
    """Return the most elements that can lie between a Slice's start and end, given the bounds on both."""
    first, last = _positions(*start, extent), _positions(*end, extent)
    if step > 0:
        return min(last[1], extent) - max(first[0], 0)
    # With a negative step, onnxruntime treats the largest integer as "up to and including the first element".
    stop = -1 if end[1] >= movement.OPEN_END else max(last[0], -1)
    return min(max(first[1], 0), extent - 1) - stop


def _positions(low: float, high: float, extent: float) -> tuple[float, float]:
    """Convert the bounds on a Slice's start or end to positions on the axis.

    Negative values count from the end.
    """
    if low < 0 <= high:
        return min(low + extent, 0), max(high, extent - 1)
    return (low + extent, high + extent) if low < 0 else (low, high)


def _range(call: Call, operands: Operands) -> list[Fact]:
    start, limit, delta = (np.concatenate(operands.limits(index)) for index in range(3))
    if delta[0] > 0:
        count = min(limit[1] - start[0], operands.gap(0, 1, 0)) / delta[0]
    else:
        count = (limit[0] - start[1]) / delta[1] if delta[1] < 0 else math.inf
    if not math.isfinite(count):
        raise NotKnownError
    return call.like_input([max(math.ceil(count), 0)])


def _growing_with(shape_rule: ShapeRule, *indices: int) -> BoundRule:
    """Return a bound rule for an operator whose result grows with the values of the inputs at `indices`.

    The rule applies `shape_rule` with those inputs at their upper bounds.
    """

    def rule(call: Call, operands: Operands) -> list[Fact]:
        inputs = list(call.inputs)
        for index in filter(call.has, indices):
            fact, most = call.fact(index), operands.limits(index)[1].tolist()
            number = float if fact.dtype is not None and fact.dtype.is_floating_point() else int
            content = np.array([number(max(entry, 0)) if math.isfinite(entry) else None for entry in most])
            inputs[index] = fact._replace(content=content.reshape(_fixed(fact.shape)))
        return shape_rule(Call(call.node, call.opset, inputs))

    return rule


def _expand(call: Call, operands: Operands) -> list[Fact]:
    """Bound an Expand.

    An axis whose size is an upper bound may be 1 at run time, and then takes the target's size.
    """
    least, most = operands.limits(1)
    shape = [1] * (len(most) - len(call.shape())) + list(_fixed(call.shape()))
    for axis in range(-len(most), 0):
        if shape[axis] != 1 and not operands.is_bound(0, axis):
            continue
        if not math.isfinite(most[axis]):
            raise NotKnownError
        is_exact = least[axis] == most[axis] != 1
        shape[axis] = max(int(most[axis]), 0 if is_exact else shape[axis])
    return call.like_input(shape)


def _pad(call: Call, operands: Operands) -> list[Fact]:
    """Bound a Pad, recognising that padding an axis of `n` elements by `100 - n` always gives 100."""
    shape = list(_fixed(call.shape()))
    axes, most = positive_axes(call.ints(3, "axes") or range(len(shape)), len(shape)), operands.limits(1)[1]
    for entry, axis in enumerate(axes):
        sides = [entry, entry + len(axes)]
        size = min(shape[axis] + most[sides].sum(), operands.extent_plus(axis, 1, sides))
        if not math.isfinite(size):
            raise NotKnownError
        shape[axis] = max(int(size), 0)
    return call.like_input(shape)


def _sequence_at(call: Call, operands: Operands) -> list[Fact]:
    if not (parts := call.fact().parts):
        raise NotKnownError
    return [largest(list(dict.fromkeys(parts)))]


def _split(call: Call, operands: Operands) -> list[Fact]:
    """Bound a Split whose lengths are given at run time. Any part may be as long as the whole axis."""
    axis = call.axis()
    lengths = np.clip(operands.limits(1)[1], 0, _fixed(call.shape())[axis])
    return [_with_axis(call, axis, int(length)) for length in lengths]


def _split_to_sequence(call: Call, operands: Operands) -> list[Fact]:
    parts = _split(call, operands)
    return [sequences.sequence_of(parts, call.fact()) if call.shape(1) else sequences.sequence_like(parts[0])]


def _agreeing(call: Call, agreed: Callable[[int], int | None]) -> list[Fact]:
    """Apply the node's shape rule after setting each input axis to the size that `agreed` returns for it.

    Axes are counted from the end. A size of 1 is kept, because it broadcasts.
    """
    inputs = []
    for index, shape in enumerate(map(_fixed, call.shapes())):
        sizes = [
            size if size == 1 or (common := agreed(axis)) is None else common
            for axis, size in enumerate(shape, -len(shape))
        ]
        inputs.append(Fact(call.fact(index).dtype, tuple(sizes)))
    rule = OPERATORS[call.node.op_type].shape
    return [] if rule is None else rule(Call(call.node, call.opset, inputs))


def _sizes_along(call: Call, axis: int) -> dict[int, int]:
    """Return each input's size along `axis` by input index, leaving out sizes of 1."""
    shapes = enumerate(map(_fixed, call.shapes()))
    return {index: shape[axis] for index, shape in shapes if len(shape) >= -axis and shape[axis] != 1}


def _concat(call: Call, operands: Operands) -> list[Fact]:
    """Bound a Concat.

    The axes that are not joined must be equal at run time, so they take the smallest bound.
    """
    joined = call.axis() - len(call.shape())
    return _agreeing(call, lambda axis: None if axis == joined else min(_sizes_along(call, axis).values()))


def _broadcast(call: Call, operands: Operands) -> list[Fact]:
    """Bound an operator that broadcasts its inputs.

    An axis whose size is an upper bound may be 1 at run time and be broadcast, so it doesn't limit the other
    inputs.
    """

    def agreed(axis: int) -> int:
        sizes = _sizes_along(call, axis)
        fixed = [size for index, size in sizes.items() if not operands.is_bound(index, axis)]
        return min(fixed, default=max(sizes.values()))

    return _agreeing(call, agreed)


def _reshape(call: Call, operands: Operands) -> list[Fact]:
    source, copies = _fixed(call.shape()), not call.attribute("allowzero", 0)
    least, most = operands.limits(1)
    target = [int(size) if math.isfinite(size) else -1 for size in most]
    target = [source[at] if size == 0 and copies else size for at, size in enumerate(target)]
    share, rest = divmod(math.prod(source), abs(math.prod(target)))
    # The size of a -1 axis falls as the other axes rise, so it is no upper bound unless the data grows too.
    grows = not rest and any(operands.is_bound(0, axis) for axis in range(len(source)))
    if target.count(-1) > 1 or (-1 in target and not grows and (least != most)[np.isfinite(most)].any()):
        raise NotKnownError
    return call.like_input([share if size == -1 else size for size in target])


def _squeeze(call: Call, operands: Operands) -> list[Fact]:
    """Bound a Squeeze. Given an empty list of axes, onnxruntime squeezes every axis of size 1."""
    shape = _fixed(call.shape())
    ones = [axis for axis, size in enumerate(shape) if size == 1]
    axes = positive_axes(call.ints(1, "axes") or ones, len(shape))
    return call.like_input([size for axis, size in enumerate(shape) if axis not in axes])


# The rules for a node whose inputs mismatch because an earlier size was set to its upper bound. The model is
# taken to be valid, so these rules find sizes that do fit.
REFITS: dict[str, BoundRule] = {
    **dict.fromkeys(operators_with(Trait.BROADCASTS), _broadcast),
    "Concat": _concat,
    "Reshape": _reshape,
}

BOUNDS: dict[str, BoundRule] = {
    "Compress": _compress,
    "ConstantOfShape": _growing_with(movement.fill_shape, 0),
    "Expand": _expand,
    "NonMaxSuppression": _suppression,
    "NonZero": _non_zero,
    "OneHot": _growing_with(movement.one_hot_shape, 1),
    "Pad": _pad,
    "Range": _range,
    "Resize": _growing_with(windows.resize_shape, 2, 3),
    "SequenceAt": _sequence_at,
    "Slice": _slice,
    "Split": _split,
    "SplitToSequence": _split_to_sequence,
    "Squeeze": _squeeze,
    "Tile": _growing_with(movement.tile_shape, 1),
    "TopK": _top_k,
    "Unique": _unique,
    "Upsample": _growing_with(windows.resize_shape, 1),
}

# The rules for a node whose operands are computed from bounded sizes. Only then can a Reshape be bounded.
BOUNDS_FROM_SIZES: dict[str, BoundRule] = {**BOUNDS, "Reshape": _reshape}
