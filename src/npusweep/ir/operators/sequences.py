"""Shape rules for ONNX's sequence operators.

While a sequence's length is known, its fact has the type and shape of each tensor in it (its `parts`). Once
the length is unknown, these rules raise `NotKnownError`, and inference falls back to onnx, which gives one
shape for all the tensors.
"""

from collections.abc import Sequence
from functools import reduce

import numpy as np

from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import Call, Fact, NotKnownError, element_type, positive_axes

# A sequence longer than this has one shape for all of its tensors, instead of a shape for each.
MAX_PARTS = 1 << 16


def sequence_like(part: Fact) -> Fact:
    """Return the fact of a sequence of unknown length, whose tensors have the type and shape of `part`."""
    import onnx

    if part.dtype is None:
        raise NotKnownError
    shape = None if part.shape is None else [dim if isinstance(dim, int) else None for dim in part.shape]
    element = onnx.helper.make_tensor_type_proto(part.dtype, shape)
    return Fact(container=onnx.helper.make_sequence_type_proto(element))


def any_part(sequence: Fact) -> Fact:
    """Return a fact that holds for every tensor in a sequence, or an empty fact for any other value."""
    if sequence.parts:
        return _common(sequence.parts)
    if sequence.container is None or not sequence.container.sequence_type.elem_type.tensor_type.elem_type:
        return Fact()
    tensor = sequence.container.sequence_type.elem_type.tensor_type
    shape = tuple(dim.dim_value if dim.HasField("dim_value") else dims.unknown() for dim in tensor.shape.dim)
    return Fact(element_type(tensor.elem_type), shape if tensor.HasField("shape") else None)


def _common(parts: Sequence[Fact]) -> Fact:
    return Fact(parts[0].dtype, reduce(dims.either, {part.shape for part in parts}))


def sequence_of(parts: Sequence[Fact], if_empty: Fact) -> Fact:
    whole = sequence_like(_common(parts) if parts else Fact(if_empty.dtype))
    return whole._replace(parts=tuple(parts)) if len(parts) <= MAX_PARTS else whole


def _part(fact: Fact) -> Fact:
    return Fact(fact.dtype, fact.shape)


def _parts(call: Call) -> list[Fact]:
    if (parts := call.fact().parts) is None:
        raise NotKnownError
    return list(parts)


def empty_shape(call: Call) -> list[Fact]:
    return [sequence_of((), Fact(element_type(call.attribute("dtype", "FLOAT"))))]


def construct_shape(call: Call) -> list[Fact]:
    return [sequence_of([_part(call.fact(index)) for index in range(len(call.inputs))], call.fact())]


def split_shape(call: Call) -> list[Fact]:
    dtype, shape, axis = call.fact().dtype, call.shape(), call.axis()
    # Unlike the ONNX standard, onnxruntime also applies `keepdims` when `split` is a single length.
    drops_axis = not call.attribute("keepdims", 1) and not (call.has(1) and call.shape(1))

    def part(length: dims.Dim) -> Fact:
        return Fact(dtype, (*shape[:axis], *[length] * (not drops_axis), *shape[axis + 1 :]))

    given, extent = call.fact(1).array if call.has(1) else np.array(1), shape[axis]
    if given is None:
        return [sequence_like(part(dims.unknown()))]
    if given.ndim:
        return [sequence_of([part(length) for length in given.tolist()], call.fact())]
    each = int(given)
    if not isinstance(extent, int) or extent // each > MAX_PARTS:
        return [sequence_like(part(1 if each == 1 else dims.unknown()))]
    rest = [part(extent % each)] if extent % each else []
    return [sequence_of([part(each)] * (extent // each) + rest, call.fact())]


def at_shape(call: Call) -> list[Fact]:
    parts, position = call.fact().parts, call.fact(1).array
    return [any_part(call.fact()) if parts is None or position is None else parts[position.item()]]


def insert_shape(call: Call) -> list[Fact]:
    parts, new = _parts(call), _part(call.fact(1))
    # If all the tensors have the same type and shape, the position doesn't matter and need not be known.
    parts.insert(call.array(2).item() if call.has(2) and set(parts) - {new} else len(parts), new)
    return [sequence_of(parts, new)]


def erase_shape(call: Call) -> list[Fact]:
    parts = _parts(call)
    erased = parts.pop(call.array(1).item() if call.has(1) and len(set(parts)) > 1 else -1)
    return [sequence_of(parts, erased)]


def length_shape(call: Call) -> list[Fact]:
    return [Fact(element_type("INT64"), (), np.array(len(_parts(call)), np.int64))]


def concat_shape(call: Call) -> list[Fact]:
    parts, stacks = _parts(call), bool(call.attribute("new_axis", 0))
    if not parts or (shape := _common(parts).shape) is None:
        raise NotKnownError
    (axis,) = positive_axes([call.attribute("axis")], len(shape) + stacks)
    lengths = [1 if stacks else (part.shape or shape)[axis] for part in parts]
    joined = (*shape[:axis], sum(lengths[1:], lengths[0]), *shape[axis + (not stacks) :])
    return [Fact(parts[0].dtype, joined)]
