"""Rotary position embeddings, spelled as exporters write them: x × cos + swapped halves of x × sin."""

from typing import NamedTuple

from npusweep.ir.operators.expansions.expander import Speller, Term
from npusweep.ir.operators.expansions.pointwise import halves
from npusweep.ir.shapes.dims import Dim


class Angles(NamedTuple):
    """The cosines and sines of the tokens at hand."""

    cos: Term
    sin: Term


def angles_at(s: Speller, first_table: int, positions: Term | None, tokens: Dim) -> Angles:
    """Without a position for each token, the rows follow each other, and are read where they lie."""

    def rows(table: Term, label: str) -> Term:
        if positions is None or len(positions.shape) < 2:
            return s.view(table, (tokens, table.shape[-1]))
        # Multimodal models have three positions for a token, which each choose a third of the columns.
        return s.op("Gather", table, positions, label=label, shape=(*positions.shape[-2:], table.shape[-1]))

    return Angles(rows(s.input(first_table), "cos"), rows(s.input(first_table + 1), "sin"))


def rotated(s: Speller, x: Term, angles: Angles, label: str = "") -> Term:
    """Channels beyond the rotated ones pass through the same steps, as if by an angle of zero."""
    prefix = f"{label}_" if label else ""
    first, second = halves(s, x, f"{prefix}halves")
    swapped = s.op("Concat", second, first, label=f"{prefix}swap", shape=x.shape, axis=-1)
    by_cos = s.op("Mul", x, angles.cos, label=f"{prefix}by_cos", shape=x.shape)
    by_sin = s.op("Mul", swapped, angles.sin, label=f"{prefix}by_sin", shape=x.shape)
    return s.op("Add", by_cos, by_sin, label=label)


def standard_rotary_embedding(s: Speller) -> list[Term]:
    x, positions = s.input(0), s.optional(3)
    angles = angles_at(s, 1, positions, x.shape[-2]) if positions else Angles(s.input(1), s.input(2))
    return [rotated(s, x, angles)]


def rotary_embedding(s: Speller) -> list[Term]:
    x = s.input(0)
    return [rotated(s, x, angles_at(s, 2, s.input(1), x.shape[-2]))]


def gemma_rotary_embedding(s: Speller) -> list[Term]:
    """It takes the angles themselves, and the query and the key with their halves already swapped."""
    cos, sin = s.op("Cos", s.input(0), label="cos"), s.op("Sin", s.input(0), label="sin")

    def turned(index: int, label: str) -> Term:
        x = s.input(index)
        by_cos = s.op("Mul", x, cos, label="by_cos", shape=x.shape)
        return s.op(
            "Add", by_cos, s.op("Mul", s.input(index + 1), sin, label="by_sin", shape=x.shape), label=label
        )

    return [turned(1, ""), turned(3, "key")]
