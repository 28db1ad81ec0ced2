"""Expansions of the operators that carry a state from token to token."""

from npusweep.ir.operators.expansions.expander import (
    Expander,
    NotModelledError,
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


def dynamic_quantize_lstm(e: Expander) -> list[Term]:
    """Expand DynamicQuantizeLSTM, whose weights are stored transposed, to a quantisation and an LSTM."""
    x = e.input(0)
    (steps, batch, _), (directions, hidden, _) = x.shape, e.input(2).shape
    weights = [
        e.packed(index, (directions, *e.input(index).shape[:0:-1]), e.input(index).dtype) for index in (1, 2)
    ]
    state = Fact(x.dtype, (directions, batch, hidden))
    outputs = [Fact(x.dtype, (steps, directions, batch, hidden)), state, state]
    return e.emit("LSTM", [quantised_on_the_fly(e, x), *weights, *map(e.optional, range(3, 8))], outputs)


def causal_conv_with_state(e: Expander) -> list[Term]:
    """Expand a causal convolution to a depthwise Conv over the tokens in its state and the new tokens.

    The last few tokens become the next state.
    """
    x, weight, past = e.input(0), e.input(1), e.optional(3)
    if len(weight.shape) != 3 or e.number("state_window", 0) or e.number("input_channels", 0):
        whole = [] if e.number("input_channels", 0) else [Fact(x.dtype, x.shape)]
        raise NotModelledError(
            "only a 1-D kernel without `state_window` or `input_channels` is modelled", whole
        )
    axis = 1 if e.number("channels_last", 0) else 2
    carried = _less(weight.shape[2], 1) * e.number("dilation", 1)
    joined = e.op("Concat", past, x, label="history", axis=axis) if past else x
    state = e.op("Slice", joined, label="state", shape=resized(x.shape, axis, carried))
    if axis == 2:
        return [_depthwise(e, joined, weight, e.optional(2), x.shape[2]), state]
    flat = e.view(joined, (*joined.shape[:2], weight.shape[0]))
    return [e.view(_depthwise_over_tokens(e, flat, weight, e.optional(2), x.shape[1]), x.shape), state]


def packed_causal_conv(e: Expander) -> list[Term]:
    """Expand a causal convolution over sequences that are packed end to end as [tokens, channels].

    The sequences are timed as one long sequence.
    """
    x, weight, past = e.input(0), e.input(1), e.input(4)
    if e.call.has(6):
        known = [Fact(x.dtype, x.shape), Fact(past.dtype, past.shape)]
        raise NotModelledError("a kernel that changes with each token is not modelled", known)
    state = e.op("Concat", past, x, label="state", shape=past.shape, axis=2)
    result = _depthwise_over_tokens(e, e.view(x, (1, *x.shape)), weight, e.optional(3), x.shape[0])
    return [e.view(result, x.shape), state]


def _depthwise_over_tokens(e: Expander, x: Term, weight: Term, bias: Term | None, tokens: Dim) -> Term:
    """Add a depthwise convolution along the tokens, whose input and result are [batch, tokens, channels]."""
    source = e.op("Transpose", x, label="channels_first", perm=[0, 2, 1])
    return e.op(
        "Transpose", _depthwise(e, source, weight, bias, tokens), label="channels_last", perm=[0, 2, 1]
    )


def _depthwise(e: Expander, x: Term, weight: Term, bias: Term | None, tokens: Dim) -> Term:
    channels, dilations = weight.shape[0], [e.number("dilation", 1)]
    if not isinstance(channels, int):
        raise NotKnownError
    require_equal(x.shape[1], channels)
    shape = (x.shape[0], channels, tokens)
    result = e.op("Conv", x, weight, bias, shape=shape, group=channels, dilations=dilations)
    return activated(e, result, e.text("activation"))


def linear_attention(e: Expander) -> list[Term]:
    heads, kv_heads = e.number("q_num_heads"), e.number("kv_num_heads")
    query, value = Heads.of(e.input(0), heads), Heads.of(e.input(2), kv_heads)
    result = Fact(query.term.dtype, (query.batch, query.tokens, max(heads, kv_heads) * value.size))
    if e.number("state_window", 0):
        raise NotModelledError("the attribute `state_window` is not modelled", [result])
    state = e.optional(3) or Term(Fact(result.dtype, (value.batch, kv_heads, query.size, value.size)))
    return _through_state(e, query._replace(heads=max(heads, kv_heads)), e.input(1), value, state, result)


def gated_delta_net(e: Expander) -> list[Term]:
    """Expand GatedDeltaNet: linear attention on [tokens, heads, size], with an optional batch axis."""
    query, state = e.input(0), e.optional(6)
    if e.call.has(1):
        key, value = e.input(1), e.input(2)
        (*leading, heads, value_size), key_size = value.shape, key.shape[-1]
    else:
        (*leading, width), (_, heads, value_size, key_size) = query.shape, e.input(6).shape
        shared = share_of(_less(width, heads * value_size), 2)
        query, key, value = e.split(query, -1, [shared, shared, heads * value_size], "split")
    batch, tokens = leading if len(leading) == 2 else (1, *leading)
    sequences = _less(e.input(3).shape[0], 1) if e.call.has(3) else batch
    state = state or Term(Fact(element_type("FLOAT"), (sequences, heads, value_size, key_size)))
    result = Fact(query.dtype, (*leading, heads, value_size))
    queries, values = (
        Heads(query, batch, heads, tokens, key_size),
        Heads(value, batch, heads, tokens, value_size),
    )
    return _through_state(e, queries, key, values, state, result)


def _through_state(
    e: Expander, query: Heads, key: Term, value: Heads, state: Term, result: Fact
) -> list[Term]:
    """Add the parts of linear attention, and return its result and its new state.

    Each token adds key ⊗ value to its head's state, which the query then reads. The delta rules first read
    the state with the key. All tokens are timed together, as one chunk.
    """
    rule, update = e.text("update_rule", "gated_delta"), value.term
    if "gated" in rule:
        state = e.op("Mul", state, e.op("Exp", e.input(4), label="decay"), label="forget", shape=state.shape)
    if "delta" in rule:
        recalled = e.product(key, state, value.shape, query.size, "recall", Fact(key.dtype, update.shape))
        error = e.op("Sub", update, recalled, label="error")
        update = e.op("Mul", error, e.input(5), label="rate", shape=update.shape)
    grid = (value.batch, value.heads, query.size, value.size)
    change = e.product(key, update, grid, value.tokens, "update", Fact(state.dtype, state.shape))
    state = added(e, change, state, "state")
    return [
        e.product(query.term, state, resized(query.shape, 3, value.size), query.size, result=result),
        state,
    ]


def linear_attention_gate(e: Expander) -> list[Term | None]:
    softened = e.op("Softplus", added(e, e.input(0), e.input(1)))
    rate = e.optional(3)
    return [e.op("Mul", softened, e.input(2), label="decay"), rate and e.op("Sigmoid", rate, label="rate")]


def _less(size: Dim, amount: Dim) -> Dim:
    return size - amount if isinstance(size, int) and isinstance(amount, int) else dims.unknown()
