"""What changed, and which gates broke, in words that the terminal, the summary and the page share."""

from collections import Counter
from collections.abc import Sequence

from rich.console import Console

from npusweep.report.figures import number, plural
from npusweep.report.plain_text import say
from npusweep.results.gates import Gates, gates_in, pair_label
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
        share = "" if change.delta_percent is None else f" ({_signed(change.delta_percent)}%)"
        text += f", {number(change.before_ms)} → {number(change.after_ms)} ms{share}"
    elif change.verdict == "fixed" and change.delta_ms is not None:
        text += f", {number(change.after_ms)} ms as before"
    return f"{text}; cause: {', '.join(change.cause)}" if change.cause else text


def _signed(percent: float) -> str:
    return f"{percent:+.3g}" if abs(percent) < 100 else f"{percent:+,.0f}"


def details_of(change: ChangeRow) -> list[str]:
    """What changed, and then the layers in which that shows most."""
    movers = list(zip(change.layers, change.layer_deltas_ms, strict=True))[:_LAYERS_SHOWN]
    return [
        *change.notes,
        *(f"{name} {'+' * (delta_ms > 0)}{number(delta_ms)} ms" for name, delta_ms in movers),
    ]


def other_runs(changes: Sequence[ChangeRow]) -> str:
    """Follows the name of the run that most pairs were compared with, if some were compared with others."""
    others = len({one.compared_with for one in changes if one.compared_with and one.verdict != "removed"}) - 1
    return f" and {plural(others, 'other run')}" if others > 0 else ""


def troubles_of(manifest: Manifest) -> list[str]:
    """Each reason why the run can't be said to have passed."""
    gates = gates_in(manifest)
    failed = manifest.failed_pairs
    troubles = [f"{plural(failed, 'pair')} failed"] if failed else []
    return troubles + gate_troubles(gates)


def gate_troubles(gates: Gates) -> list[str]:
    troubles = [f"{plural(len(gates.over_limit), 'gate')} failed"] if gates.over_limit else []
    if gates.unchecked:
        consequence = ", which fails the run" if gates.unchecked_fail else ""
        troubles.append(f"{plural(len(gates.unchecked), 'gate')} not checked{consequence}")
    return troubles


def state_message(manifest: Manifest) -> str:
    """For the flow's final state, whether it is Completed or Failed."""
    total, failed = len(manifest.results), manifest.failed_pairs
    pairs = [f"{failed} of {total} pairs failed"] if failed else []
    if not (failed or manifest.broken_gates):
        pairs = [f"All {total} pairs simulated"]
    return ", ".join([*pairs, *gate_troubles(gates_in(manifest))])


def show_change_list(
    console: Console, changes: Sequence[ChangeRow], against: str, most: int | None = None
) -> None:
    say(console, f"Against {against}{other_runs(changes)}: {tally(changes)}", "bold")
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
    show_notes(console, manifest.comparison_notes)
    show_broken_gates(console, gates_in(manifest))
    _show_lines(console, "Budget uncertain", manifest.uncertain_gates, "yellow")


def show_unchecked_gates(console: Console, gates: Gates) -> None:
    heading, style = ("Gate failed", "red") if gates.unchecked_fail else ("Warning", "bold yellow")
    _show_lines(console, heading, gates.unchecked, style)


def show_broken_gates(console: Console, gates: Gates) -> None:
    """Ends with a reminder of the unchecked gates, since a long table may have scrolled them away."""
    _show_lines(console, "Gate failed", gates.over_limit, "red")
    if gates.unchecked:
        say(console, f"{gate_troubles(gates)[-1]}; see above.", "red" if gates.unchecked_fail else "yellow")


def show_notes(console: Console, texts: Sequence[str]) -> None:
    _show_lines(console, "Note", texts, "yellow")


def _show_lines(console: Console, heading: str, texts: Sequence[str], style: str) -> None:
    for text in texts[:_LINES_SHOWN]:
        say(console, f"{heading}: {text}", style)
    if len(texts) > _LINES_SHOWN:
        say(console, f"... and {len(texts) - _LINES_SHOWN:,} more", style)


def hub_notes_of(manifest: Manifest) -> list[str]:
    return [f"{model}: {note}" for model, note in manifest.hub_notes.items()]
