"""Recognise the rows that a spreadsheet adds to sum up the others, such as `Total` and `Average`."""

import re
from collections.abc import Callable, Sequence

from npusweep.formats.csv_table import CsvRow

_WORDS = (
    r"(sub[ -]?)?totals?|sum|summary|overall|count|(geo[ -]?)?mean|averages?|avg|median|min(imum)?|max(imum)?"
    r"|(st|std|standard)[ .]*dev(iation)?|std"
    # The same labels, as spreadsheets write them in other languages.
    r"|summe|gesamt(ergebnis|summe)?|ergebnis|mittelwert|durchschnitt|somme|moyenne|suma|promedio|soma"
    r"|m[eé]dia|totale|totaal|gemiddelde|итого|合计|总计|合計|平均值?|합계|평균"
)
_LABEL = re.compile(
    rf"((grand|overall|geometric|arithmetic|harmonic|weighted) )?({_WORDS})"
    r"( (latency|time|fps|ms|general|général|geral|(of|for|over|across) .+))?"
)
# A spreadsheet labels a group's subtotal with the group's own name, as in `resnet Total`.
_GROUP_LABEL = re.compile(rf"(?P<group>.+) ({_WORDS})")


def without_summaries(rows: Sequence[CsvRow], is_network: Callable[[str], bool]) -> list[CsvRow]:
    """Return the rows that are not summaries.

    A summary's label is looked for in the `network` column or, if that cell is empty, in all the other
    columns.
    """
    groups = {_plain(cell) for row in rows for cell in row.cells.values()}

    def is_label(cell: str) -> bool:
        subtotal = _GROUP_LABEL.fullmatch(text := _plain(cell))
        return bool(_LABEL.fullmatch(text) or (subtotal and subtotal["group"] in groups))

    def is_summary(row: CsvRow) -> bool:
        if network := row.cells.get("network"):
            return is_label(network) and not is_network(network)
        return any(map(is_label, row.cells.values()))

    return [row for row in rows if not is_summary(row)]


def _plain(cell: str) -> str:
    """Normalise a cell's text for matching, so that `**TOTAL (ms):**` becomes `total`."""
    return " ".join(re.sub(r"\(.*\)", " ", cell).casefold().split()).strip(" :.*=-")
