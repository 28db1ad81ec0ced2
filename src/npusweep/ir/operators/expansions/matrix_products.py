"""Expansions of fused and quantised matrix products."""

from npusweep.ir.operators.expansions.expander import Expander, NotModelledError, Term, resized
from npusweep.ir.operators.expansions.normalisations import normalised
from npusweep.ir.operators.expansions.pointwise import activated, added, gated, quantised_on_the_fly
from npusweep.ir.shapes.dims import SymbolicShape
from npusweep.ir.shapes.facts import Fact, element_type

# The ONNX element type for each bit width of packed weights. ONNX has no type for other widths.
PACKED_TYPES = {2: "UINT2", 4: "UINT4", 8: "UINT8"}


def fused_gemm(e: Expander) -> list[Term]:
    product = e.op("Gemm", e.input(0), e.input(1), e.optional(2), **e.attributes())
    return [activated(e, product, e.text("activation"))]


def fused_matmul(e: Expander) -> list[Term]:
    """Expand FusedMatMul.

    As in a Gemm, a transposed operand is read in another order and needs no Transpose.
    """
    left, right = _as_multiplied(e, 0, "A"), _as_multiplied(e, 1, "B")
    shape = e.shape_by("MatMul", Term(Fact(None, left)), Term(Fact(None, right)))
    product, activation = e.product(e.input(0), e.input(1), shape, left[-1]), e.text("activation")
    if activation.lower() == "softmax":
        return [e.op("Softmax", product, label="activation", axis=e.number("activation_axis", -1))]
    return [activated(e, product, activation)]


def _as_multiplied(e: Expander, index: int, letter: str) -> SymbolicShape:
    shape = e.input(index).shape
    if len(shape) > 2 and e.number(f"transBatch{letter}", 0):
        shape = (*shape[1:-1], shape[0], shape[-1])
    return (*shape[:-2], *shape[-2:][::-1]) if e.number(f"trans{letter}", 0) else shape


def gemm_fast_gelu(e: Expander) -> list[Term]:
    return [activated(e, added(e, e.op("MatMul", e.input(0), e.input(1)), e.optional(2)), "gelu")]


def gemm_float8(e: Expander) -> list[Term]:
    dtype = element_type(e.number("dtype", 1))
    flips = {name: e.number(name, 0) for name in ("transA", "transB")}
    shape = e.shape_by("Gemm", e.input(0), e.input(1), **flips)
    (product,) = e.emit(
        "Gemm", [e.input(0), e.input(1), e.optional(2)], [Fact(dtype, shape)], "", None, **flips
    )
    return [activated(e, product, e.text("activation"))]


def dynamic_quantize_matmul(e: Expander) -> list[Term]:
    x = e.input(0)
    return [added(e, e.op("MatMul", quantised_on_the_fly(e, x), e.input(1), dtype=x.dtype), e.optional(4))]


def matmul_integer_to_float(e: Expander) -> list[Term]:
    return [added(e, e.op("MatMul", e.input(0), e.input(1), dtype=e.input(2).dtype), e.optional(6))]


def matmul_integer_16(e: Expander) -> list[Term]:
    left, right = e.input(0), e.input(1)
    unsigned = left.dtype == right.dtype == element_type("UINT16")
    return [e.op("MatMul", left, right, dtype=element_type("UINT32" if unsigned else "INT32"))]


def ordered_matmul(e: Expander) -> list[Term]:
    return [added(e, added(e, e.op("MatMul", e.input(0), e.input(2)), e.optional(5)), e.optional(6), "add")]


def _projection(
    e: Expander, x: Term, columns: int, at: int, scales: range, bias: int, label: str = ""
) -> Term:
    """Add a matrix product with the block-quantised weight in input `at`, followed by its optional bias."""
    bits = e.number("bits", 4)
    if bits not in PACKED_TYPES:
        known = [Fact(x.dtype, resized(x.shape, -1, columns))]
        raise NotModelledError(f"npusweep has no type for weights of {bits} bits", known)
    if 0 in e.input(at).shape:
        # An empty weight stands for a projection that was pruned away.
        return Term(Fact(x.dtype, resized(x.shape, -1, columns)))
    weight = e.packed(at, (e.number("K"), columns), element_type(PACKED_TYPES[bits]), *scales)
    return added(e, e.op("MatMul", x, weight, label=label), e.optional(bias), f"{label}_bias".lstrip("_"))


def matmul_n_bits(e: Expander) -> list[Term]:
    return [_projection(e, e.input(0), e.number("N"), 1, range(2, 5), 5)]


def _normalised_input(e: Expander) -> tuple[Term, Term]:
    """Add the optional skip connection and RMSNormalization that come before fused projections.

    Returns the projections' input, and the residual sum before normalisation.
    """
    total = added(e, e.input(0), e.optional(1), "skip")
    scale = e.optional(2)
    return (normalised(e, "RMSNormalization", total, scale, label="norm")[0] if scale else total), total


def matmul_n_bits_mlp(e: Expander) -> list[Term]:
    x, total = _normalised_input(e)
    gate = _projection(e, x, e.number("N"), 3, range(4, 5), 5)
    linear = _projection(e, x, e.number("N"), 6, range(7, 8), 8, "up")
    return [gated(e, gate, linear, e.text("activation")), total]


def matmul_n_bits_qkv(e: Expander) -> list[Term]:
    x, total = _normalised_input(e)
    return [
        _projection(e, x, e.number("Nq"), 3, range(4, 5), 5),
        _projection(e, x, e.number("Nkv"), 6, range(7, 8), 8, "key"),
        _projection(e, x, e.number("Nkv"), 9, range(10, 11), 11, "value"),
        total,
    ]


def matmul_bnb4(e: Expander) -> list[Term]:
    """Expand MatMulBnb4.

    Its 4-bit weights index a table of sixteen numbers, so they are stored like UINT4.
    """
    shape = (e.number("K"), e.number("N"))[:: 1 if e.number("transB", 1) else -1]
    return [e.op("MatMul", e.input(0), e.packed(1, shape, element_type("UINT4"), 2))]


def matmul_float_blocks(dtype: str, bias: int, e: Expander) -> list[Term]:
    x = e.input(0)
    weight = e.packed(1, (x.shape[-1], e.input(1).shape[0]), element_type(dtype), 2)
    return [added(e, e.op("MatMul", x, weight), e.optional(bias))]
