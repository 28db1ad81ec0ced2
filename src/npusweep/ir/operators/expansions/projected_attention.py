"""Spellings of the attention operators that project their own queries, keys and values, as BERT's do."""

from collections.abc import Sequence

from npusweep.ir.operators.expansions.expander import Speller, Term, resized, share_of
from npusweep.ir.operators.expansions.heads import Heads, attend, filled, scalar_input
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.operators.expansions.rotary import Angles, rotated
from npusweep.ir.shapes.facts import Fact


def attention(s: Speller) -> list[Term | None]:
    projected = s.op("MatMul", s.input(0), s.input(1), label="projection")
    return _attended(s, added(s, projected, s.optional(2)), s.optional(4), [s.optional(3), s.optional(5)])


def quantised_attention(s: Speller) -> list[Term | None]:
    """Its input is already quantised, and only the projection is done in integers."""
    bias = s.input(2)
    projected = s.op("MatMul", s.input(0), s.input(1), label="projection", dtype=bias.dtype)
    return _attended(s, added(s, projected, bias), s.optional(8), [s.optional(5)])


def ordered_attention(s: Speller) -> list[Term]:
    def projection(index: int, label: str) -> Heads:
        product = s.op("MatMul", s.input(0), s.input(index), label=label)
        return Heads.of(added(s, product, s.input(index + 6), f"{label}_bias"), s.number("num_heads"))

    query, key, value = projection(5, "query"), projection(6, "key"), projection(7, "value")
    return [attend(s, query, key, value, [s.optional(17), s.optional(19)]).result]


def _attended(
    s: Speller, projected: Term, past: Term | None, masks: Sequence[Term | None]
) -> list[Term | None]:
    widths = s.numbers("qkv_hidden_sizes") or [share_of(projected.shape[-1], 3)] * 3
    query, key, value = (Heads.of(x, s.number("num_heads")) for x in s.split(projected, -1, widths, "split"))
    if s.number("do_rotary", 0):
        table = Fact(projected.dtype, (query.tokens, query.size // 2))
        angles = Angles(Term(table), Term(table))
        query = query.holding(rotated(s, query.term, angles, "rotate_query"))
        key = key.holding(rotated(s, key.term, angles, "rotate_key"))
    if past is None and not s.wants(1):
        return [attend(s, query, key, value, masks).result, None]
    # One tensor holds both caches: [2, batch, heads, tokens, size].
    present = s.op("Concat", key.term, value.term, label="entry", shape=(2, *key.shape), axis=0)
    if past is not None:
        shares_buffer = s.number("past_present_share_buffer", 0)
        shape = resized(key.shape, 2, past.shape[3] + (0 if shares_buffer else key.tokens))
        present = s.op("Concat", past, present, label="cache", shape=(2, *shape), axis=3)
        before = scalar_input(s, 6) if shares_buffer else None
        total = None if before is None else before + key.tokens
        key, value = (filled(s, Heads(s.view(present, shape), *shape), total) for _ in range(2))
    return [attend(s, query, key, value, masks).result, present]


def gated_relative_position_bias(s: Speller) -> list[Term]:
    """WavLM's bias, which a small projection of each head's query scales."""
    query = Heads.of(added(s, s.input(0), s.input(1)), s.number("num_heads"))
    weight = s.input(3)
    projected = s.product(query.term, weight, resized(query.shape, 3, weight.shape[1]), query.size)
    summed = s.op("ReduceSum", added(s, projected, s.input(4), "gate_bias"), label="sum", axes=[3])
    return [s.op("Mul", s.op("Sigmoid", summed, label="gate"), s.input(2), label="scale")]
