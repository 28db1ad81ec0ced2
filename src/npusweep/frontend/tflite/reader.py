"""Read a TFLite flatbuffer into `Contents`, checking every index and count on the way."""

import inspect
from functools import cache
from typing import Any

import tflite

from npusweep.errors import ModelError
from npusweep.frontend.tflite.contents import ABSENT, Contents, Signature, Subgraph, TfliteOperator
from npusweep.frontend.tflite.flatbuffer import Flatbuffer, FlatbufferTable, damaged, integer_field, names_of
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.frontend.tflite.tensor_reader import TensorReader

_SCHEMA_VERSION = 3
_BUILTIN_CODE_FIELD = 3
_BUILTIN_NAMES = names_of(tflite.BuiltinOperator)
# TFLite's schema stores an operator's options in one of two unions, because the first ran out of type codes.
_OPTION_UNIONS = {
    "BuiltinOptions": names_of(tflite.BuiltinOptions),
    "BuiltinOptions2": names_of(tflite.BuiltinOptions2),
}
# The custom operators into which a vendor's compiler packs a compiled network, each with that compiler's
# name.
_COMPILERS = {
    "ethos-u": "Vela",
    "edgetpu-custom-op": "the Edge TPU compiler",
    "NeutronGraph": "NXP's Neutron converter",
    "DISPATCH_OP": "a LiteRT compiler plugin",
}


def read_contents(content: bytes, limits: FileLimits) -> Contents:
    """Parse a TFLite file. Raise `ModelError` if it is damaged, too large or already compiled for an NPU.

    Constants are views of `content`, not copies, wherever that is possible.
    """
    file = Flatbuffer(content)
    with file.reading("the model's table"):
        model = tflite.Model.GetRootAs(content)
        if model.Version() != _SCHEMA_VERSION:
            raise damaged(f"its schema version is {model.Version()}, not {_SCHEMA_VERSION}")
        codes = [_operator_code(file, code) for code in file.tables(model, "OperatorCodes")]
        tables = list(file.tables(model, "Subgraphs"))
        limits.check_operators(sum(file.length(table, "Operators") for table in tables))
        signatures = {
            file.text(signature.SignatureKey()): _signature(file, signature, tables)
            for signature in file.tables(model, "SignatureDefs")
        }
        tensors = TensorReader(file, model, limits)
    if not tables:
        raise damaged("it has no subgraph")
    subgraphs = []
    for number, table in enumerate(tables):
        with file.reading(f"subgraph {number}"):
            subgraphs.append(_subgraph(file, table, f"subgraph {number}", codes, tensors))
    return Contents(tuple(subgraphs), signatures)


def _signature(file: Flatbuffer, table: FlatbufferTable, subgraphs: list[FlatbufferTable]) -> Signature:
    subject, number = f"the signature '{file.text(table.SignatureKey())}'", table.SubgraphIndex()
    if number >= len(subgraphs):
        raise damaged(f"{subject} refers to subgraph {number:,} of {len(subgraphs):,}")
    inputs, outputs = (
        {file.text(one.Name()): one.TensorIndex() for one in file.tables(table, side)}
        for side in ("Inputs", "Outputs")
    )
    count, indices = file.length(subgraphs[number], "Tensors"), [*inputs.values(), *outputs.values()]
    if indices and max(indices) >= count:
        raise damaged(f"{subject} refers to tensor {max(indices):,} of {count:,}")
    return Signature(number, inputs, outputs)


def _operator_code(file: Flatbuffer, code: FlatbufferTable) -> tuple[str, bool]:
    """Return an operator code's name, and whether it is a custom operator."""
    # The schema has two fields for the code: old files fill only the deprecated one, and some new files only
    # the new one. The `tflite` package's BuiltinCode() returns the deprecated field for low codes, so read
    # the new field directly from the table.
    number = max(integer_field(code._tab, _BUILTIN_CODE_FIELD), code.DeprecatedBuiltinCode())
    if number == tflite.BuiltinOperator.CUSTOM:
        return file.text(code.CustomCode()) or "CUSTOM", True
    return _BUILTIN_NAMES.get(number, f"BUILTIN_{number}"), False


def _subgraph(
    file: Flatbuffer, table: FlatbufferTable, place: str, codes: list[tuple[str, bool]], reader: TensorReader
) -> Subgraph:
    count = file.length(table, "Tensors")

    def indices(owner: FlatbufferTable, field: str, subject: str, lowest: int = 0) -> tuple[int, ...]:
        found = file.integers(owner, field)
        for index in found:
            if not lowest <= index < count:
                raise damaged(f"{subject} refers to tensor {index:,} of {count:,}")
        return found

    operators = []
    for number, operator in enumerate(file.tables(table, "Operators")):
        subject = f"operator {number} of {place}"
        with file.reading(subject):
            if operator.OpcodeIndex() >= len(codes):
                raise damaged(f"{subject} has operator code {operator.OpcodeIndex():,} of {len(codes)}")
            kind, is_custom = codes[operator.OpcodeIndex()]
            if is_custom and kind in _COMPILERS:
                raise ModelError(
                    f"the file has already been compiled by {_COMPILERS[kind]}, whose '{kind}' operator "
                    "hides the layers; give the original .tflite file."
                )
            inputs, outputs = (indices(operator, field, subject, ABSENT) for field in ("Inputs", "Outputs"))
            custom = file.array(operator, "CustomOptions").tobytes()
            operators.append(
                TfliteOperator(kind, is_custom, inputs, outputs, _options(file, operator), custom)
            )
    return Subgraph(
        file.text(table.Name()),
        reader.tensors(table, place),
        tuple(operators),
        indices(table, "Inputs", place),
        indices(table, "Outputs", place),
    )


def _options(file: Flatbuffer, operator: FlatbufferTable) -> dict[str, Any]:
    options: dict[str, Any] = {}
    for union, names in _OPTION_UNIONS.items():
        table_class = getattr(tflite, names.get(getattr(operator, f"{union}Type")(), ""), None)
        found = getattr(operator, union)() if table_class else None
        if table_class is None or found is None:
            continue
        table = table_class()
        table.Init(found.Bytes, found.Pos)
        for accessor in _accessors(table_class):
            field = accessor.removesuffix("AsNumpy")
            value = getattr(table, field)() if field == accessor else file.array(table, field)
            options[field] = file.text(value) if isinstance(value, bytes) else value
    return options


@cache
def _accessors(table_class: type) -> list[str]:
    """Return the name of one accessor per field of an options table, using `...AsNumpy` for a vector."""
    return [
        name
        for name, method in vars(table_class).items()
        if inspect.isfunction(method)
        and method.__code__.co_argcount == 1
        and not name.endswith(("Length", "IsNone"))
    ]
