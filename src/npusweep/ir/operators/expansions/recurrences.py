"""Spellings of the operators that carry a state from token to token."""

from npusweep.ir.operators.expansions.expander import (
    NotModelledError,
    Speller,
    Term,
    require_equal,
    resized,
    share_of,
)
from npusweep.ir.operators.expansions.heads import Heads
from npusweep.ir.operators.expansions.pointwise import activated, added, quantised_on_the_fly
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Fact, NotKnownError, element_type


def dynamic_quantize_lstm(s: Speller) -> list[Term]:
    """It stores its weights transposed."""
    x = s.input(0)
    (steps, batch, _), (directions, hidden, _) = x.shape, s.input(2).shape
    weights = [
        s.packed(index, (directions, *s.input(index).shape[:0:-1]), s.input(index).dtype) for index in (1, 2)
    ]
    state = Fact(x.dtype, (directions, batch, hidden))
    outputs = [Fact(x.dtype, (steps, directions, batch, hidden)), state, state]
    return s.emit("LSTM", [quantised_on_the_fly(s, x), *weights, *map(s.optional, range(3, 8))], outputs)


def causal_conv_with_state(s: Speller) -> list[Term]:
    """A depthwise convolution over the carried tokens and the new ones, whose last few are carried on."""
    x, weight, past = s.input(0), s.input(1), s.optional(3)
    if len(weight.shape) != 3 or s.number("state_window", 0) or s.number("input_channels", 0):
        whole = [] if s.number("input_channels", 0) else [Fact(x.dtype, x.shape)]
        raise NotModelledError("only its plain form over one axis is modelled", whole)
    axis = 1 if s.number("channels_last", 0) else 2
    carried = _less(weight.shape[2], 1) * s.number("dilation", 1)
    joined = s.op("Concat", past, x, label="history", axis=axis) if past else x
    state = s.op("Slice", joined, label="state", shape=resized(x.shape, axis, carried))
    if axis == 2:
        return [_depthwise(s, joined, weight, s.optional(2), x.shape[2]), state]
    flat = s.view(joined, (*joined.shape[:2], weight.shape[0]))
    return [s.view(_depthwise_over_tokens(s, flat, weight, s.optional(2), x.shape[1]), x.shape), state]


def packed_causal_conv(s: Speller) -> list[Term]:
    """The sequences lie end to end, as [tokens, channels], and are costed as one."""
    x, weight, past = s.input(0), s.input(1), s.input(4)
    if s.call.has(6):
        known = [Fact(x.dtype, x.shape), Fact(past.dtype, past.shape)]
        raise NotModelledError("a kernel that changes with each token is not modelled", known)
    state = s.op("Concat", past, x, label="state", shape=past.shape, axis=2)
    result = _depthwise_over_tokens(s, s.view(x, (1, *x.shape)), weight, s.optional(3), x.shape[0])
    return [s.view(result, x.shape), state]


def _depthwise_over_tokens(s: Speller, x: Term, weight: Term, bias: Term | None, tokens: Dim) -> Term:
    """From and to [batch, tokens, channels]."""
    source = s.op("Transpose", x, label="channels_first", perm=[0, 2, 1])
    return s.op(
        "Transpose", _depthwise(s, source, weight, bias, tokens), label="channels_last", perm=[0, 2, 1]
    )


def _depthwise(s: Speller, x: Term, weight: Term, bias: Term | None, tokens: Dim) -> Term:
    channels, dilations = weight.shape[0], [s.number("dilation", 1)]
    if not isinstance(channels, int):
        raise NotKnownError
    require_equal(x.shape[1], channels)
    shape = (x.shape[0], channels, tokens)
    result = s.op("Conv", x, weight, bias, shape=shape, group=channels, dilations=dilations)
    return activated(s, result, s.text("activation"))


def linear_attention(s: Speller) -> list[Term]:
    heads, kv_heads = s.number("q_num_heads"), s.number("kv_num_heads")
    query, value = Heads.of(s.input(0), heads), Heads.of(s.input(2), kv_heads)
    result = Fact(query.term.dtype, (query.batch, query.tokens, max(heads, kv_heads) * value.size))
    if s.number("state_window", 0):
        raise NotModelledError("a window of states is not modelled", [result])
    state = s.optional(3) or Term(Fact(result.dtype, (value.batch, kv_heads, query.size, value.size)))
    return _through_state(s, query._replace(heads=max(heads, kv_heads)), s.input(1), value, state, result)


def gated_delta_net(s: Speller) -> list[Term]:
    """Linear attention on [tokens, heads, size], with or without a batch axis in front."""
    query, state = s.input(0), s.optional(6)
    if s.call.has(1):
        key, value = s.input(1), s.input(2)
        (*leading, heads, value_size), key_size = value.shape, key.shape[-1]
    else:
        (*leading, width), (_, heads, value_size, key_size) = query.shape, s.input(6).shape
        shared = share_of(_less(width, heads * value_size), 2)
        query, key, value = s.split(query, -1, [shared, shared, heads * value_size], "split")
    batch, tokens = leading if len(leading) == 2 else (1, *leading)
    sequences = _less(s.input(3).shape[0], 1) if s.call.has(3) else batch
    state = state or Term(Fact(element_type("FLOAT"), (sequences, heads, value_size, key_size)))
    result = Fact(query.dtype, (*leading, heads, value_size))
    queries, values = (
        Heads(query, batch, heads, tokens, key_size),
        Heads(value, batch, heads, tokens, value_size),
    )
    return _through_state(s, queries, key, values, state, result)


def _through_state(
    s: Speller, query: Heads, key: Term, value: Heads, state: Term, result: Fact
) -> list[Term]:
    """Each token adds key ⊗ value to its head's state, which the query then reads.

    The delta rules first read the state with the key. All tokens are costed together, as one chunk.
    """
    rule, update = s.text("update_rule", "gated_delta"), value.term
    if "gated" in rule:
        state = s.op("Mul", state, s.op("Exp", s.input(4), label="decay"), label="forget", shape=state.shape)
    if "delta" in rule:
        recalled = s.product(key, state, value.shape, query.size, "recall", Fact(key.dtype, update.shape))
        error = s.op("Sub", update, recalled, label="error")
        update = s.op("Mul", error, s.input(5), label="rate", shape=update.shape)
    grid = (value.batch, value.heads, query.size, value.size)
    change = s.product(key, update, grid, value.tokens, "update", Fact(state.dtype, state.shape))
    state = added(s, change, state, "state")
    return [
        s.product(query.term, state, resized(query.shape, 3, value.size), query.size, result=result),
        state,
    ]


def linear_attention_gate(s: Speller) -> list[Term | None]:
    softened = s.op("Softplus", added(s, s.input(0), s.input(1)))
    rate = s.optional(3)
    return [s.op("Mul", softened, s.input(2), label="decay"), rate and s.op("Sigmoid", rate, label="rate")]


def _less(size: Dim, amount: Dim) -> Dim:
    return size - amount if isinstance(size, int) and isinstance(amount, int) else dims.unknown()
