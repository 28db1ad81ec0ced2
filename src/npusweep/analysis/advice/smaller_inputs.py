"""Smaller sizes for the dimensions that a model leaves free, as `dims` and `inputs` of its entry."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import gcd, prod
from typing import NamedTuple, TypeAlias

from npusweep.analysis.advice.model_changes import ModelChange
from npusweep.analysis.advice.rows import EntryKeys
from npusweep.analysis.preparation.model_spec import ModelSpec

# Of each side. Advice tries the first, and a search for a remedy all, and then the steps between.
_PERCENTS = (75, 50, 35)
_STEP_PERCENT = 5
# A network's strides divide its input, and are rarely larger than this. Smaller sizes are mostly channels.
_STRIDE = 32


# A dimension is known by its name, or else by its input and axis.
_Dim: TypeAlias = int | str | tuple[str, int]


class InputShape(NamedTuple):
    """`declared` has a size, the name of a free dimension, or None for a free one without a name."""

    declared: Sequence[int | str | None]
    pinned: Sequence[int]


def smaller_inputs(shapes: Mapping[str, InputShape], spec: ModelSpec) -> tuple[ModelChange, ...]:
    """The largest first. The batch stays: any dimension that leads an input, or is named for it."""
    leading = {shape.declared[0] for shape in shapes.values() if shape.declared} - {None}
    free: dict[_Dim, int] = {
        dim: size
        for name, shape in shapes.items()
        for dim, size in list(zip(_dims_of(name, shape), shape.pinned, strict=True))[1:]
        if not isinstance(dim, int) and size >= _STRIDE and dim not in leading and not _is_batch(dim)
    }
    first = next(iter(free), None)
    what = f"the input's {first}" if len(free) == 1 and isinstance(first, str) else "the input"
    changes: dict[str, ModelChange] = {}
    ladder: list[ModelChange] = []
    last = free
    for percent in range(100 - _STEP_PERCENT, min(_PERCENTS) - 1, -_STEP_PERCENT):
        if (sizes := {dim: _scaled(size, percent / 100) for dim, size in free.items()}) != last:
            action = f"Shrink {what} from {_shown(free.values())} to {_shown(sizes.values())}"
            left = prod(sizes.values()) / prod(free.values())
            ladder.insert(
                0, ModelChange(action, _keys(sizes, shapes, spec), None, "changes the outputs", left)
            )
            last = sizes
        if percent in _PERCENTS and ladder:
            changes.setdefault(ladder[0].action, replace(ladder[0], milder=tuple(ladder[1:])))
    return tuple(changes.values())


def _is_batch(dim: _Dim) -> bool:
    return isinstance(dim, str) and (dim.upper() in ("N", "B") or "batch" in dim.lower())


def _dims_of(name: str, shape: InputShape) -> list[_Dim]:
    return [(name, axis) if dim is None else dim for axis, dim in enumerate(shape.declared)]


def _keys(sizes: Mapping[_Dim, int], shapes: Mapping[str, InputShape], spec: ModelSpec) -> EntryKeys:
    """A size goes where the entry has it now; one that the entry lacks goes in `dims` if it has a name."""
    keys: EntryKeys = {}
    dims = {name: _dims_of(name, shape) for name, shape in shapes.items()}
    only_in_inputs = {dim for name in spec.inputs for dim in dims.get(name, ())} - spec.dims.keys()
    if named := {
        dim: size for dim, size in sizes.items() if isinstance(dim, str) and dim not in only_in_inputs
    }:
        keys["dims"] = spec.dims | named
    inputs = {
        name: [sizes.get(dim, size) for dim, size in zip(dims[name], shape.pinned, strict=True)]
        for name, shape in shapes.items()
        if any(dim in sizes and (name in spec.inputs or not isinstance(dim, str)) for dim in dims[name])
    }
    if inputs:
        keys["inputs"] = {name: list(shape) for name, shape in spec.inputs.items()} | inputs
    if spec.samples:  # they have the old size
        keys["samples"] = None
    return keys


def _scaled(size: int, share: float) -> int:
    step = gcd(size, _STRIDE)
    return step * max(1, round(size * share / step))


def _shown(sizes: Iterable[int]) -> str:
    return "x".join(map(str, sizes))
