"""Print the table of models against devices, laid out so that no figure or name is truncated."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table
from rich.text import Text

from npusweep.report.content import figures
from npusweep.report.content.overview import ModelLine, Overview, marks
from npusweep.report.terminal.plain_text import LOG_WIDTH, plain, say

_NOT_A_TARGET = "n/a"
_OVER_BUDGET, _UNPROVEN_BUDGET = "#", "&"
_WIDEST_GAP = 3
# Showing ranges doubles a cell's height and width. Ranges are shown if all devices still fit in one table, or
# if the several tables take no more than this many lines.
_MAX_LINES_WITH_RANGES = 20
_LINES_AROUND_A_TABLE = 3
# In a log file, length doesn't matter, so tables are split at this width instead of being squeezed.
_LOG_TABLE_WIDTH = 100
# A device's name may wrap after a hyphen, or at the bracket and commas of `chip[key=value,key=value]`.
_BREAKS = re.compile(r"(?<=[-,])|(?=\[)")


class _Column(NamedTuple):
    device: str
    cells: tuple[Text, ...]

    @property
    def least_width(self) -> int:
        return self._width_under(_BREAKS.split(self.device))

    @property
    def full_width(self) -> int:
        """Return the column's width when the device's name is not wrapped."""
        return self._width_under([self.device])

    def _width_under(self, heading: Sequence[str]) -> int:
        texts = (text for cell in self.cells for text in cell.plain.split("\n"))
        return max(map(cell_len, (*heading, *texts)))


def show_matrix(console: Console, overview: Overview) -> None:
    labels = [plain(line.label) for line in overview.lines]
    with_ranges = _columns(overview, ranges=True)
    label_width = min(max(len("Model"), *(label.cell_len for label in labels)), console.width // 2)
    if sum(column.full_width + _WIDEST_GAP for column in with_ranges) > console.width - label_width:
        label_width = min(label_width, console.width // 3)
    room = console.width - label_width
    has_ranges = any(cell.latency_low_ms is not None for line in overview.lines for cell in line.cells)
    groups = _groups(with_ranges, room)
    length = len(groups) * (2 * len(labels) + _LINES_AROUND_A_TABLE)
    title = "Simulated latency in ms"
    is_log = console.width == LOG_WIDTH
    if is_log:
        groups = _split(
            with_ranges, max(_LOG_TABLE_WIDTH - label_width, _LOG_TABLE_WIDTH // 2), whole_names=True
        )
    if has_ranges and not is_log and len(groups) > 1 and length > _MAX_LINES_WITH_RANGES:
        groups = _groups(_columns(overview, ranges=False), room)
        title += "; the report has each figure's range"
    elif has_ranges:
        title += ", above a range that should hold the real latency 4 times in 5"
    console.print(plain(title, "bold"))
    for columns in groups:
        console.print(_table(labels, label_width, columns, room))
        console.print()
    for text in _legend(overview):
        say(console, text, "dim")


def _columns(overview: Overview, *, ranges: bool) -> list[_Column]:
    return [
        _Column(plain(device).plain, tuple(_cell(line, device, ranges=ranges) for line in overview.lines))
        for device in overview.devices
    ]


def _cell(line: ModelLine, device: str, *, ranges: bool) -> Text:
    cell = line.cell_on(device)
    if cell is None:
        return plain(_NOT_A_TARGET, "dim")
    if cell.status == "failed":
        return plain("failed", "red")
    if cell.is_refused:
        return plain(figures.REFUSED, "red")
    found = line.eligibility[device]
    budget_mark = _OVER_BUDGET if found.over_budget else _UNPROVEN_BUDGET if found.unproven_budget else ""
    style = "red" if found.over_budget else "bold" if device in line.fastest_devices else ""
    figure = plain(budget_mark + marks(cell) + figures.number(cell.latency_ms), style)
    if not ranges or cell.latency_low_ms is None:
        return figure
    return Text("\n").join([figure, plain(figures.span(cell.latency_low_ms, cell.latency_high_ms), "dim")])


def _groups(columns: Sequence[_Column], room: int) -> list[list[_Column]]:
    """Divide the columns among tables that are at most `room` characters wide.

    One table is used if the columns fit with minimal gaps. Otherwise there are as many tables as full gaps
    require.
    """
    if sum(column.least_width + 1 for column in columns) <= room:
        return [list(columns)]
    return _split(columns, room, whole_names=False)


def _split(columns: Sequence[_Column], room: int, *, whole_names: bool) -> list[list[_Column]]:
    groups: list[list[_Column]] = []
    left = 0
    for column in columns:
        needed = (column.full_width if whole_names else column.least_width) + _WIDEST_GAP
        if needed > left:
            groups.append([])
            left = room
        groups[-1].append(column)
        left -= needed
    return groups


def _spacing(columns: Sequence[_Column], room: int) -> tuple[int, list[int]]:
    """Return the gap between columns, and each column's width.

    Spare room goes to the columns whose heading then needs fewer lines.
    """
    if sum(column.full_width + _WIDEST_GAP for column in columns) <= room:
        return _WIDEST_GAP, [column.full_width for column in columns]
    widths = [column.least_width for column in columns]
    gap = 2 if sum(widths) + 2 * len(widths) <= room else 1
    spare = room - sum(widths) - gap * len(widths)
    while savings := [
        (more, at)
        for at, (column, width) in enumerate(zip(columns, widths, strict=True))
        for more in range(1, spare + 1)
        if len(_wrapped(column.device, width + more)) < len(_wrapped(column.device, width))
    ]:
        more, at = min(savings)
        widths[at] += more
        spare -= more
    return gap, [min(width, max(1, room - gap)) for width in widths]


def _table(labels: Sequence[Text], label_width: int, columns: Sequence[_Column], room: int) -> Table:
    gap, widths = _spacing(columns, room)
    # Rich's box style adds one space between columns, so each column below is padded by `gap - 1`.
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    table.add_column("Model", width=label_width, overflow="fold")
    for column, width in zip(columns, widths, strict=True):
        heading = Text("\n".join(_wrapped(column.device, width)))
        table.add_column(heading, width=width + gap - 1, justify="right", overflow="fold")
    for row in zip(labels, *(column.cells for column in columns), strict=True):
        table.add_row(*row)
    return table


def _wrapped(name: str, width: int) -> list[str]:
    lines = [""]
    for piece in _BREAKS.split(name):
        if lines[-1] and cell_len(lines[-1] + piece) > width:
            lines.append("")
        lines[-1] += piece
    return lines


def _legend(overview: Overview) -> list[str]:
    found = [one for line in overview.lines for one in line.eligibility.values() if not one.refused]
    legend = [f"{mark} {meaning}" for mark, meaning in overview.legend.items()]
    if any(one.over_budget for one in found):
        legend.append(f"{_OVER_BUDGET} the pair is over its budget")
    if any(one.unproven_budget and not one.over_budget for one in found):
        legend.append(f"{_UNPROVEN_BUDGET} the pair can't be shown to meet its budget, which fails the run")
    if any(line.refusing_devices for line in overview.lines):
        legend.append(f"{figures.REFUSED}: the device's toolchain wouldn't compile the model")
    if unknown := ", ".join(overview.devices_without_verdict):
        legend.append(f"Whether a model compiles is unknown on {unknown}: {figures.LIMITS_UNKNOWN}")
    if overview.is_ragged:
        legend.append(f"{_NOT_A_TARGET} not a target of that model")
    if research := overview.research_designs:
        legend.append(f"Research designs, never best beside a real chip: {', '.join(research)}")
    return legend
