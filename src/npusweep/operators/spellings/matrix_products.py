"""Spellings of fused and quantised matrix products."""

from npusweep.operators.spellings.speller import Speller, Term
from npusweep.shapes.facts import element_type


def matmul_n_bits(s: Speller) -> list[Term]:
    bits = s.number("bits", 4)
    if bits not in (2, 4, 8):
        raise ValueError(f"weights can't have {bits} bits")
    weight = s.packed(1, (s.number("K"), s.number("N")), element_type(f"UINT{bits}"), 2, 3, 4)
    product = s.op("MatMul", s.input(0), weight)
    return [s.op("Add", product, s.input(5), label="bias") if s.call.has(5) else product]
