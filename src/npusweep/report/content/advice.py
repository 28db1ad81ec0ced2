"""A pair's advice as text for the page, and in the terminal."""

from dataclasses import dataclass

from npusweep.analysis.advice.rows import Advice, Scope
from npusweep.analysis.result import Simulation
from npusweep.formats.yaml_text import entry_lines
from npusweep.report.content import figures

_HEADINGS: dict[Scope, tuple[str, str]] = {
    "model": ("Change the model", "Add the keys to the model's entry in the sweep file."),
    "device": ("For chip designers", "Add the keys to the device's entry in the sweep file."),
}


@dataclass(frozen=True)
class ShownAdvice:
    action: str
    tags: tuple[str, ...]
    effect: str
    entry: str


@dataclass(frozen=True)
class AdviceSection:
    """`attempts` are the changes that were considered and are not advised."""

    title: str
    hint: str
    advice: tuple[ShownAdvice, ...]
    attempts: tuple[str, ...]


def advice_sections(simulation: Simulation) -> list[AdviceSection]:
    """The model's, then the device's."""
    sections = []
    for scope, (title, how) in _HEADINGS.items():
        advice = tuple(_shown(one, simulation.latency_ms) for one in simulation.advice if one.scope == scope)
        attempts = tuple(f"{one.action}: {one.outcome}." for one in simulation.attempts if one.scope == scope)
        hint = f"Each was simulated by itself, so savings don't add up. {how}" if len(advice) > 1 else how
        sections.append(
            AdviceSection(title, hint if advice else "Nothing that was tried saves time.", advice, attempts)
        )
    return sections


def _shown(advice: Advice, latency_ms: float) -> ShownAdvice:
    change = figures.quantity(abs(advice.saving_ms), "ms")
    share = figures.percent(abs(advice.saving_ms) / latency_ms if latency_ms else None)
    after = figures.quantity(latency_ms - advice.saving_ms, "ms")
    verb, way = ("Saves", "down") if advice.saving_ms >= 0 else ("Costs", "up")
    return ShownAdvice(
        advice.action,
        (*["mends it"] * advice.mends, *(advice.caveat.split(", ") if advice.caveat else ())),
        f"{verb} {change} ({share}), {way} to {after}",
        entry_lines(advice.entry),
    )
