"""Print a whole run: its tables, its changes and its failures."""

from rich.console import Console

from npusweep.report.content.dataflow_listing import dataflow_listing
from npusweep.report.content.llm_listing import llm_listing
from npusweep.report.content.overview import Overview, overview_of
from npusweep.report.terminal.changes import hub_notes_of, show_changes, show_notes, show_unchecked_gates
from npusweep.report.terminal.matrix import show_matrix
from npusweep.report.terminal.plain_text import say
from npusweep.report.terminal.tables import show_listing
from npusweep.sweep.gates.checks import gates_in
from npusweep.sweep.runs.manifest import Manifest


def show_run(console: Console, errors: Console, manifest: Manifest) -> None:
    overview = overview_of(manifest.results, manifest)
    show_unchecked_gates(console, gates_in(manifest))
    show_overview(console, overview)
    show_changes(console, manifest)
    show_notes(errors, hub_notes_of(manifest))
    show_cautions(errors, overview)
    show_failures(errors, overview)


def show_overview(console: Console, overview: Overview) -> None:
    show_matrix(console, overview)
    listings = [one for one in (llm_listing(overview.lines), dataflow_listing(overview.lines)) if one.rows]
    for listing in listings:
        console.print()
        show_listing(console, listing)
    if listings:
        console.print()


def show_failures(console: Console, overview: Overview) -> None:
    for failure in overview.failures:
        say(console, f"{failure.label} failed on {failure.where}: {failure.error}", "red")


def show_cautions(console: Console, overview: Overview) -> None:
    for line in overview.lines:
        for caution in line.cautions:
            say(console, f"{line.label}: {caution}", "yellow")
