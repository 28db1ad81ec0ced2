"""Steps shared by attention operators: heads, the key-value cache, and two products around a softmax.

A product reads each head in place with strides, so nothing is transposed and grouped heads are not copied.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

from npusweep.ir.operators.expansions.expander import Expander, Term, require_equal, resized, share_of
from npusweep.ir.shapes.dims import Dim, SymbolicShape
from npusweep.ir.shapes.facts import Fact


class Heads(NamedTuple):
    """Queries, keys or values with their logical sizes, whatever the layout of `term` is."""

    term: Term
    batch: Dim
    heads: Dim
    tokens: Dim
    size: Dim

    @classmethod
    def of(cls, term: Term, heads: int) -> Self:
        """Read the sizes from a term shaped [batch, heads, tokens, size] or [batch, tokens, heads × size]."""
        if len(term.shape) == 4:
            return cls(term, *term.shape)
        batch, tokens, width = term.shape
        return cls(term, batch, heads, tokens, share_of(width, heads))

    @property
    def shape(self) -> SymbolicShape:
        return self.batch, self.heads, self.tokens, self.size

    def holding(self, term: Term) -> "Heads":
        return self._replace(term=term)


class Attended(NamedTuple):
    result: Term
    # The attention scores before the softmax, and the attention weights after it.
    scores: Term
    weights: Term


def cached(e: Expander, past: Term | None, new: Heads, label: str, length: Dim | None = None) -> Heads:
    """Append the new keys or values to the past cache, and return the present cache.

    Its length is `length` if that is given, and otherwise the past tokens plus the new tokens.
    """
    if past is None:
        return new.holding(e.view(new.term, new.shape))
    _, heads, before, _ = past.shape
    require_equal(heads, new.heads)
    length = before + new.tokens if length is None else length
    # The cache may have a narrower type than the new tokens, and may pack two values into a byte.
    entry = e.view(new.term, (new.batch, new.heads, new.tokens, past.shape[3]), past.dtype)
    if before == 0 and length == new.tokens:
        return new.holding(entry)
    present = e.op("Concat", past, entry, label=label, shape=resized(entry.shape, 2, length), axis=2)
    return new._replace(term=present, tokens=length)


def filled(e: Expander, cache: Heads, tokens: Dim | None) -> Heads:
    """Return the first `tokens` entries of a preallocated cache, or all of it if `tokens` is unknown."""
    if not (isinstance(tokens, int) and isinstance(cache.tokens, int) and 0 < tokens < cache.tokens):
        return cache
    return with_tokens(e, cache, tokens)


def with_tokens(e: Expander, cache: Heads, tokens: int) -> Heads:
    return cache._replace(term=e.view(cache.term, resized(cache.term.shape, 2, tokens)), tokens=tokens)


def scalar_input(e: Expander, index: int) -> int | None:
    known = e.call.fact(index).array if e.call.has(index) else None
    return None if known is None else int(known.item())


def attend(e: Expander, query: Heads, key: Heads, value: Heads, masks: Sequence[Term | None]) -> Attended:
    """Add the two matrix products and the softmax of attention.

    Every query is multiplied with every key, so a mask saves no work, even a causal one.
    """
    require_equal(query.size, key.size)
    require_equal(key.tokens, value.tokens)
    share_of(query.heads, key.heads)
    scores = e.product(query.term, key.term, resized(query.shape, 3, key.tokens), query.size)
    capped = e.op("Tanh", scores, label="softcap") if e.call.attribute("softcap") else scores
    weights = e.op("Softmax", capped, *filter(None, masks), label="softmax", shape=scores.shape)
    grid = resized(query.shape, 3, value.size)
    shape = grid if len(query.term.shape) == 4 else (query.batch, query.tokens, query.heads * value.size)
    result = e.product(weights, value.term, grid, key.tokens, "values", Fact(scores.dtype, shape))
    return Attended(result, scores, weights)
