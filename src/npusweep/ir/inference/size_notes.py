"""Notes that tell the user which of a model's sizes were pinned, measured, bounded or guessed."""

from collections.abc import Iterable, Iterator
from math import prod

import onnx_ir as ir

from npusweep.ir.inference.node_names import node_label
from npusweep.ir.inference.settled_sizes import SizeBasis
from npusweep.ir.inference.static_shapes import StaticShapes

_MAX_NAMES_SHOWN = 3


def size_notes(shapes: StaticShapes, lowered: Iterable[ir.Value], sample: str) -> Iterator[str]:
    """Yield a note for each basis that a shape among the `lowered` values has.

    Values in a branch that never runs are not lowered, so the notes don't mention them.
    """
    openings = {
        SizeBasis.PINNED: "Shapes that depend on the data are as `sizes` pins them",
        SizeBasis.MEASURED: f"Shapes that depend on the data were measured on {sample}",
        SizeBasis.BOUND: "Shapes that depend on the data are assumed at their largest",
        SizeBasis.GUESS: "Shapes that can't be known ahead of time are assumed",
    }
    sized = {value: _largest_part(shapes, value) for value in lowered if value in shapes.bases}
    for basis, opening in openings.items():
        # The largest tensors are listed first, because they dominate the cost.
        values = sorted(
            (one for one in sized if shapes.bases[one] is basis), key=lambda one: -prod(sized[one])
        )
        if values:
            listed = some([f"'{value.name}' {sized[value]}" for value in values])
            yield f"{opening}: {listed}."


def loop_note(shapes: StaticShapes, loop: ir.Node, sample: str) -> str | None:
    (number, basis), name = shapes.passes[loop], node_label(loop)
    if basis is SizeBasis.PINNED:
        return f"Loop '{name}' is counted for the {number} passes that `sizes` gives."
    if basis is SizeBasis.MEASURED:
        return f"Loop '{name}' is counted for the {number} passes that it made on {sample}."
    return f"Loop '{name}' may stop early; all {number} passes are counted." if basis and number else None


def some(names: list[str]) -> str:
    more = len(names) - _MAX_NAMES_SHOWN
    return ", ".join(names[:_MAX_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")


def _largest_part(shapes: StaticShapes, value: ir.Value) -> list[int]:
    """Return the value's shape, or the shape of its largest tensor if the value is a sequence."""
    fact = shapes.facts[value]
    parts = [[size for size in part.shape or () if isinstance(size, int)] for part in fact.parts or [fact]]
    return max(parts, key=prod)
