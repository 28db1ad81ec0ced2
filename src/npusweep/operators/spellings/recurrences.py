"""Spellings of the operators that carry a state from token to token."""

from npusweep.operators.spellings.heads import Heads
from npusweep.operators.spellings.pointwise import activated, added, quantised_on_the_fly
from npusweep.operators.spellings.speller import NotModelledError, Speller, Term, resized
from npusweep.shapes.facts import Fact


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
    if s.number("ndim", 1) != 1 or s.number("state_window", 0) or s.number("input_channels", 0):
        whole = [] if s.number("input_channels", 0) else [Fact(x.dtype, x.shape)]
        raise NotModelledError("only its plain form over one axis is modelled", whole)
    channels, _, taps = weight.shape
    dilation, axis = s.number("dilation", 1), 1 if s.number("channels_last", 0) else 2
    if not isinstance(channels, int) or not isinstance(taps, int):
        raise ValueError("the weight has no fixed shape")
    carried = (taps - 1) * dilation
    joined = s.op("Concat", past, x, label="history", axis=axis) if past else x
    state = s.op("Slice", joined, label="state", shape=resized(x.shape, axis, carried))
    if axis == 1:
        flat = s.view(joined, (*joined.shape[:2], channels))
        joined = s.op("Transpose", flat, label="channels_first", perm=[0, 2, 1])
    shape = (x.shape[0], channels, x.shape[axis])
    result = s.op("Conv", joined, weight, s.optional(2), shape=shape, group=channels, dilations=[dilation])
    result = activated(s, result, s.text("activation"))
    if axis == 1:
        result = s.view(s.op("Transpose", result, label="channels_last", perm=[0, 2, 1]), x.shape)
    return [result, state]


def linear_attention(s: Speller) -> list[Term]:
    """Each token adds key ⊗ value to its head's state, which the query then reads.

    The delta rules first read the state with the key. All tokens are costed together, as one chunk.
    """
    heads, kv_heads = s.number("q_num_heads"), s.number("kv_num_heads")
    query, value, key = Heads.of(s.input(0), heads), Heads.of(s.input(2), kv_heads), s.input(1)
    grid = (value.batch, kv_heads, query.size, value.size)
    result = Fact(query.term.dtype, (query.batch, query.tokens, max(heads, kv_heads) * value.size))
    if s.number("state_window", 0):
        raise NotModelledError("a window of states is not modelled", [result])
    rule, state, update = s.text("update_rule", "gated_delta"), s.optional(3), value.term
    state = state or Term(Fact(key.dtype, grid))
    if "gated" in rule:
        state = s.op("Mul", state, s.op("Exp", s.input(4), label="decay"), label="forget", shape=grid)
    if "delta" in rule:
        recalled = s.product(key, state, value.shape, query.size, "recall", Fact(key.dtype, update.shape))
        error = s.op("Sub", update, recalled, label="error")
        update = s.op("Mul", error, s.input(5), label="rate", shape=update.shape)
    change = s.product(key, update, grid, value.tokens, "update", Fact(state.dtype, grid))
    state = added(s, change, state, "state")
    read = (query.batch, max(heads, kv_heads), query.tokens, value.size)
    return [s.product(query.term, state, read, query.size, result=result), state]


def linear_attention_gate(s: Speller) -> list[Term | None]:
    softened = s.op("Softplus", added(s, s.input(0), s.input(1)))
    rate = s.optional(3)
    return [s.op("Mul", softened, s.input(2), label="decay"), rate and s.op("Sigmoid", rate, label="rate")]
