"""Expansions of the mixture-of-experts operators.

Each matrix product has one row for every token and expert that the token chose. Tokens are assumed to choose
different experts, so a product reads the weights of as many experts as it has rows, up to all of them. The
weights of all experts count as stored.
"""

from collections.abc import Callable

from npusweep.ir.operators.expansions.expander import (
    Expander,
    NotModelledError,
    Term,
    require_equal,
    share_of,
)
from npusweep.ir.operators.expansions.matrix_products import PACKED_TYPES
from npusweep.ir.operators.expansions.pointwise import activated, added, gated, halves
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.dims import Dim
from npusweep.ir.shapes.facts import Fact, element_type

# The activations that gate one projection by another, each with the function that it applies to the gate.
_GATES = {"swiglu": "silu", "geglu": "gelu"}
_FLOAT_TYPES = {"fp4": "FLOAT4E2M1", "nvfp4": "FLOAT4E2M1", "wfp4afp8": "FLOAT4E2M1", "fp8": "FLOAT8E4M3FN"}

# A function that returns the weight and bias of expert layer 1, 2 or 3, given the width of that layer's
# input. It returns None if the node has no such layer.
Layers = Callable[[int, Dim], tuple[Term, Term | None] | None]


def mixture(e: Expander) -> list[Term]:
    def layer(number: int, depth: Dim) -> tuple[Term, Term | None] | None:
        if (stored := e.optional(2 * number)) is None:
            return None
        experts = stored.shape[0]
        shape = (experts, depth, share_of(dims.product(stored.shape[1:]), depth))
        return e.packed(2 * number, shape, stored.dtype), e.optional(2 * number + 1)

    return [_mixed(e, layer)]


def quantised_mixture(e: Expander) -> list[Term]:
    def layer(number: int, depth: Dim) -> tuple[Term, Term | None] | None:
        at = 3 * number - 1
        if (stored := e.optional(at)) is None:
            return None
        bits = e.number(f"fc{number}_expert_weight_bits", e.number("expert_weight_bits", 4))
        type_name = _FLOAT_TYPES.get(e.text("quant_type", "int")) or PACKED_TYPES.get(bits)
        if type_name is None:
            x = e.input(0)
            raise NotModelledError(
                f"npusweep has no type for weights of {bits} bits", [Fact(x.dtype, x.shape)]
            )
        dtype = element_type(type_name)
        values = dims.product(stored.shape[1:]) * (8 // dtype.bitwidth)
        shape = (stored.shape[0], depth, share_of(values, depth))
        return e.packed(at, shape, dtype, at + 1, 10 + number), e.optional(at + 2)

    return [_mixed(e, layer)]


def _mixed(e: Expander, layers: Layers) -> Term:
    x, router = e.input(0), e.input(1)
    tokens, width = dims.product(x.shape[:-1]), x.shape[-1]
    rows = tokens * e.number("k", 1)
    probabilities = e.op("Softmax", router, label="routing")
    shares = e.op("ReduceMax", probabilities, label="choice", shape=(rows, 1), axes=[1])
    routed = e.op("Gather", x, shares, label="dispatch", shape=(rows, width))

    def through(number: int, source: Term, label: str) -> Term | None:
        if (layer := layers(number, source.shape[-1])) is None:
            return None
        weight, bias = layer
        experts, depth, columns = weight.shape
        reached = min(experts, rows) if isinstance(experts, int) and isinstance(rows, int) else experts
        share = reached / experts if isinstance(reached, int) and isinstance(experts, int) and reached else 1
        read = e.view(weight, (reached, depth, columns))
        product = e.product(source, read, (rows, columns), depth, label, read_share=share)
        return added(e, product, bias, f"fc{number}_bias")

    first, third = through(1, routed, ""), through(3, routed, "fc3")
    if first is None:
        raise ValueError("the experts have no first layer")
    activation = e.text("activation_type", "relu")
    if third is None and activation in _GATES:
        first, third = halves(e, first)
    function = _GATES.get(activation, activation)
    second = through(2, gated(e, first, third, function) if third else activated(e, first, function), "fc2")
    if second is None:
        raise ValueError("the experts have no second layer")
    require_equal(second.shape[-1], width)
    weighted = e.op("Mul", second, shares, label="weighting", shape=second.shape)
    return e.view(e.op("ReduceSum", weighted, label="sum", shape=(tokens, width), axes=[0]), x.shape)
