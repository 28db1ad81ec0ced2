"""Spellings of the attention operators that take queries, keys and values that are already projected."""

from typing import NamedTuple

from npusweep.ir.operators.expansions.expander import NotModelledError, Speller, Term, resized, share_of
from npusweep.ir.operators.expansions.heads import Heads, attend, cached, filled, scalar_input, with_tokens
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import added
from npusweep.ir.operators.expansions.rotary import angles_at, rotated
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Fact, element_type

# The values of the attributes that ask for the scores as they are after the softmax.
_STANDARD_AFTER_SOFTMAX, _GROUPED_AFTER_SOFTMAX = 3, 2


def standard_attention(s: Speller) -> list[Term]:
    query = Heads.of(s.input(0), s.number("q_num_heads", 0))
    key, value = (Heads.of(s.input(index), s.number("kv_num_heads", 0)) for index in (1, 2))
    if s.call.has(4) or s.wants(1) or s.wants(2):
        key, value = cached(s, s.optional(4), key, "keys"), cached(s, s.optional(5), value, "cached_values")
    result, scores, weights = attend(s, query, key, value, [s.optional(3), s.optional(6)])
    after_softmax = s.number("qk_matmul_output_mode", 0) == _STANDARD_AFTER_SOFTMAX
    return [result, key.term, value.term, weights if after_softmax else scores]


class MultiHeadInputs(NamedTuple):
    """Where an operator has its optional inputs. The past key and value are next to each other."""

    bias: int
    masks: tuple[int, ...]
    past: int
    # Given only if the past and the present share a buffer of a fixed size.
    past_length: int


def multi_head_attention(at: MultiHeadInputs, s: Speller) -> list[Term]:
    query, key, value = _unpacked(s, s.number("num_heads"))
    if bias := s.optional(at.bias):
        query, key, value = (_biased(s, heads, bias) for heads in (query, key, value))
    past_key, past_value = s.optional(at.past), s.optional(at.past + 1)
    shares_buffer = past_key is not None and s.call.has(at.past_length)
    length = past_key.shape[2] if past_key and shares_buffer else None
    before = scalar_input(s, at.past_length) if shares_buffer else None
    total = None if before is None else before + key.tokens
    if past_key or s.wants(1) or s.wants(2):
        key, value = (
            cached(s, past_key, key, "keys", length),
            cached(s, past_value, value, "cached_values", length),
        )
    masks = [s.optional(index) for index in at.masks]
    result, scores, _ = attend(s, query, filled(s, key, total), filled(s, value, total), masks)
    if shares_buffer and total is None:
        scores = s.view(scores, resized(scores.shape, 3, s.assume(key.tokens)))
    return [result, key.term, value.term, scores]


def _biased(s: Speller, x: Heads, bias: Term) -> Heads:
    """Keys and values that come head by head are an earlier step's, and have their bias already."""
    if len(x.term.shape) == 4:
        return x
    return x.holding(added(s, x.term, s.view(bias, x.term.shape[-1:])))


def _unpacked(s: Speller, heads: int, kv_heads: int | None = None) -> list[Heads]:
    """Query, key and value, of which the first input may hold all three and the second the last two."""
    counts = [heads, kv_heads or heads, kv_heads or heads]
    terms = [term for term in (s.input(0), s.optional(1), s.optional(2)) if term is not None]
    if len(terms) < 3:
        packed = terms.pop()
        width = dims.product(packed.shape[2:])
        size = share_of(width, sum(counts[len(terms) :]))
        sizes = [size * count for count in counts[len(terms) :]]
        terms += s.split(s.view(packed, (*packed.shape[:2], width)), -1, sizes, "split")
    return [Heads.of(term, count) for term, count in zip(terms, counts, strict=True)]


def group_query_attention(s: Speller) -> list[Term]:
    query, key, value = _unpacked(s, s.number("num_heads"), s.number("kv_num_heads"))
    query, key = _head_normalised(s, query, 14, "query_norm"), _head_normalised(s, key, 15, "key_norm")
    query, key = _with_positions(s, query, key, 7, s.optional(9))
    past, total = s.optional(3), scalar_input(s, 6)
    length = _present_length(s, past.shape[2], key.tokens, total) if past else None
    key, value = (
        cached(s, past, key, "keys", length),
        cached(s, s.optional(4), value, "cached_values", length),
    )
    keys, values = (_in_reach(s, _unpacked_cache(s, cache), query.tokens, total) for cache in (key, value))
    result, scores, weights = attend(s, query, keys, values, [s.optional(10), s.optional(11)])
    shown = weights if s.number("qk_output", 0) == _GROUPED_AFTER_SOFTMAX else scores
    columns = s.assume(keys.tokens) if total is None else total
    return [result, key.term, value.term, s.view(shown, resized(shown.shape, 3, columns))]


def _head_normalised(s: Speller, x: Heads, scale_index: int, label: str) -> Heads:
    if not s.call.has(scale_index):
        return x
    by_head = s.view(x.term, (x.batch, x.tokens, x.heads, x.size))
    result = normalised(s, "RMSNormalization", by_head, s.input(scale_index), label=label)[0]
    return x.holding(s.view(result, x.term.shape))


def _with_positions(
    s: Speller, query: Heads, key: Heads, tables: int, ids: Term | None
) -> tuple[Heads, Heads]:
    if not s.number("do_rotary", 0):
        return query, key
    angles = angles_at(s, tables, ids, query.tokens)
    return (
        query.holding(rotated(s, query.term, angles, "rotate_query")),
        key.holding(rotated(s, key.term, angles, "rotate_key")),
    )


def _present_length(s: Speller, before: Dim, new: Dim, total: int | None) -> Dim:
    """The past may be a buffer with room to spare, which only the total length shows."""
    if s.number("sliding_window_cache", 0):
        # The runtime refuses a past that is shorter than the window, so it was pinned as one that grows.
        too_short = isinstance(before, int) and before < s.number("local_window_size")
        return s.assume(before + new) if too_short else before
    if total is not None and isinstance(before, int):
        return max(total, before)
    declared = s.call.node.outputs[1].shape if s.wants(1) else None
    is_buffer = declared is not None and len(declared) == 4 and before != 0 and declared[2] == before
    return s.assume(before if is_buffer else before + new)


def _in_reach(s: Speller, cache: Heads, queries: Dim, total: int | None) -> Heads:
    """Of a sliding cache, the queries' windows. For a long prompt they span more than the cache keeps."""
    if not (
        s.number("sliding_window_cache", 0) and isinstance(queries, int) and isinstance(cache.tokens, int)
    ):
        return filled(s, cache, total)
    seen = max(cache.tokens, queries) if total is None else total
    return with_tokens(s, cache, min(seen, s.number("local_window_size") + queries - 1))


def _unpacked_cache(s: Speller, cache: Heads) -> Heads:
    if s.number("kv_cache_bit_width", 0) != 4:
        return cache
    return cache.holding(s.view(cache.term, cache.shape, element_type("INT4")))


def sparse_attention(s: Speller) -> list[Term]:
    """Its blocks are a mask like any other. The past and the present always share a buffer."""
    query, key, value = _unpacked(s, s.number("num_heads"), s.number("kv_num_heads"))
    query, key = _with_positions(s, query, key, 9, None)
    length, total = s.input(3).shape[2], scalar_input(s, 7)
    key, value = (
        cached(s, s.input(3), key, "keys", length),
        cached(s, s.input(4), value, "cached_values", length),
    )
    return [attend(s, query, filled(s, key, total), filled(s, value, total), []).result, key.term, value.term]


def paged_attention(s: Speller) -> list[Term]:
    query, heads = s.input(0), s.number("num_heads")
    tokens, width = query.shape
    size = share_of(width, heads if s.call.has(1) else heads + 2 * s.number("kv_num_heads"))
    result = Fact(query.dtype, (tokens, heads * (s.number("v_head_size", 0) or size)))
    caches = [Fact(cache.dtype, cache.shape) for cache in (s.optional(3), s.optional(4)) if cache]
    raise NotModelledError("the lengths of its sequences are known only at run time", [result, *caches])
