"""Render index.html, which lists an output folder's runs and charts each pair's history."""

import json
import os
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from npusweep.errors import ConfigError
from npusweep.report.content.changes import headline_of, signed_percent, tally
from npusweep.report.content.figures import number
from npusweep.report.content.needs_attention import topics_of
from npusweep.report.html.index_series import series_by_folder
from npusweep.report.html.index_trends import Trend, Trends
from npusweep.report.html.rendering import packed, render
from npusweep.report.html.run_links import REPORT_FILE, has_report, series_suffix, url_path
from npusweep.sweep.config.identity import Series
from npusweep.sweep.gates.checks import model_label
from npusweep.sweep.runs.output_folder import OutputFolder
from npusweep.sweep.runs.run_listing import start_of
from npusweep.sweep.runs.store import RUN_NAME
from npusweep.sweep.runs.stored_run import read_run

RUNS_IN_TREND = 30
_RUNS_UNFOLDED = 5
# The page's script draws this many pairs at first, and more when the reader clicks "Show more".
_PAIRS_AT_ONCE = 100


@dataclass(frozen=True)
class RunLine:
    """One run's row in the list of runs.

    Only this summary of a run is kept, because a large sweep's manifests don't all fit in memory at once.
    """

    # The run's start time, or the folder's name if the user renamed the folder.
    label: str
    # The relative URL of the run's report, or None if the run has no report.
    address: str | None
    # The number of pairs, or None if the run is too old to be charted or can't be read.
    pairs: int | None = None
    outcome: str = "Too old to be charted"
    is_amiss: bool = False
    changes: str = ""


@dataclass(frozen=True)
class Chart:
    """The charted runs of one series, oldest first, with the history of each pair over those runs."""

    series: Series
    runs: list[RunLine]
    trends: list[Trend]
    # The suffix of this series' HTML anchors. It is empty for the oldest series, because reports written
    # while that was the only series link to anchors without a suffix.
    suffix: str

    @property
    def newest(self) -> RunLine | None:
        return next((run for run in reversed(self.runs) if run.pairs is not None), None)


def render_index(out: Path) -> str:
    series_of = series_by_folder(OutputFolder(out))
    drawn: dict[Series, list[Path]] = defaultdict(list)
    counts: Counter[str] = Counter()
    for folder, series in series_of.items():
        counts[series.sweep_name] += 1
        if counts[series.sweep_name] <= RUNS_IN_TREND:
            drawn[series].insert(0, folder)
    oldest = next(reversed(series_of.values()), None)
    lines: dict[Path, RunLine] = {}
    charts = []
    for series, folders in sorted(drawn.items(), key=lambda item: (-len(item[1]), item[0])):
        trends = Trends()
        lines |= {folder: _read(folder, place, trends) for place, folder in enumerate(folders)}
        suffix = "" if series == oldest else series_suffix(series)
        charts.append(
            Chart(series, [lines[folder] for folder in folders], trends.latest_change_first(), suffix)
        )
    rows = [(place, trend) for place, chart in enumerate(charts) for trend in chart.trends]
    data = {
        "charts": [list(map(_run_data, chart.runs)) for chart in charts],
        "pairs": [[place, _steps(trend)] for place, trend in rows],
    }
    return render(
        "index.html",
        lines=[(lines.get(folder) or _line(folder), series) for folder, series in series_of.items()],
        is_shared=len(set(series_of.values())) > 1,
        runs_drawn=len(lines),
        rows=[(charts[place], trend) for place, trend in rows],
        data=packed(json.dumps(data, separators=(",", ":"))),
        runs_in_trend=RUNS_IN_TREND,
        runs_unfolded=_RUNS_UNFOLDED,
        pairs_at_once=_PAIRS_AT_ONCE,
        model_label=model_label,
        signed_percent=signed_percent,
    )


def _run_data(run: RunLine) -> dict[str, Any]:
    return {"label": run.label, "address": run.address, "isRead": run.pairs is not None}


def _line(folder: Path) -> RunLine:
    stamp = RUN_NAME.fullmatch(folder.name)
    if stamp:
        label = f"{start_of(folder):%Y-%m-%d %H:%M:%S}" + (f" ({stamp[2]})" if stamp[2] else "")
    else:
        label = _printable(folder.name)
    return RunLine(label, url_path(Path(folder.name, REPORT_FILE)) if has_report(folder) else None)


def _read(folder: Path, place: int, trends: Trends) -> RunLine:
    """Add the run's pairs to `trends`, and return the run's row for the list of runs."""
    try:
        run = read_run(folder)
    except ConfigError as failure:
        return replace(_line(folder), outcome=_printable(str(failure)), is_amiss=True)
    trends.add(place, folder.name, run.manifest)
    outcome = _printable(run.damage) if run.damage else headline_of(run.manifest, topics_of(run.manifest))
    return replace(
        _line(folder),
        pairs=len(run.manifest.results),
        outcome=outcome,
        is_amiss=outcome != "passed",
        changes=tally(run.manifest.changes),
    )


def _printable(text: str) -> str:
    """Replace undecodable bytes, which may come from a folder's name that is not valid Unicode."""
    return os.fsencode(text).decode(errors="replace")


def _steps(trend: Trend) -> list[list[Any]]:
    """Return a row for each run in which the pair's result changed, in the form that history.js reads."""
    return [
        [
            step.run,
            step.state,
            step.latency_ms and float(f"{step.latency_ms:.5g}"),
            number(step.latency_ms),
            step.text,
            step.tone,
            step.details,
        ]
        for step in trend.steps
    ]
