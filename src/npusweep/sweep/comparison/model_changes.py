"""Describe in words how a model changed: its inputs, MACs, weights, precision and operators."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

from npusweep.compiler.timing.layer import Layer
from npusweep.ir.graph.model_facts import ModelFacts
from npusweep.sweep.runs.schema import ResultRow

_MAX_INPUTS = 3
_MAX_OPERATORS = 6


def changed_facts(old: ModelFacts, new: ModelFacts) -> Iterator[str]:
    inputs = [
        f"input '{name}': {_shape(old.input_shapes.get(name))} → {_shape(new.input_shapes.get(name))}"
        for name in old.input_shapes | new.input_shapes
        if old.input_shapes.get(name) != new.input_shapes.get(name)
    ]
    yield from at_most(_MAX_INPUTS, inputs, "inputs")
    yield from _count("MACs", old.macs, new.macs)
    if old.weights != new.weights:
        yield from _count("weights", old.weights, new.weights)
    else:
        yield from _count("bytes of weights", old.weight_bytes, new.weight_bytes)
    yield from _precision(old.precision, new.precision)
    yield from _operators("operators", old.operators, new.operators)


def changed_results(
    old: ResultRow, new: ResultRow, old_layers: Sequence[Layer], new_layers: Sequence[Layer]
) -> Iterator[str]:
    """Describe a model's changes from its results and layers, for when one run has no `ModelFacts`."""
    yield from _count("MACs", old.macs, new.macs)
    yield from _count("bytes of weights on the device", old.weight_bytes, new.weight_bytes)
    yield from _precision(old.precision, new.precision)
    counts = (
        Counter(one.op for one in layers if one.role == "operator") for layers in (old_layers, new_layers)
    )
    yield from _operators("layers", *counts)


def at_most(most: int, items: Sequence[str], noun: str = "") -> list[str]:
    """Return the first `most` items and then "and N more". A single extra item is listed, not counted."""
    if len(items) <= most + 1:
        return list(items)
    return [*items[:most], f"and {len(items) - most:,} more {noun}".rstrip()]


def _shape(shape: Sequence[int] | None) -> str:
    return "none" if shape is None else "×".join(map(str, shape)) or "a scalar"


def _count(what: str, old: int | None, new: int | None) -> Iterator[str]:
    if old is not None and new is not None and old != new:
        yield f"{what}: {old:,} → {new:,}" + (f" ({100 * (new / old - 1):+,.1f}%)" if old else "")


def _precision(old: str | None, new: str | None) -> Iterator[str]:
    if old and new and old != new:
        yield f"precision: {old} → {new}"


def _operators(what: str, old: Mapping[str, int], new: Mapping[str, int]) -> Iterator[str]:
    counts = {op: (old.get(op, 0), new.get(op, 0)) for op in sorted({*old, *new})}
    largest_first = sorted(counts.items(), key=lambda item: -abs(item[1][1] - item[1][0]))
    if changed := [f"{op} {before} → {after}" for op, (before, after) in largest_first if before != after]:
        yield f"{what}: {', '.join(at_most(_MAX_OPERATORS, changed))}"
