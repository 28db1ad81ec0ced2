"""The operator table's entries for the operators that are spelled out as others."""

from npusweep.operators.entry import Operator
from npusweep.operators.spellings import matrix_products
from npusweep.operators.spellings.speller import Spelling

_MICROSOFT: dict[str, Spelling] = {
    "MatMulNBits": matrix_products.matmul_n_bits,
}

SPELLED_OPERATORS = {
    f"com.microsoft.{op}": Operator(spelling=spelling) for op, spelling in _MICROSOFT.items()
}
