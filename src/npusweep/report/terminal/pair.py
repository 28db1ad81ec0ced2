"""Print one pair's figures, charts, tables and advice, for `npusweep inspect`."""

from rich.console import Console

from npusweep.analysis.result import Simulation
from npusweep.devices.device import Device
from npusweep.report.content import figures
from npusweep.report.content.listings import (
    pair_listings,
)
from npusweep.report.content.plan_listings import plan_listings
from npusweep.report.terminal.advice import show_advice
from npusweep.report.terminal.freezing import freeze_facts, show_assumptions, show_refusals
from npusweep.report.terminal.pair_charts import memory_chart, roofline_chart, timeline_chart
from npusweep.report.terminal.plain_text import say
from npusweep.report.terminal.tables import show_facts, show_list, show_listing
from npusweep.sweep.runs.records import PairRecord
from npusweep.sweep.runs.schema import pass_rows, result_row

_CHART_WIDTH = 72


def show_pair(console: Console, pair: PairRecord, device: Device) -> None:
    """Print a pair that did not fail."""
    row, simulation = result_row(pair), pair.simulation
    assert simulation is not None
    headline = figures.headline(row, simulation, research_design=device.research_design)
    say(console, f"{row.model} on {row.device}", "bold")
    show_facts(console, [*headline, *freeze_facts(pair.model)])
    show_list(console, "Outside the device's evidence, so the range is wider", row.outside_evidence)
    if simulation.latency_ms:
        _show_charts(console, simulation, device)
    for listing in (*pair_listings(simulation), *plan_listings(simulation.plan, device.processor)):
        console.print()
        show_listing(console, listing)
    show_refusals(console, pass_rows(pair.model))
    show_advice(console, simulation)
    show_assumptions(console, row.notes)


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
