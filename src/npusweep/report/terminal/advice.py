"""Print a pair's advice."""

from textwrap import indent

from rich.console import Console

from npusweep.analysis.result import Simulation
from npusweep.report.content.advice import advice_sections
from npusweep.report.terminal.plain_text import say


def show_advice(console: Console, simulation: Simulation) -> None:
    if simulation.remedy:
        console.print()
        say(console, simulation.remedy, "yellow")
    for section in advice_sections(simulation):
        console.print()
        say(console, section.title, "bold")
        say(console, section.hint, "dim")
        for one in section.advice:
            tags = f" ({', '.join(one.tags)})" if one.tags else ""
            say(console, f"- {one.action}{tags}. {one.effect}.")
            say(console, indent(one.entry, "    "), "cyan")
        for attempt in section.attempts:
            say(console, f"- {attempt}", "dim")
