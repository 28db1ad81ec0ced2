"""Read a CSV file as people and spreadsheets save it.

The file may have any common separator, a title above the header, comment lines, decimal commas and thousands
separators.
"""

import csv
import io
import re
from dataclasses import dataclass
from math import isfinite
from pathlib import Path

from npusweep.errors import ConfigError
from npusweep.formats.text_file import read_text
from npusweep.formats.typed_names import fold_key

MAX_FILE_BYTES = 4 << 20
_SEPARATORS = ",;\t|"
# Matches a number such as 1,250 or 1.250, whose comma or point may be a decimal mark or a thousands
# separator.
_AMBIGUOUS_NUMBER = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


@dataclass(frozen=True)
class CsvRow:
    """One data row of a CSV file. `cells` maps normalised column names to text, and omits empty cells."""

    path: Path
    line: int
    cells: dict[str, str]

    def error(self, cause: str) -> ConfigError:
        return ConfigError(f"{self.path}, line {self.line}: {cause}")


@dataclass(frozen=True)
class CsvTable:
    columns: list[str]
    rows: list[CsvRow]
    separator: str

    def numbers(self, column: str) -> list[float | None]:
        """Return a column's cells as numbers, with None for an empty cell. Other text is a `ConfigError`.

        A value such as 1,250 is ambiguous, so it is read with the decimal mark that the column's other values
        use. If they don't settle that, a point is taken as the decimal mark, unless the file is separated by
        semicolons or the column contains commas. In those cases the ambiguous value is an error.
        """
        texts = [re.sub(r"[\s']", "", row.cells.get(column, "")) for row in self.rows]
        marks = {_decimal_mark(text) for text in texts if not _AMBIGUOUS_NUMBER.fullmatch(text)} - {""}
        decimal_mark = (
            marks.pop()
            if len(marks) == 1
            else "."
            if self.separator != ";" and not any("," in text for text in texts)
            else ""
        )
        return [
            _number(row, column, text, decimal_mark) if text else None
            for row, text in zip(self.rows, texts, strict=True)
        ]


def read_table(path: Path, key_column: str) -> CsvTable:
    """Read a CSV file whose header is the first line with a column called `key_column`.

    Title lines above the header and comment lines are skipped.
    """
    text = read_text(path, MAX_FILE_BYTES, "CSV")
    if "\0" in text:
        raise ConfigError(f"{path}: not text; save it as CSV, in UTF-8.")
    for start, line in enumerate(lines := io.StringIO(text, newline=None).readlines()):
        for separator in _SEPARATORS:
            try:
                header = [
                    _column_name(cell)
                    for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
                ]
                if key_column in header and len(header) > 1 and not line.startswith("#"):
                    return CsvTable(header, _rows(path, lines, start, header, separator), separator)
            except csv.Error as failure:
                raise ConfigError(f"{path}, from line {start + 1}: not CSV: {failure}.") from None
    raise ConfigError(f"{path}: no header line has a `{key_column}` column beside others.")


def _column_name(cell: str) -> str:
    """Normalise a header cell to a column name: `Latency (ms)` becomes `latency_ms`."""
    return fold_key(" ".join(re.sub(r"[()\[\]]", " ", cell).split()))


def _rows(path: Path, lines: list[str], start: int, header: list[str], separator: str) -> list[CsvRow]:
    if twice := [name for name in header if name and header.count(name) > 1]:
        raise ConfigError(f"{path}, line {start + 1}: the column `{twice[0]}` is there twice.")
    reader = csv.reader(lines[start + 1 :], delimiter=separator, skipinitialspace=True, strict=True)
    rows = []
    for raw in reader:
        cells = [cell.strip() for cell in raw]
        if not any(cells) or cells[0].startswith("#") or list(map(_column_name, cells)) == header:
            continue
        row = CsvRow(
            path,
            start + 1 + reader.line_num,
            {name: cell for name, cell in zip(header, cells, strict=False) if name and cell},
        )
        if any(cells[len(header) :]):
            raise row.error(
                "more cells than the header has; put quotes around a value that holds the separator."
            )
        rows.append(row)
    return rows


def _decimal_mark(text: str) -> str:
    """Return the number's last point or comma if it can be a decimal mark (it occurs once), and else ""."""
    marks = re.findall(r"[.,]", text)
    return marks[-1] if marks and marks.count(marks[-1]) == 1 else ""


def _number(row: CsvRow, column: str, text: str, decimal_mark: str) -> float:
    typed = row.cells[column]
    if _AMBIGUOUS_NUMBER.fullmatch(text):
        if not decimal_mark:
            raise row.error(
                f"{column}: '{typed}' may be a decimal or thousands; add a final 0 or drop the mark."
            )
    else:
        decimal_mark = _decimal_mark(text)
    whole, _, fraction = text.partition(decimal_mark or " ")
    if re.fullmatch(r"\d{1,3}([.,]\d{3})+", whole):
        whole = re.sub(r"[.,]", "", whole)
    try:
        number = float(f"{whole}.{fraction}" if fraction else whole)
    except ValueError:
        raise row.error(f"{column}: '{typed}' should be a number, with no unit.") from None
    if not isfinite(number):
        raise row.error(f"{column}: '{typed}' should be a finite number.")
    return number
