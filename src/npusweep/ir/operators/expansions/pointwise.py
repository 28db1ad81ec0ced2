"""Biases, activations and gates: the final steps of many expansions, and the operators made of them."""

from npusweep.ir.operators import kinds
from npusweep.ir.operators.expansions.expander import Expander, Term, share_of
from npusweep.ir.operators.gated_activations import GATES
from npusweep.ir.shapes.facts import Fact, element_type

# The activations that a layer's output stage applies, by their lower-case names in onnxruntime's attributes.
_ACTIVATIONS = {
    op.lower(): op
    for op in (
        *("Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Relu", "Selu", "Sigmoid"),
        *("Softplus", "Softsign", "Tanh", "ThresholdedRelu"),
    )
} | {"fastgelu": "Gelu", "parametricsoftplus": "Softplus", "scaledtanh": "Tanh"}
# The activations that expand to x × f(x), as exporters write them, each with its function f.
_SELF_GATED = {**dict.fromkeys(("quickgelu", "silu", "swish"), GATES["Swish"]), "relu2": ("Relu",)}
_QUICK_GELU_ALPHA = 1.702
_NO_ACTIVATION = ("", "none", "identity")


def activated(e: Expander, x: Term, name: str, label: str = "activation") -> Term:
    key = name.lower()
    if key in _NO_ACTIVATION:
        return x
    if key in _SELF_GATED:
        (gate,) = _SELF_GATED[key]
        return e.op("Mul", x, e.op(gate, x, label=f"{label}_gate".lstrip("_")), label=label)
    if key == "clip":
        bounds = zip(("min", "max"), e.call.attribute("activation_params", ()), strict=False)
        return e.op("Clip", x, label=label, **dict(bounds))
    if key in _ACTIVATIONS:
        return e.op(_ACTIVATIONS[key], x, label=label)
    unknown = kinds.Opaque(f"npusweep has no model of the activation '{name}'")
    return e.emit(name, [x], [Fact(x.dtype, x.shape)], label, lambda *_: unknown)[0]


def added(e: Expander, x: Term, other: Term | None, label: str = "bias") -> Term:
    """Return `x` plus an operand that doesn't change its shape, or `x` itself if the operand is None."""
    return x if other is None else e.op("Add", x, other, label=label, shape=x.shape)


def quantised_on_the_fly(e: Expander, x: Term) -> Term:
    return e.op("DynamicQuantizeLinear", x, label="quantize", shape=x.shape, dtype=element_type("UINT8"))


def halves(e: Expander, x: Term, label: str = "halves") -> list[Term]:
    return e.split(x, -1, [share_of(x.shape[-1], 2)] * 2, label)


def gated(e: Expander, gate: Term, linear: Term, activation: str, label: str = "gate") -> Term:
    return e.op("Mul", activated(e, gate, activation), linear, label=label)


def gelu(e: Expander) -> list[Term]:
    """Expand a GELU with an optional bias. The exact and the approximate forms cost the same."""
    return [e.op("Gelu", added(e, e.input(0), e.optional(1)))]


def silu(e: Expander) -> list[Term]:
    return [activated(e, e.input(0), "silu", label="")]


def quick_gelu(e: Expander) -> list[Term]:
    """Expand QuickGelu to x × Sigmoid(alpha × x), which is SiLU if alpha is 1."""
    x = e.input(0)
    if e.call.attribute("alpha", _QUICK_GELU_ALPHA) == 1:
        return silu(e)
    scaled = e.op("Mul", x, Term(Fact(x.dtype, ())), label="scale")
    return [e.op("Mul", x, e.op("Sigmoid", scaled, label="gate"))]


def bias_add(e: Expander) -> list[Term]:
    return [e.op("Add", added(e, e.input(0), e.input(1)), e.input(2))]


def bias_softmax(e: Expander) -> list[Term]:
    x = added(e, e.input(0), e.input(1))
    softmax = kinds.Softmax(tuple(range(e.call.axis(1), len(x.shape))))
    return e.emit("Softmax", [x], [x.fact], kind=lambda *_: softmax)


def bias_dropout(e: Expander) -> list[Term]:
    """Expand BiasDropout to its additions. Nothing is dropped at inference, so the mask is a constant."""
    total = added(e, added(e, e.input(0), e.input(1), ""), e.optional(2), "residual")
    return [total, Term(Fact(element_type("BOOL"), total.shape))]


def bias_split_gelu(e: Expander) -> list[Term]:
    linear, gate = halves(e, added(e, e.input(0), e.input(1)))
    return [gated(e, gate, linear, "gelu", label="")]


def swiglu(e: Expander) -> list[Term]:
    gate, linear = (e.input(0), e.input(1)) if e.call.has(1) else halves(e, e.input(0))
    return [gated(e, gate, linear, "silu", label="")]


def gated_add(e: Expander) -> list[Term]:
    gate = e.input(2)
    if projection := e.optional(3):
        gate = activated(e, e.op("MatMul", gate, projection, label="projection"), "sigmoid")
    return [e.op("Add", e.input(0), e.op("Mul", e.input(1), gate, label="gate"))]


def quantised_where(e: Expander) -> list[Term]:
    return [e.op("Where", e.input(0), e.input(1), e.input(4), dtype=e.input(1).dtype)]


def first_input_only(op_type: str, e: Expander) -> list[Term]:
    """Expand a quantised operator to `op_type` on its first input.

    Its other inputs are scales and zero points.
    """
    return [e.op(op_type, e.input(0))]


def renamed(op_type: str, e: Expander) -> list[Term]:
    """Expand an operator that is just the standard `op_type` under another name or domain."""
    others = map(e.optional, range(1, len(e.call.inputs)))
    return [e.op(op_type, e.input(0), *others, **e.attributes())]
