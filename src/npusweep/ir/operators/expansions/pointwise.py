"""Biases, activations and gates: the steps that many spellings end in, and the operators made of them."""

from npusweep.ir.operators import kinds
from npusweep.ir.operators.expansions.expander import Speller, Term, share_of
from npusweep.ir.shapes.facts import Fact, element_type

# By the names that onnxruntime's attributes use, in lower case. The output stage of a layer applies them.
_ACTIVATIONS = {
    op.lower(): op
    for op in (
        *("Elu", "Gelu", "HardSigmoid", "HardSwish", "LeakyRelu", "Relu", "Selu", "Sigmoid"),
        *("Softplus", "Softsign", "Tanh", "ThresholdedRelu"),
    )
} | {"fastgelu": "Gelu", "parametricsoftplus": "Softplus", "scaledtanh": "Tanh"}
# These multiply their input by a function of it, as exporters write them.
_SELF_GATED = {"quickgelu": "Sigmoid", "silu": "Sigmoid", "swish": "Sigmoid", "relu2": "Relu"}
_QUICK_GELU_ALPHA = 1.702
_NO_ACTIVATION = ("", "none", "identity")


def activated(s: Speller, x: Term, name: str, label: str = "activation") -> Term:
    key = name.lower()
    if key in _NO_ACTIVATION:
        return x
    if key in _SELF_GATED:
        return s.op("Mul", x, s.op(_SELF_GATED[key], x, label=f"{label}_gate".lstrip("_")), label=label)
    if key == "clip":
        bounds = zip(("min", "max"), s.call.attribute("activation_params", ()), strict=False)
        return s.op("Clip", x, label=label, **dict(bounds))
    if key in _ACTIVATIONS:
        return s.op(_ACTIVATIONS[key], x, label=label)
    unknown = kinds.Opaque(f"npusweep has no model of the activation '{name}'")
    return s.emit(name, [x], [Fact(x.dtype, x.shape)], label, lambda *_: unknown)[0]


def added(s: Speller, x: Term, other: Term | None, label: str = "bias") -> Term:
    """`x` plus an optional operand that doesn't change its shape."""
    return x if other is None else s.op("Add", x, other, label=label, shape=x.shape)


def quantised_on_the_fly(s: Speller, x: Term) -> Term:
    return s.op("DynamicQuantizeLinear", x, label="quantize", shape=x.shape, dtype=element_type("UINT8"))


def halves(s: Speller, x: Term, label: str = "halves") -> list[Term]:
    return s.split(x, -1, [share_of(x.shape[-1], 2)] * 2, label)


def gated(s: Speller, gate: Term, linear: Term, activation: str, label: str = "gate") -> Term:
    return s.op("Mul", activated(s, gate, activation), linear, label=label)


def gelu(s: Speller) -> list[Term]:
    """With or without a bias. The exact and the approximate form cost the same."""
    return [s.op("Gelu", added(s, s.input(0), s.optional(1)))]


def silu(s: Speller) -> list[Term]:
    return [activated(s, s.input(0), "silu", label="")]


def quick_gelu(s: Speller) -> list[Term]:
    """x × Sigmoid(alpha × x), which is SiLU if alpha is 1."""
    x = s.input(0)
    if s.call.attribute("alpha", _QUICK_GELU_ALPHA) == 1:
        return silu(s)
    scaled = s.op("Mul", x, Term(Fact(x.dtype, ())), label="scale")
    return [s.op("Mul", x, s.op("Sigmoid", scaled, label="gate"))]


def bias_add(s: Speller) -> list[Term]:
    return [s.op("Add", added(s, s.input(0), s.input(1)), s.input(2))]


def bias_softmax(s: Speller) -> list[Term]:
    x = added(s, s.input(0), s.input(1))
    softmax = kinds.Softmax(tuple(range(s.call.axis(1), len(x.shape))))
    return s.emit("Softmax", [x], [x.fact], kind=lambda *_: softmax)


def bias_dropout(s: Speller) -> list[Term]:
    """At inference nothing is dropped, so the mask is constant."""
    total = added(s, added(s, s.input(0), s.input(1), ""), s.optional(2), "residual")
    return [total, Term(Fact(element_type("BOOL"), total.shape))]


def bias_split_gelu(s: Speller) -> list[Term]:
    linear, gate = halves(s, added(s, s.input(0), s.input(1)))
    return [gated(s, gate, linear, "gelu", label="")]


def swiglu(s: Speller) -> list[Term]:
    gate, linear = (s.input(0), s.input(1)) if s.call.has(1) else halves(s, s.input(0))
    return [gated(s, gate, linear, "silu", label="")]


def gated_add(s: Speller) -> list[Term]:
    gate = s.input(2)
    if projection := s.optional(3):
        gate = activated(s, s.op("MatMul", gate, projection, label="projection"), "sigmoid")
    return [s.op("Add", s.input(0), s.op("Mul", s.input(1), gate, label="gate"))]


def quantised_where(s: Speller) -> list[Term]:
    return [s.op("Where", s.input(0), s.input(1), s.input(4), dtype=s.input(1).dtype)]


def first_input_only(op_type: str, s: Speller) -> list[Term]:
    """A quantised operator whose other inputs are scales and zero points."""
    return [s.op(op_type, s.input(0))]


def renamed(op_type: str, s: Speller) -> list[Term]:
    """A standard operator under another domain."""
    others = map(s.optional, range(1, len(s.call.inputs)))
    return [s.op(op_type, s.input(0), *others, **s.attributes())]
