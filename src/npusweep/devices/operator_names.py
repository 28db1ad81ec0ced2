"""The names by which a device file refers to operators, in any letter case."""

from functools import partial
from typing import Annotated, get_args

from pydantic import AfterValidator

from npusweep.formats.typed_names import fold_key, suggestion
from npusweep.ir.operators.kinds import Category
from npusweep.ir.operators.table import ALIASES, OPERATORS

# These entries under `limits` apply to a special case of an operator.
DEPTHWISE = "depthwise"
ACTIVATION_PRODUCT = "activation_product"
# Maps each special case to the operator and the category that it belongs to.
WIDER_ENTRIES = {DEPTHWISE: ("Conv", "convolution"), ACTIVATION_PRODUCT: ("MatMul", "matmul")}

# In a list of operators, this word stands for every operator, in every type and with control flow.
ALL_OPERATORS = "all"

_NAMES = {name.casefold(): name for name in (*OPERATORS, *get_args(Category))}
_NAMES_IN_FILES = _NAMES | {name.casefold(): name for name in ALIASES}


def _spelt_as_in(names: dict[str, str], name: str) -> str:
    # `Softmax` and `Resize` are operators, and `softmax` and `resize` are categories.
    if name in OPERATORS:
        return name
    if name.casefold() not in names:
        hint = suggestion(name, names.values())
        raise ValueError(f"'{name}' is neither an ONNX operator that npusweep knows nor a category.{hint}")
    return names[name.casefold()]


def _limited_operator(name: str) -> str:
    return fold_key(name) if fold_key(name) in WIDER_ENTRIES else _spelt_as_in(_NAMES, name)


def _written_operator(name: str) -> str:
    if (spelt := _spelt_as_in(_NAMES_IN_FILES, name)) in get_args(Category):
        raise ValueError(f"'{name}' is a category, but only operators can be listed here.")
    return spelt


# An operator, a category or all operators.
OperatorName = Annotated[str, AfterValidator(partial(_spelt_as_in, _NAMES | {ALL_OPERATORS: ALL_OPERATORS}))]
# An operator, a category or a special case of an operator.
LimitedOperator = Annotated[str, AfterValidator(_limited_operator)]
# An operator as a model has it, which may be an alias such as MatMulInteger.
WrittenOperator = Annotated[str, AfterValidator(_written_operator)]
