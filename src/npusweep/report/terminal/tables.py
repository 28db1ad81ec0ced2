"""Print tables and lists. Every string goes through `plain`, so that a user's names can't act as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from npusweep.report.content.listings import (
    Listing,
)
from npusweep.report.terminal.plain_text import plain, say

_COLUMN_GAP = 3


def show_listing(console: Console, listing: Listing) -> None:
    table = empty_table(listing.columns, listing.numeric)
    if full_width(listing) > console.width:
        # Move each unit onto a second line of its heading. That leaves more room for the columns of names,
        # which would otherwise be the first to wrap.
        for name, column in zip(listing.columns, table.columns, strict=True):
            column.header = plain(name.replace(" (", "\n("))
    for row in listing.rows:
        table.add_row(*map(plain, row))
    say(console, listing.title, "bold")
    console.print(table)


def full_width(listing: Listing) -> int:
    widths = [max(map(cell_len, column)) for column in zip(listing.columns, *listing.rows, strict=True)]
    return sum(widths) + _COLUMN_GAP * (len(widths) - 1)


def empty_table(columns: Sequence[str], numeric: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        table.add_column(plain(name), justify="right" if name in numeric else "left", overflow="fold")
    return table


def show_facts(console: Console, facts: Iterable[tuple[str, str]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in facts:
        grid.add_row(plain(label, "dim"), plain(value))
    console.print(grid)


def show_list(console: Console, title: str, items: Sequence[str]) -> None:
    if items:
        console.print()
        say(console, title, "bold")
    for item in items:
        say(console, f"- {item}")
