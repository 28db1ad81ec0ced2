"""What changed, and which gates broke, in words that the terminal, the summary and the page share."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from npusweep.report.figures import number
from npusweep.report.plain_text import say
from npusweep.results.gates import pair_label
from npusweep.results.manifest import Manifest
from npusweep.results.schema import ChangeRow, ChangeVerdict

_BY_URGENCY: tuple[ChangeVerdict, ...] = (
    "newly failing",
    "slower",
    "fixed",
    "faster",
    "not comparable",
    "removed",
    "new",
    "unchanged",
)
_LAYERS_SHOWN = 3
_LINES_SHOWN = 15


def tally(changes: Sequence[ChangeRow]) -> str:
    counts = Counter(change.verdict for change in changes)
    return ", ".join(f"{counts[verdict]} {verdict}" for verdict in _BY_URGENCY if counts[verdict])


def noteworthy(changes: Sequence[ChangeRow]) -> list[ChangeRow]:
    """The worst first. Pairs that came, went or can't be compared are only counted."""
    shown = [
        one for one in changes if one.verdict in _BY_URGENCY[:4] or (one.verdict == "unchanged" and one.notes)
    ]
    return sorted(shown, key=lambda one: (_BY_URGENCY.index(one.verdict), -abs(one.delta_percent or 0)))


def figures_of(change: ChangeRow) -> str:
    """The verdict, the latencies and the cause. It holds no user's text, so it needs no escaping."""
    text: str = change.verdict
    if change.delta_ms:
        share = "" if change.delta_percent is None else f" ({change.delta_percent:+.3g}%)"
        text += f", {number(change.before_ms)} → {number(change.after_ms)} ms{share}"
    return f"{text}; cause: {', '.join(change.cause)}" if change.cause else text


def details_of(change: ChangeRow) -> list[str]:
    movers = list(zip(change.layers, change.layer_deltas_ms, strict=True))[:_LAYERS_SHOWN]
    return [
        *(f"{name} {'+' * (delta_ms > 0)}{number(delta_ms)} ms" for name, delta_ms in movers),
        *change.notes,
    ]


def show_change_list(
    console: Console, changes: Sequence[ChangeRow], against: str, most: int | None = None
) -> None:
    say(console, f"Against {against}: {tally(changes)}", "bold")
    listed = noteworthy(changes)
    for change in listed[:most]:
        say(console, f"{pair_label(change)}: {figures_of(change)}")
        for detail in details_of(change):
            say(console, f"    {detail}", "dim")
    if most is not None and len(listed) > most:
        say(console, f"... and {len(listed) - most} more, in changes.csv")


def show_changes(console: Console, manifest: Manifest) -> None:
    if manifest.compared_with is not None:
        show_change_list(console, manifest.changes, manifest.compared_with, _LINES_SHOWN)
    for texts, heading, style in (
        (manifest.broken_gates, "Gate failed", "red"),
        (manifest.uncertain_gates, "Budget uncertain", "yellow"),
        (manifest.unchecked_gates, "Note", "yellow"),
    ):
        for text in texts[:_LINES_SHOWN]:
            say(console, f"{heading}: {text}", style)
        if len(texts) > _LINES_SHOWN:
            say(console, f"... and {len(texts) - _LINES_SHOWN} more, in run.json", style)
