"""Rotary position embeddings, expanded as exporters write them: x × cos + swapped halves of x × sin."""

from typing import NamedTuple

from npusweep.ir.operators.expansions.expander import Expander, Term
from npusweep.ir.operators.expansions.pointwise import halves
from npusweep.ir.shapes.dims import Dim


class Angles(NamedTuple):
    """The cosines and sines of the rotation angles for the current tokens."""

    cos: Term
    sin: Term


def angles_at(e: Expander, first_table: int, positions: Term | None, tokens: Dim) -> Angles:
    """Return the rows of the cosine and sine tables for the current tokens.

    Unless `positions` gives a position for each token, the rows are consecutive and are read in place, with
    no Gather.
    """

    def rows(table: Term, label: str) -> Term:
        if positions is None or len(positions.shape) < 2:
            return e.view(table, (tokens, table.shape[-1]))
        # Multimodal models have three positions per token, and each selects a third of the columns.
        return e.op("Gather", table, positions, label=label, shape=(*positions.shape[-2:], table.shape[-1]))

    return Angles(rows(e.input(first_table), "cos"), rows(e.input(first_table + 1), "sin"))


def rotated(e: Expander, x: Term, angles: Angles, label: str = "") -> Term:
    """Add the parts that rotate `x` by the angles.

    If only some channels are rotated, the others are timed as if they were rotated by an angle of zero.
    """
    prefix = f"{label}_" if label else ""
    first, second = halves(e, x, f"{prefix}halves")
    swapped = e.op("Concat", second, first, label=f"{prefix}swap", shape=x.shape, axis=-1)
    by_cos = e.op("Mul", x, angles.cos, label=f"{prefix}by_cos", shape=x.shape)
    by_sin = e.op("Mul", swapped, angles.sin, label=f"{prefix}by_sin", shape=x.shape)
    return e.op("Add", by_cos, by_sin, label=label)


def standard_rotary_embedding(e: Expander) -> list[Term]:
    x, positions = e.input(0), e.optional(3)
    angles = angles_at(e, 1, positions, x.shape[-2]) if positions else Angles(e.input(1), e.input(2))
    return [rotated(e, x, angles)]


def rotary_embedding(e: Expander) -> list[Term]:
    x = e.input(0)
    return [rotated(e, x, angles_at(e, 2, e.input(1), x.shape[-2]))]


def gemma_rotary_embedding(e: Expander) -> list[Term]:
    """Expand GemmaRotaryEmbedding.

    Its inputs are the raw angles, and the query and the key, each with a copy whose halves are already
    swapped.
    """
    cos, sin = e.op("Cos", e.input(0), label="cos"), e.op("Sin", e.input(0), label="sin")

    def turned(index: int, label: str) -> Term:
        x = e.input(index)
        by_cos = e.op("Mul", x, cos, label="by_cos", shape=x.shape)
        return e.op(
            "Add", by_cos, e.op("Mul", e.input(index + 1), sin, label="by_sin", shape=x.shape), label=label
        )

    return [turned(1, ""), turned(3, "key")]
