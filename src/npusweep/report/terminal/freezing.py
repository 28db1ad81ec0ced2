"""Print what freezing did to a model, for `npusweep freeze` and `npusweep inspect`."""

from collections.abc import Sequence

from rich.console import Console

from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.report.content import figures
from npusweep.report.content.listings import (
    pass_listing,
    refusal_listing,
)
from npusweep.report.terminal.plain_text import say
from npusweep.report.terminal.tables import show_facts, show_list, show_listing
from npusweep.sweep.runs.schema import PassRow, pass_rows


def show_freezing(console: Console, model: ModelRecord) -> None:
    say(console, model.model, "bold")
    show_facts(console, freeze_facts(model))
    if passes := pass_rows(model):
        console.print()
        show_listing(console, pass_listing(passes))
    show_refusals(console, passes)
    show_assumptions(console, model.assumptions)


def freeze_facts(model: ModelRecord) -> list[tuple[str, str]]:
    nodes = f"{figures.count(model.nodes_before)} before freezing, {figures.count(model.nodes_after)} after"
    undone = [("Rolled back", step) for step in model.rolled_back]
    return [("Nodes", nodes), ("Verified", figures.verdict(model)), *undone]


def show_refusals(console: Console, passes: Sequence[PassRow]) -> None:
    """Print the nodes that freezing left unchanged, and why.

    They are printed as a list, because a table of sentences and long node names is unreadable in 80 columns.
    """
    listing = refusal_listing(passes)
    if listing.rows:
        console.print()
        say(console, listing.title, "bold")
    for operator, count, pass_name, reason, nodes in listing.rows:
        say(console, f"- {count} {operator}: {reason}")
        say(console, f"    {pass_name}: {nodes}", "dim")


def show_assumptions(console: Console, notes: Sequence[str]) -> None:
    show_list(console, "Notes and assumptions", notes)
