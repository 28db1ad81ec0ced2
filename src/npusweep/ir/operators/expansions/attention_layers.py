"""Expansions of the attention operators that take queries, keys and values that are already projected."""

from typing import NamedTuple

from npusweep.ir.operators.expansions.expander import Expander, NotModelledError, Term, resized, share_of
from npusweep.ir.operators.expansions.heads import Heads, attend, cached, filled, scalar_input, with_tokens
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.operators.expansions.rotary import angles_at, rotated
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Fact, element_type

# The values of `qk_matmul_output_mode` and `qk_output` that select the scores after the softmax.
_STANDARD_AFTER_SOFTMAX, _GROUPED_AFTER_SOFTMAX = 3, 2


def standard_attention(e: Expander) -> list[Term]:
    query = Heads.of(e.input(0), e.number("q_num_heads", 0))
    key, value = (Heads.of(e.input(index), e.number("kv_num_heads", 0)) for index in (1, 2))
    if e.call.has(4) or e.wants(1) or e.wants(2):
        key, value = cached(e, e.optional(4), key, "keys"), cached(e, e.optional(5), value, "cached_values")
    result, scores, weights = attend(e, query, key, value, [e.optional(3), e.optional(6)])
    after_softmax = e.number("qk_matmul_output_mode", 0) == _STANDARD_AFTER_SOFTMAX
    return [result, key.term, value.term, weights if after_softmax else scores]


class MultiHeadInputs(NamedTuple):
    """The indices of an attention operator's optional inputs.

    `past` is the past key; the past value follows it.
    """

    bias: int
    masks: tuple[int, ...]
    past: int
    # This input is given only if the past and the present cache share a buffer of a fixed size.
    past_length: int


def multi_head_attention(at: MultiHeadInputs, e: Expander) -> list[Term]:
    query, key, value = _unpacked(e, e.number("num_heads"))
    if bias := e.optional(at.bias):
        query, key, value = (_biased(e, heads, bias) for heads in (query, key, value))
    past_key, past_value = e.optional(at.past), e.optional(at.past + 1)
    shares_buffer = past_key is not None and e.call.has(at.past_length)
    length = past_key.shape[2] if past_key and shares_buffer else None
    before = scalar_input(e, at.past_length) if shares_buffer else None
    total = None if before is None else before + key.tokens
    if past_key or e.wants(1) or e.wants(2):
        key, value = (
            cached(e, past_key, key, "keys", length),
            cached(e, past_value, value, "cached_values", length),
        )
    masks = [e.optional(index) for index in at.masks]
    result, scores, _ = attend(e, query, filled(e, key, total), filled(e, value, total), masks)
    if shares_buffer and total is None:
        scores = e.view(scores, resized(scores.shape, 3, e.assume(key.tokens)))
    return [result, key.term, value.term, scores]


def _biased(e: Expander, x: Heads, bias: Term) -> Heads:
    """Add the bias to queries, keys or values.

    A 4-D input, already split into heads, comes from an earlier step and has its bias already.
    """
    if len(x.term.shape) == 4:
        return x
    return x.holding(added(e, x.term, e.view(bias, x.term.shape[-1:])))


def _unpacked(e: Expander, heads: int, kv_heads: int | None = None) -> list[Heads]:
    """Return the query, the key and the value, splitting any input that packs several of them.

    The first input may hold all three, and the second input may hold the key and the value.
    """
    counts = [heads, kv_heads or heads, kv_heads or heads]
    terms = [term for term in (e.input(0), e.optional(1), e.optional(2)) if term is not None]
    if len(terms) < 3:
        packed = terms.pop()
        width = dims.product(packed.shape[2:])
        size = share_of(width, sum(counts[len(terms) :]))
        sizes = [size * count for count in counts[len(terms) :]]
        terms += e.split(e.view(packed, (*packed.shape[:2], width)), -1, sizes, "split")
    return [Heads.of(term, count) for term, count in zip(terms, counts, strict=True)]


def group_query_attention(e: Expander) -> list[Term]:
    query, key, value = _unpacked(e, e.number("num_heads"), e.number("kv_num_heads"))
    query, key = _head_normalised(e, query, 14, "query_norm"), _head_normalised(e, key, 15, "key_norm")
    query, key = _with_positions(e, query, key, 7, e.optional(9))
    past, total = e.optional(3), scalar_input(e, 6)
    length = _present_length(e, past.shape[2], key.tokens, total) if past else None
    key, value = (
        cached(e, past, key, "keys", length),
        cached(e, e.optional(4), value, "cached_values", length),
    )
    keys, values = (_in_reach(e, _unpacked_cache(e, cache), query.tokens, total) for cache in (key, value))
    result, scores, weights = attend(e, query, keys, values, [e.optional(10), e.optional(11)])
    shown = weights if e.number("qk_output", 0) == _GROUPED_AFTER_SOFTMAX else scores
    columns = e.assume(keys.tokens) if total is None else total
    return [result, key.term, value.term, e.view(shown, resized(shown.shape, 3, columns))]


def _head_normalised(e: Expander, x: Heads, scale_index: int, label: str) -> Heads:
    if not e.call.has(scale_index):
        return x
    by_head = e.view(x.term, (x.batch, x.tokens, x.heads, x.size))
    result = normalised(e, "RMSNormalization", by_head, e.input(scale_index), label=label)[0]
    return x.holding(e.view(result, x.term.shape))


def _with_positions(
    e: Expander, query: Heads, key: Heads, tables: int, ids: Term | None
) -> tuple[Heads, Heads]:
    if not e.number("do_rotary", 0):
        return query, key
    angles = angles_at(e, tables, ids, query.tokens)
    return (
        query.holding(rotated(e, query.term, angles, "rotate_query")),
        key.holding(rotated(e, key.term, angles, "rotate_key")),
    )


def _present_length(e: Expander, before: Dim, new: Dim, total: int | None) -> Dim:
    """Return the length of the cache after this step.

    The past cache may be a preallocated buffer with spare room, which only the `total` sequence length
    reveals. If that length is known only at run time, the cache is assumed to grow by the new tokens, unless
    the model declares the present cache to be as long as the past.
    """
    if e.number("sliding_window_cache", 0):
        # onnxruntime refuses a sliding cache shorter than its window, so such a cache was pinned as a growing
        # one.
        too_short = isinstance(before, int) and before < e.number("local_window_size")
        return e.assume(before + new) if too_short else before
    if total is not None and isinstance(before, int):
        return max(total, before)
    declared = e.call.node.outputs[1].shape if e.wants(1) else None
    is_buffer = declared is not None and len(declared) == 4 and before != 0 and declared[2] == before
    return e.assume(before if is_buffer else before + new)


def _in_reach(e: Expander, cache: Heads, queries: Dim, total: int | None) -> Heads:
    """Return the part of the cache that the queries attend to.

    In a sliding cache that part is the union of the queries' windows, which for a long prompt is more than
    the cache keeps. In a cache with spare room, it is the first `total` tokens, if `total` is a constant.
    """
    if not (
        e.number("sliding_window_cache", 0) and isinstance(queries, int) and isinstance(cache.tokens, int)
    ):
        return filled(e, cache, total)
    seen = max(cache.tokens, queries) if total is None else total
    return with_tokens(e, cache, min(seen, e.number("local_window_size") + queries - 1))


def _unpacked_cache(e: Expander, cache: Heads) -> Heads:
    if e.number("kv_cache_bit_width", 0) != 4:
        return cache
    return cache.holding(e.view(cache.term, cache.shape, element_type("INT4")))


def sparse_attention(e: Expander) -> list[Term]:
    """Expand SparseAttention as dense attention, because its block pattern is a mask, which saves no work.

    Its past and present caches always share a buffer.
    """
    query, key, value = _unpacked(e, e.number("num_heads"), e.number("kv_num_heads"))
    query, key = _with_positions(e, query, key, 9, None)
    length, total = e.input(3).shape[2], scalar_input(e, 7)
    key, value = (
        cached(e, e.input(3), key, "keys", length),
        cached(e, e.input(4), value, "cached_values", length),
    )
    return [attend(e, query, filled(e, key, total), filled(e, value, total), []).result, key.term, value.term]


def paged_attention(e: Expander) -> list[Term]:
    query, heads = e.input(0), e.number("num_heads")
    tokens, width = query.shape
    size = share_of(width, heads if e.call.has(1) else heads + 2 * e.number("kv_num_heads"))
    result = Fact(query.dtype, (tokens, heads * (e.number("v_head_size", 0) or size)))
    caches = [Fact(cache.dtype, cache.shape) for cache in (e.optional(3), e.optional(4)) if cache]
    raise NotModelledError("the lengths of its sequences are known only at run time", [result, *caches])
