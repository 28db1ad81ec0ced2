"""Spellings of fused and quantised matrix products."""

from npusweep.ir.operators.expansions.expander import NotModelledError, Speller, Term, resized
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import activated, added, gated, quantised_on_the_fly
from npusweep.ir.shapes.dims import Shape
from npusweep.ir.shapes.facts import Fact, element_type

# The widths that ONNX has a type for.
PACKED_TYPES = {2: "UINT2", 4: "UINT4", 8: "UINT8"}


def fused_gemm(s: Speller) -> list[Term]:
    product = s.op("Gemm", s.input(0), s.input(1), s.optional(2), **s.attributes())
    return [activated(s, product, s.text("activation"))]


def fused_matmul(s: Speller) -> list[Term]:
    """As in a Gemm, a transposed operand is only read in another order."""
    left, right = _as_multiplied(s, 0, "A"), _as_multiplied(s, 1, "B")
    shape = s.shape_by("MatMul", Term(Fact(None, left)), Term(Fact(None, right)))
    product, activation = s.product(s.input(0), s.input(1), shape, left[-1]), s.text("activation")
    if activation.lower() == "softmax":
        return [s.op("Softmax", product, label="activation", axis=s.number("activation_axis", -1))]
    return [activated(s, product, activation)]


def _as_multiplied(s: Speller, index: int, letter: str) -> Shape:
    shape = s.input(index).shape
    if len(shape) > 2 and s.number(f"transBatch{letter}", 0):
        shape = (*shape[1:-1], shape[0], shape[-1])
    return (*shape[:-2], *shape[-2:][::-1]) if s.number(f"trans{letter}", 0) else shape


def gemm_fast_gelu(s: Speller) -> list[Term]:
    return [activated(s, added(s, s.op("MatMul", s.input(0), s.input(1)), s.optional(2)), "gelu")]


def gemm_float8(s: Speller) -> list[Term]:
    dtype = element_type(s.number("dtype", 1))
    flips = {name: s.number(name, 0) for name in ("transA", "transB")}
    shape = s.shape_by("Gemm", s.input(0), s.input(1), **flips)
    (product,) = s.emit(
        "Gemm", [s.input(0), s.input(1), s.optional(2)], [Fact(dtype, shape)], "", None, **flips
    )
    return [activated(s, product, s.text("activation"))]


def dynamic_quantize_matmul(s: Speller) -> list[Term]:
    x = s.input(0)
    return [added(s, s.op("MatMul", quantised_on_the_fly(s, x), s.input(1), dtype=x.dtype), s.optional(4))]


def matmul_integer_to_float(s: Speller) -> list[Term]:
    return [added(s, s.op("MatMul", s.input(0), s.input(1), dtype=s.input(2).dtype), s.optional(6))]


def matmul_integer_16(s: Speller) -> list[Term]:
    left, right = s.input(0), s.input(1)
    unsigned = left.dtype == right.dtype == element_type("UINT16")
    return [s.op("MatMul", left, right, dtype=element_type("UINT32" if unsigned else "INT32"))]


def ordered_matmul(s: Speller) -> list[Term]:
    return [added(s, added(s, s.op("MatMul", s.input(0), s.input(2)), s.optional(5)), s.optional(6), "add")]


def _projection(
    s: Speller, x: Term, columns: int, at: int, scales: range, bias: int, label: str = ""
) -> Term:
    """A product on the weight that input `at` holds in blocks of a few bits."""
    bits = s.number("bits", 4)
    if bits not in PACKED_TYPES:
        known = [Fact(x.dtype, resized(x.shape, -1, columns))]
        raise NotModelledError(f"npusweep has no type for weights of {bits} bits", known)
    if 0 in s.input(at).shape:
        # An empty weight stands for a projection that was pruned away.
        return Term(Fact(x.dtype, resized(x.shape, -1, columns)))
    weight = s.packed(at, (s.number("K"), columns), element_type(PACKED_TYPES[bits]), *scales)
    return added(s, s.op("MatMul", x, weight, label=label), s.optional(bias), f"{label}_bias".lstrip("_"))


def matmul_n_bits(s: Speller) -> list[Term]:
    return [_projection(s, s.input(0), s.number("N"), 1, range(2, 5), 5)]


def _normalised_input(s: Speller) -> tuple[Term, Term]:
    """What the fused projections read, and the residual sum before it."""
    total = added(s, s.input(0), s.optional(1), "skip")
    scale = s.optional(2)
    return (normalised(s, "RMSNormalization", total, scale, label="norm")[0] if scale else total), total


def matmul_n_bits_mlp(s: Speller) -> list[Term]:
    x, total = _normalised_input(s)
    gate = _projection(s, x, s.number("N"), 3, range(4, 5), 5)
    linear = _projection(s, x, s.number("N"), 6, range(7, 8), 8, "up")
    return [gated(s, gate, linear, s.text("activation")), total]


def matmul_n_bits_qkv(s: Speller) -> list[Term]:
    x, total = _normalised_input(s)
    return [
        _projection(s, x, s.number("Nq"), 3, range(4, 5), 5),
        _projection(s, x, s.number("Nkv"), 6, range(7, 8), 8, "key"),
        _projection(s, x, s.number("Nkv"), 9, range(10, 11), 11, "value"),
        total,
    ]


def matmul_bnb4(s: Speller) -> list[Term]:
    """Its four bits index a table of sixteen numbers, so they are stored as an integer's are."""
    shape = (s.number("K"), s.number("N"))[:: 1 if s.number("transB", 1) else -1]
    return [s.op("MatMul", s.input(0), s.packed(1, shape, element_type("UINT4"), 2))]


def matmul_float_blocks(dtype: str, bias: int, s: Speller) -> list[Term]:
    x = s.input(0)
    weight = s.packed(1, (x.shape[-1], s.input(1).shape[0]), element_type(dtype), 2)
    return [added(s, s.op("MatMul", x, weight), s.optional(bias))]
