"""Spellings of the normalisations that onnxruntime fuses with what comes before or after them."""

from npusweep.ir.operators.expansions.expander import Speller, Term, share_of
from npusweep.ir.operators.expansions.pointwise import activated, added, gated
from npusweep.ir.shapes.facts import Fact, element_type, positive_axes


def normalised(
    s: Speller, op_type: str, x: Term, *weights: Term | None, axis: int = -1, label: str = ""
) -> list[Term]:
    """Over the axes from `axis` on. Gives the result, the mean, and the inverse of the deviation."""
    (first,) = positive_axes([axis], len(x.shape))
    statistic = Fact(element_type("FLOAT"), x.shape[:first] + (1,) * (len(x.shape) - first))
    return s.emit(op_type, [x, *weights], [Fact(x.dtype, x.shape), statistic, statistic], label, axis=axis)


def simplified_layer_norm(s: Speller) -> list[Term]:
    scale = s.input(1)
    result, _, inverse = normalised(s, "RMSNormalization", s.input(0), scale, axis=s.number("axis", -1))
    return [s.view(result, dtype=scale.dtype), inverse]


def skip_layer_norm(s: Speller) -> list[Term]:
    total = _with_skip(s, bias=4)
    return [*normalised(s, "LayerNormalization", total, s.input(2), s.optional(3)), total]


def skip_simplified_layer_norm(s: Speller) -> list[Term]:
    total = _with_skip(s, bias=3)
    return [*normalised(s, "RMSNormalization", total, s.input(2)), total]


def _with_skip(s: Speller, bias: int, skip: int = 1) -> Term:
    """The bias comes first, so that a device can fuse it into the product that it was taken from."""
    return added(s, added(s, s.input(0), s.optional(bias)), s.input(skip), "skip")


def ordered_layer_norm(s: Speller) -> list[Term]:
    return normalised(
        s, "LayerNormalization", s.input(0), s.input(2), s.optional(3), axis=s.number("axis", -1)
    )[:1]


def gated_rms_norm(s: Speller) -> list[Term]:
    x, scale = s.input(0), s.input(1)
    (width,) = scale.shape
    heads = s.view(x, (*x.shape[:-1], share_of(x.shape[-1], width), width))
    result = s.view(normalised(s, "RMSNormalization", heads, scale)[0], x.shape)
    return [gated(s, s.input(2), result, s.text("activation", "silu"))]


def group_norm(s: Speller) -> list[Term]:
    return [_group_normalised(s, s.input(0))]


def skip_group_norm(s: Speller) -> list[Term]:
    total = _with_skip(s, bias=4, skip=3)
    return [_group_normalised(s, total), total]


def _group_normalised(s: Speller, x: Term) -> Term:
    """It spans every axis but the batch, so the place of the channels makes no difference."""
    result = s.op("GroupNormalization", x, s.input(1), s.input(2))
    return activated(s, result, "silu" if s.number("activation", 0) else "")
