"""Expansions of the normalisations that onnxruntime fuses with the operators before or after them."""

from npusweep.ir.operators.expansions.expander import Expander, Term, share_of
from npusweep.ir.operators.expansions.pointwise import activated, added, gated
from npusweep.ir.shapes.facts import Fact, element_type, positive_axes


def normalised(
    e: Expander, op_type: str, x: Term, *weights: Term | None, axis: int = -1, label: str = ""
) -> list[Term]:
    """Add a normalisation over `axis` and all later axes.

    Returns the result, the mean and the inverse standard deviation.
    """
    (first,) = positive_axes([axis], len(x.shape))
    statistic = Fact(element_type("FLOAT"), x.shape[:first] + (1,) * (len(x.shape) - first))
    return e.emit(op_type, [x, *weights], [Fact(x.dtype, x.shape), statistic, statistic], label, axis=axis)


def simplified_layer_norm(e: Expander) -> list[Term]:
    scale = e.input(1)
    result, _, inverse = normalised(e, "RMSNormalization", e.input(0), scale, axis=e.number("axis", -1))
    return [e.view(result, dtype=scale.dtype), inverse]


def skip_layer_norm(e: Expander) -> list[Term]:
    total = _with_skip(e, bias=4)
    return [*normalised(e, "LayerNormalization", total, e.input(2), e.optional(3)), total]


def skip_simplified_layer_norm(e: Expander) -> list[Term]:
    total = _with_skip(e, bias=3)
    return [*normalised(e, "RMSNormalization", total, e.input(2)), total]


def _with_skip(e: Expander, bias: int, skip: int = 1) -> Term:
    """Add the bias and the skip connection to the input.

    The bias is added first, so that a device can fuse it back into the matrix product that it came from.
    """
    return added(e, added(e, e.input(0), e.optional(bias)), e.input(skip), "skip")


def ordered_layer_norm(e: Expander) -> list[Term]:
    return normalised(
        e, "LayerNormalization", e.input(0), e.input(2), e.optional(3), axis=e.number("axis", -1)
    )[:1]


def gated_rms_norm(e: Expander) -> list[Term]:
    x, scale = e.input(0), e.input(1)
    (width,) = scale.shape
    heads = e.view(x, (*x.shape[:-1], share_of(x.shape[-1], width), width))
    result = e.view(normalised(e, "RMSNormalization", heads, scale)[0], x.shape)
    return [gated(e, e.input(2), result, e.text("activation", "silu"))]


def group_norm(e: Expander) -> list[Term]:
    return [_group_normalised(e, e.input(0))]


def skip_group_norm(e: Expander) -> list[Term]:
    total = _with_skip(e, bias=4, skip=3)
    return [_group_normalised(e, total), total]


def _group_normalised(e: Expander, x: Term) -> Term:
    """Add a GroupNormalization and its optional SiLU.

    The normalisation spans every axis but the batch, so channels-first and channels-last inputs are treated
    alike.
    """
    result = e.op("GroupNormalization", x, e.input(1), e.input(2))
    return activated(e, result, "silu" if e.number("activation", 0) else "")
