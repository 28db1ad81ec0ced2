"""Describe what changed since an earlier run, and which gates failed, in the words that all reports use."""

from collections import Counter
from collections.abc import Sequence

from npusweep.formats.numbers import rounded
from npusweep.report.content.figures import number, plural
from npusweep.report.content.needs_attention import (
    Topic,
    TopicItem,
    topics_of,
)
from npusweep.sweep.comparison.verdicts import NOW_FITS
from npusweep.sweep.gates.checks import Gates, gates_in
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.schema import ChangeRow, ChangeVerdict, Setback

FIRST_RUN = "This is the first run, so there is no earlier one to compare with."

_BY_URGENCY: tuple[ChangeVerdict, ...] = (
    "newly failing",
    "newly refused",
    "slower",
    "fixed",
    "newly compiling",
    "faster",
    "not comparable",
    "removed",
    "new",
    "unchanged",
)
_NOTEWORTHY = _BY_URGENCY[: _BY_URGENCY.index("not comparable")]
_LAYERS_SHOWN = 3
# These setbacks read as a verb phrase. The others are nouns, and follow the word "has".
_LOST_STATES: tuple[Setback, ...] = ("no longer fits", "no longer known to fit")


def tally(changes: Sequence[ChangeRow]) -> str:
    """Return the number of pairs with each verdict, such as "2 slower, 10 unchanged"."""
    counts = Counter(change.verdict for change in changes)
    return ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in _BY_URGENCY if counts[verdict])


def noteworthy(changes: Sequence[ChangeRow]) -> list[ChangeRow]:
    """Return the changes that are worth listing, the worst first.

    Pairs that are new, were removed or can't be compared are left out.
    """

    def urgency(change: ChangeRow) -> tuple[object, ...]:
        return (
            change.verdict != "newly failing",
            change.verdict != "newly refused",
            "no longer fits" not in change.setbacks,
            change.verdict != "slower",
            not change.setbacks,
            _BY_URGENCY.index(change.verdict),
            -abs(change.delta_percent or 0),
        )

    shown = (
        one
        for one in changes
        if one.verdict in _NOTEWORTHY or (one.verdict == "unchanged" and (one.notes or one.setbacks))
    )
    return sorted(shown, key=urgency)


def figures_of(change: ChangeRow) -> str:
    """Describe a change in one line: its verdict, both latencies, what else got worse, and the cause.

    The line contains none of the user's text, so it needs no escaping.
    """
    return movement_of(change) + setbacks_text(change) + cause_text(change)


def movement_of(change: ChangeRow) -> str:
    """Return a change's verdict with both latencies, such as "slower, 1.00 → 2.00 ms (+100%)"."""
    is_unproven = change.verdict == "newly compiling" and change.compiles is None
    text: str = "no longer refused" if is_unproven else change.verdict
    if change.delta_ms:
        share = "" if change.delta_percent is None else f" ({signed_percent(change.delta_percent)})"
        text += f", {number(change.before_ms)} → {number(change.after_ms)} ms{share}"
    elif change.verdict == "newly refused":
        text += "" if change.before_ms is None else f", after {number(change.before_ms)} ms before"
    elif change.compiles is False:
        text += ", and still refused"
    elif change.verdict in ("fixed", "newly compiling") and change.delta_ms is not None:
        text += f", {number(change.after_ms)} ms as before"
    elif change.verdict == "newly compiling":
        text += f", at {number(change.after_ms)} ms"
    elif change.verdict == "unchanged":
        text += f" at {number(change.after_ms)} ms"
    return f"{text}, and {NOW_FITS}" if NOW_FITS in change.notes else text


def setbacks_text(change: ChangeRow) -> str:
    joint = "and" if change.verdict == "slower" else "but"
    states = [one for one in change.setbacks if one in _LOST_STATES]
    burdens = ", ".join(one for one in change.setbacks if one not in states)
    parts = [*states, *([f"has {burdens}"] if burdens else [])]
    return f", {joint} {' and '.join(parts)}" if parts else ""


def cause_text(change: ChangeRow) -> str:
    return f"; cause: {', '.join(change.cause)}" if change.cause else ""


def signed_percent(percent: float) -> str:
    """Format a percentage with its sign, and without an exponent however large or small it is."""
    size = f"{abs(percent):,.0f}" if abs(percent) >= 100 else rounded(abs(percent))
    return f"{'-' if percent < 0 else '+'}{size}%"


def details_of(change: ChangeRow) -> list[str]:
    """Return a change's notes, followed by the layers whose latency changed most."""
    top_layers = list(zip(change.layers, change.layer_deltas_ms, strict=True))[:_LAYERS_SHOWN]
    return [
        *(note for note in change.notes if note not in (*change.setbacks, NOW_FITS)),
        *(f"{name} {'+' * (delta_ms > 0)}{number(delta_ms)} ms" for name, delta_ms in top_layers),
    ]


def item_figures(item: TopicItem) -> str:
    """Return the description of the change that ends a finding's first line, or "" if there is none.

    The description contains none of the user's text, so it needs no escaping.
    """
    change = item.change
    if change is None or change.verdict in ("removed", "not comparable"):
        return ""
    return f"worked before{cause_text(change)}" if item.error else figures_of(change)


def item_details(item: TopicItem) -> list[str]:
    of_change = details_of(item.change) if item.change and item.change.verdict != "removed" else []
    return [*item.details, *(line for line in of_change if line not in (item.error, *item.details))]


def other_runs(changes: Sequence[ChangeRow]) -> str:
    """Return " and N other runs" if the pairs were compared with several earlier runs, and otherwise "".

    The text is meant to follow the name of the run that most pairs were compared with.
    """
    others = len({one.compared_with for one in changes if one.compared_with and one.verdict != "removed"}) - 1
    return f" and {plural(others, 'other run')}" if others > 0 else ""


def headline_of(manifest: Manifest, topics: Sequence[Topic]) -> str:
    """Summarise a run in one line: its failed pairs and gates, and then the problems that fail no gate."""
    failed = [f"{plural(manifest.failed_pairs, 'pair')} failed"] if manifest.failed_pairs else []
    troubles, concerns = ", ".join([*failed, *gate_troubles(gates_in(manifest))]), _concerns(topics)
    if troubles:
        return f"{troubles}; {concerns}" if concerns else troubles
    return f"passed, but {concerns}" if concerns else "passed"


def _concerns(topics: Sequence[Topic]) -> str:
    return ", ".join(topic.concern for topic in topics if topic.concern)


def gate_troubles(gates: Gates) -> list[str]:
    troubles = [f"{plural(len(gates.over_limit), 'gate')} failed"] if gates.over_limit else []
    if gates.unchecked:
        consequence = ", which fails the run" if gates.unchecked_fail else ""
        troubles.append(f"{plural(len(gates.unchecked), 'gate')} not checked{consequence}")
    return troubles


def simulated_text(manifest: Manifest) -> str:
    """Return a sentence such as "9 of 10 pairs simulated, of which 2 wouldn't compile."."""
    total, refused = len(manifest.results), sum(row.is_refused for row in manifest.results)
    simulated = f"{total - manifest.failed_pairs:,} of {plural(total, 'pair')} simulated"
    text = f"{simulated}, of which {refused:,} wouldn't compile." if refused else f"{simulated}."
    if unknown := sum(row.is_verdict_unknown for row in manifest.results):
        text += f" Whether the model compiles is unknown for {plural(unknown, 'pair')}."
    return text


def state_message(manifest: Manifest) -> str:
    """Return the message of the Prefect flow's final state, whether that state is Completed or Failed."""
    total, failed = len(manifest.results), manifest.failed_pairs
    pairs = [f"{failed} of {total} pairs failed"] if failed else []
    if not (failed or manifest.broken_gates):
        pairs = [f"All {total} pairs simulated"]
    outcome = ", ".join([*pairs, *gate_troubles(gates_in(manifest))])
    return "; ".join(filter(None, [outcome, _concerns(topics_of(manifest))]))
