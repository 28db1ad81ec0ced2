"""A pair, a model or the devices in the terminal. Strings go through `plain`, so no name acts as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.cells import cell_len
from rich.console import Console
from rich.table import Table

from npusweep.analysis.result import Simulation
from npusweep.devices.device import Device
from npusweep.report import figures
from npusweep.report.advice import show_advice
from npusweep.report.listings import (
    Listing,
    device_listing,
    pair_listings,
    pass_listing,
    refusal_listing,
)
from npusweep.report.plain_text import plain, say
from npusweep.report.plan_listings import plan_listings
from npusweep.report.terminal_charts import memory_chart, roofline_chart, timeline_chart
from npusweep.sweep.runs.records import ModelRecord, PairRecord
from npusweep.sweep.runs.schema import PassRow, pass_rows, result_row

_CHART_WIDTH = 72
_COLUMN_GAP = 3


def show_pair(console: Console, pair: PairRecord, device: Device) -> None:
    row = result_row(pair)
    say(console, f"{row.model} on {row.device}", "bold")
    _show_facts(
        console, [*figures.headline(row, research_design=device.research_design), *_freeze_facts(pair.model)]
    )
    _show_list(console, "Outside the device's evidence, so the range is wider", row.outside_evidence)
    if pair.simulation and pair.simulation.latency_ms:
        _show_charts(console, pair.simulation, device)
    of_plan = plan_listings(pair.simulation.plan) if pair.simulation else []
    for listing in (*pair_listings(pair.layers), *of_plan):
        console.print()
        show_listing(console, listing)
    _show_refusals(console, pass_rows(pair.model))
    if pair.simulation:
        show_advice(console, pair.simulation)
    _show_notes(console, row.notes)


def _show_charts(console: Console, simulation: Simulation, device: Device) -> None:
    width = max(1, min(console.width, _CHART_WIDTH))
    charts = {
        "Timeline, by what bounds each layer": timeline_chart(simulation, width),
        "On-chip memory over time": memory_chart(simulation, device, width),
        "Roofline": roofline_chart(simulation, device, width),
    }
    for title, lines in charts.items():
        if lines:
            console.print()
            say(console, title, "bold")
            say(console, "\n".join(lines))


def show_freezing(console: Console, model: ModelRecord) -> None:
    say(console, model.model, "bold")
    _show_facts(console, _freeze_facts(model))
    if passes := pass_rows(model):
        console.print()
        show_listing(console, pass_listing(passes))
    _show_refusals(console, passes)
    _show_notes(console, model.assumptions)


def _show_refusals(console: Console, passes: Sequence[PassRow]) -> None:
    """As lines, since a table of sentences and long node names is unreadable in 80 columns."""
    listing = refusal_listing(passes)
    if listing.rows:
        console.print()
        say(console, listing.title, "bold")
    for operator, count, pass_name, reason, nodes in listing.rows:
        say(console, f"- {count} {operator}: {reason}")
        say(console, f"    {pass_name}: {nodes}", "dim")


def show_listing(console: Console, listing: Listing) -> None:
    table = _table(listing.columns, listing.numeric)
    if _full_width(listing) > console.width:
        # A unit under its heading leaves more room for names, which would otherwise be folded first.
        for name, column in zip(listing.columns, table.columns, strict=True):
            column.header = plain(name.replace(" (", "\n("))
    for row in listing.rows:
        table.add_row(*map(plain, row))
    say(console, listing.title, "bold")
    console.print(table)


def show_devices(console: Console, devices: Sequence[Device]) -> None:
    """Where the whole table doesn't fit, the descriptions follow it instead of squeezing every column."""
    listing = device_listing(devices)
    if _full_width(listing) <= console.width:
        show_listing(console, listing)
    else:
        table = _table(listing.columns[:-1], listing.numeric)
        for name, column in zip(listing.columns, table.columns, strict=False):
            column.no_wrap = name in ("Name", "Evidence")
        for row in listing.rows:
            table.add_row(*map(plain, row[:-1]))
        say(console, listing.title, "bold")
        console.print(table)
        console.print()
        _show_facts(console, [(row[0], row[-1]) for row in listing.rows])
    console.print()
    say(console, "The range is in factors on a latency, for a model like those that were checked.", "dim")


def _full_width(listing: Listing) -> int:
    widths = [max(map(cell_len, column)) for column in zip(listing.columns, *listing.rows, strict=True)]
    return sum(widths) + _COLUMN_GAP * (len(widths) - 1)


def _table(columns: Sequence[str], numeric: Iterable[str]) -> Table:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for name in columns:
        table.add_column(plain(name), justify="right" if name in numeric else "left", overflow="fold")
    return table


def _freeze_facts(model: ModelRecord) -> list[tuple[str, str]]:
    nodes = f"{figures.count(model.nodes_before)} before freezing, {figures.count(model.nodes_after)} after"
    undone = [("Rolled back", step) for step in model.rolled_back]
    return [("Nodes", nodes), ("Verified", figures.verdict(model)), *undone]


def _show_facts(console: Console, facts: Iterable[tuple[str, str]]) -> None:
    grid = Table.grid(padding=(0, 2))
    grid.add_column(no_wrap=True)
    grid.add_column(overflow="fold")
    for label, value in facts:
        grid.add_row(plain(label, "dim"), plain(value))
    console.print(grid)


def _show_notes(console: Console, notes: Sequence[str]) -> None:
    _show_list(console, "Notes and assumptions", notes)


def _show_list(console: Console, title: str, items: Sequence[str]) -> None:
    if items:
        console.print()
        say(console, title, "bold")
    for item in items:
        say(console, f"- {item}")
