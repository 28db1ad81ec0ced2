"""summary.md: a few lines for a pull request or a chat."""

import re
from collections.abc import Sequence

from npusweep.report.changes import (
    details_of,
    figures_of,
    hub_notes_of,
    noteworthy,
    other_runs,
    tally,
    troubles_of,
)
from npusweep.report.figures import plural
from npusweep.report.language_models import llm_listing
from npusweep.report.overview import overview_of
from npusweep.results.gates import gates_in, pair_label
from npusweep.results.manifest import Manifest

_ITEMS_SHOWN = 10
_MAX_CHARACTERS = 300


def summary_markdown(manifest: Manifest) -> str:
    failed = manifest.failed_pairs
    against = "This is the first run."
    if manifest.compared_with is not None:
        runs = code_span(manifest.compared_with) + other_runs(manifest.changes)
        against = f"Against {runs}: {tally(manifest.changes)}."
    overview = overview_of(manifest.results)
    changes = [
        "; ".join(
            [f"{code_span(pair_label(change))} {figures_of(change)}", *map(code_span, details_of(change))]
        )
        for change in noteworthy(manifest.changes)
    ]
    blocks = [
        f"## npusweep: {', '.join(troubles_of(manifest)) or 'passed'}",
        _section("Not checked", list(map(code_span, manifest.unchecked_gates))),
        f"{len(manifest.results) - failed} of {plural(len(manifest.results), 'pair')} simulated. {against}",
        _section(
            "Failures",
            [
                f"{code_span(f'{one.label} on {one.where}')} {code_span(one.error)}"
                for one in overview.failures
            ],
        ),
        _section("Broken gates", list(map(code_span, gates_in(manifest).over_limit))),
        _section("Uncertain budgets", list(map(code_span, manifest.uncertain_gates))),
        _section("Changes", changes),
        _section(
            "Language models",
            [
                f"{code_span(f'{model} on {device}')} {precision}: "
                f"{code_span(first_ms)} ms to the first token, {code_span(rate)} tokens per second"
                for model, device, precision, first_ms, rate in llm_listing(overview.lines).rows
            ],
        ),
        _section("Notes", list(map(code_span, [*manifest.comparison_notes, *hub_notes_of(manifest)]))),
    ]
    return "\n\n".join(filter(None, blocks)) + "\n"


def _section(title: str, items: Sequence[str]) -> str:
    shown = [
        *items[:_ITEMS_SHOWN],
        *([f"and {len(items) - _ITEMS_SHOWN} more"] * (len(items) > _ITEMS_SHOWN)),
    ]
    return f"**{title}**\n\n" + "\n".join(f"- {item}" for item in shown) if items else ""


def code_span(text: str) -> str:
    """A code span, in which no markup, link or mention has any effect."""
    line = re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)
    if len(line) > _MAX_CHARACTERS:
        line = line[:_MAX_CHARACTERS] + "…"
    fence = "`" * (1 + max(map(len, re.findall("`+", line)), default=0))
    return f"{fence} {line} {fence}" if "`" in line else f"`{line}`"
