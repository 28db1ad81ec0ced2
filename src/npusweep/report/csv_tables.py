"""The schema's rows as pandas tables and CSV files."""

from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, TypeVar, get_args, get_type_hints

import pandas as pd

from npusweep.formats.formula_guard import guarded

Row = TypeVar("Row")

# pandas' nullable types: with numpy's, one empty cell turns a column of integers into floats.
_DTYPES: dict[object, str] = {int: "Int64", float: "Float64", bool: "boolean"}


def write_csv(path: Path, row_type: type[Row], rows: Sequence[Row]) -> None:
    text = _table(row_type, rows).to_csv(index=False, lineterminator="\r\n")
    # Excel needs the byte-order mark to read anything beyond ASCII; other readers are better off without.
    path.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _table(row_type: type[Row], rows: Sequence[Row]) -> pd.DataFrame:
    return pd.DataFrame(
        {
            name: _column(hint, [getattr(row, name) for row in rows])
            for name, hint in get_type_hints(row_type).items()
        }
    )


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
    return guarded(" | ".join(map(str, value)) if isinstance(value, tuple) else str(value))
