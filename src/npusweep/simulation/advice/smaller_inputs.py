"""Smaller sizes for the dimensions that a model leaves free, as `dims` and `inputs` of its entry."""

from collections.abc import Iterable, Mapping, Sequence
from math import gcd, prod
from typing import NamedTuple

from npusweep.config.resolved_sweep import ModelSpec
from npusweep.simulation.advice.model_changes import ModelChange
from npusweep.simulation.advice.rows import Entry

_SHARES = (3 / 4, 1 / 2, 1 / 3)
# A network's strides divide its input, and are rarely larger than this. Smaller sizes are mostly channels.
_STRIDE = 32


class InputShape(NamedTuple):
    """`declared` has a size, the name of a free dimension, or None for a free one without a name."""

    declared: Sequence[int | str | None]
    pinned: Sequence[int]


def smaller_inputs(shapes: Mapping[str, InputShape], spec: ModelSpec) -> tuple[ModelChange, ...]:
    """The largest first. A leading dimension is the batch, and stays."""
    # A dimension is known by its name, or else by its place.
    places = {
        name: [dim or (name, axis) for axis, dim in enumerate(shape.declared)]
        for name, shape in shapes.items()
    }
    free = {
        places[name][axis]: size
        for name, shape in shapes.items()
        for axis, (dim, size) in enumerate(zip(shape.declared, shape.pinned, strict=True))
        if axis and not isinstance(dim, int) and size >= _STRIDE
    }
    changes: dict[str, ModelChange] = {}
    for share in _SHARES:
        sizes = {dim: _scaled(size, share) for dim, size in free.items()}
        keys: Entry = {}
        if named := {dim: size for dim, size in sizes.items() if isinstance(dim, str)}:
            pinned_whole = {dim for name in spec.inputs for dim in places.get(name, ())} - spec.dims.keys()
            if dims := {dim: size for dim, size in named.items() if dim not in pinned_whole}:
                keys["dims"] = spec.dims | dims
        inputs = {
            name: [sizes.get(dim, size) for dim, size in zip(places[name], shape.pinned, strict=True)]
            for name, shape in shapes.items()
            if any(dim in sizes and (name in spec.inputs or dim not in named) for dim in places[name])
        }
        if inputs:
            keys["inputs"] = {name: list(shape) for name, shape in spec.inputs.items()} | inputs
        if spec.samples:  # they have the old size
            keys["samples"] = None
        if sizes != free:
            action = f"Shrink the input from {_shown(free.values())} to {_shown(sizes.values())}"
            left = prod(sizes.values()) / prod(free.values())
            changes.setdefault(action, ModelChange(action, keys, None, "changes the outputs", left))
    return tuple(changes.values())


def _scaled(size: int, share: float) -> int:
    step = gcd(size, _STRIDE)
    return step * max(1, round(size * share / step))


def _shown(sizes: Iterable[int]) -> str:
    return " × ".join(map(str, sizes))
