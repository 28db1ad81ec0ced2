"""Publish a stored run's summary and changes as Prefect artifacts."""

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from npusweep.flows.server import shortened
from npusweep.report.content.changes import details_of, noteworthy, tally
from npusweep.report.markdown_summary import code_span, summary_markdown
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.schema import ChangeRow

_MAX_ROWS = 200
# An artifact is sent in one request, whose size a server or its proxy may limit.
_MAX_SUMMARY_CHARACTERS = 200_000
_MAX_DETAILS_CHARACTERS = 2_000


def create_artifacts(manifest: Manifest) -> None:
    create_markdown_artifact(_first_lines(summary_markdown(manifest)), key="npusweep-summary")
    changed = dict.fromkeys(
        [*noteworthy(manifest.changes), *(one for one in manifest.changes if one.verdict != "unchanged")]
    )
    description = tally(manifest.changes) or "Nothing to compare with"
    if len(changed) > _MAX_ROWS:
        description += f". These are the first {_MAX_ROWS}; changes.csv has all."
    rows = [_row(change) for change in list(changed)[:_MAX_ROWS]]
    create_table_artifact(rows, key="npusweep-changes", description=description)


def _first_lines(summary: str) -> str:
    if len(summary) <= _MAX_SUMMARY_CHARACTERS:
        return summary
    lines = summary[:_MAX_SUMMARY_CHARACTERS].rpartition("\n")[0]
    return f"{lines}\n\nThe summary is cut short here. The run's summary.md has the rest.\n"


def _row(change: ChangeRow) -> dict[str, str | float | None]:
    """Return a change as a table row, with names in code spans so that they aren't read as Markdown."""
    return {
        "model": code_span(change.model),
        "device": code_span(change.device),
        "variant": code_span(change.variant),
        "verdict": change.verdict,
        "cause": ", ".join(change.cause),
        "before_ms": change.before_ms,
        "after_ms": change.after_ms,
        "delta_percent": change.delta_percent,
        "compared_with": change.compared_with and code_span(change.compared_with),
        "details": "; ".join(
            code_span(shortened(one, _MAX_DETAILS_CHARACTERS)) for one in details_of(change)
        ),
    }
