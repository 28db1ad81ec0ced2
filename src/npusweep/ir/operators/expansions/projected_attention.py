"""Expansions of the attention operators that project their own queries, keys and values, as BERT's do."""

from collections.abc import Sequence

from npusweep.ir.operators.expansions.expander import Expander, Term, resized, share_of
from npusweep.ir.operators.expansions.heads import Heads, attend, filled, scalar_input
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.operators.expansions.rotary import Angles, rotated
from npusweep.ir.shapes.facts import Fact


def attention(e: Expander) -> list[Term | None]:
    projected = e.op("MatMul", e.input(0), e.input(1), label="projection")
    return _attended(e, added(e, projected, e.optional(2)), e.optional(4), [e.optional(3), e.optional(5)])


def quantised_attention(e: Expander) -> list[Term | None]:
    """Expand QAttention. Its input is already quantised, and only its projection is done in integers."""
    bias = e.input(2)
    projected = e.op("MatMul", e.input(0), e.input(1), label="projection", dtype=bias.dtype)
    return _attended(e, added(e, projected, bias), e.optional(8), [e.optional(5)])


def ordered_attention(e: Expander) -> list[Term]:
    def projection(index: int, label: str) -> Heads:
        product = e.op("MatMul", e.input(0), e.input(index), label=label)
        return Heads.of(added(e, product, e.input(index + 6), f"{label}_bias"), e.number("num_heads"))

    query, key, value = projection(5, "query"), projection(6, "key"), projection(7, "value")
    return [attend(e, query, key, value, [e.optional(17), e.optional(19)]).result]


def _attended(
    e: Expander, projected: Term, past: Term | None, masks: Sequence[Term | None]
) -> list[Term | None]:
    widths = e.numbers("qkv_hidden_sizes") or [share_of(projected.shape[-1], 3)] * 3
    query, key, value = (Heads.of(x, e.number("num_heads")) for x in e.split(projected, -1, widths, "split"))
    if e.number("do_rotary", 0):
        table = Fact(projected.dtype, (query.tokens, query.size // 2))
        angles = Angles(Term(table), Term(table))
        query = query.holding(rotated(e, query.term, angles, "rotate_query"))
        key = key.holding(rotated(e, key.term, angles, "rotate_key"))
    if past is None and not e.wants(1):
        return [attend(e, query, key, value, masks).result, None]
    # One tensor holds both the key and the value cache, with the shape [2, batch, heads, tokens, size].
    present = e.op("Concat", key.term, value.term, label="entry", shape=(2, *key.shape), axis=0)
    if past is not None:
        shares_buffer = e.number("past_present_share_buffer", 0)
        shape = resized(key.shape, 2, past.shape[3] + (0 if shares_buffer else key.tokens))
        present = e.op("Concat", past, present, label="cache", shape=(2, *shape), axis=3)
        before = scalar_input(e, 6) if shares_buffer else None
        total = None if before is None else before + key.tokens
        key, value = (filled(e, Heads(e.view(present, shape), *shape), total) for _ in range(2))
    return [attend(e, query, key, value, masks).result, present]


def gated_relative_position_bias(e: Expander) -> list[Term]:
    """Expand WavLM's position bias, which is scaled by a small projection of each head's query."""
    query = Heads.of(added(e, e.input(0), e.input(1)), e.number("num_heads"))
    weight = e.input(3)
    projected = e.product(query.term, weight, resized(query.shape, 3, weight.shape[1]), query.size)
    summed = e.op("ReduceSum", added(e, projected, e.input(4), "gate_bias"), label="sum", axes=[3])
    return [e.op("Mul", e.op("Sigmoid", summed, label="gate"), e.input(2), label="scale")]
