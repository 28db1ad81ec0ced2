"""The schema's rows as pandas tables and CSV files."""

from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, TypeAlias, TypeVar, get_args, get_type_hints

import pandas as pd

from npusweep.formats.formula_guard import guarded
from npusweep.results.records import PairRecord
from npusweep.results.schema import ITEM_SEPARATOR, PAIR_COLUMNS
from npusweep.timing.layer import Layer

Row = TypeVar("Row")
_Columns: TypeAlias = "dict[str, pd.Series[Any]]"

# pandas' nullable types: with numpy's, one empty cell turns a column of integers into floats.
_DTYPES: dict[object, str] = {int: "Int64", float: "Float64", bool: "boolean"}


def write_csv(path: Path, row_type: type[Row], rows: Sequence[Row]) -> None:
    _write(path, _columns(row_type, rows))


def write_layers_csv(path: Path, pairs: Sequence[PairRecord]) -> None:
    keys = {
        name: _column(str, [pair.key[index] for pair in pairs for _ in pair.layers])
        for index, name in enumerate(PAIR_COLUMNS)
    }
    _write(path, keys | _columns(Layer, [layer for pair in pairs for layer in pair.layers]))


def _write(path: Path, columns: _Columns) -> None:
    text = pd.DataFrame(columns).to_csv(index=False, lineterminator="\r\n")
    # Excel needs the byte-order mark to read anything beyond ASCII; other readers are better off without.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _columns(row_type: type[Row], rows: Sequence[Row]) -> _Columns:
    hints = get_type_hints(row_type)
    return {name: _column(hint, [getattr(row, name) for row in rows]) for name, hint in hints.items()}


def _column(hint: object, values: list[object]) -> "pd.Series[Any]":
    dtype = _DTYPES.get(get_args(hint)[0] if isinstance(hint, UnionType) else hint)
    if dtype is None:
        return pd.Series([_text(value) for value in values], dtype=object)
    return pd.Series(values, dtype=dtype)


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, tuple) and value and isinstance(value[0], float):
        # In brackets, a leading minus sign can't start a formula.
        return str(list(value))
    return guarded(ITEM_SEPARATOR.join(map(str, value)) if isinstance(value, tuple) else str(value))
