"""Render report.html, a run's report as a single self-contained page."""

import json
from functools import cache

from plotly.offline import get_plotlyjs

from npusweep.report.content import changes
from npusweep.report.content.dataflow_listing import dataflow_listing
from npusweep.report.content.listings import device_listing, pass_listing, refusal_listing
from npusweep.report.content.llm_listing import llm_listing
from npusweep.report.content.needs_attention import is_first_run, topics_of
from npusweep.report.content.overview import marks, overview_of
from npusweep.report.content.rankings import model_rankings, zoo_rankings
from npusweep.report.html.curves import curve_plots
from npusweep.report.html.page_data import METRICS, page_data
from npusweep.report.html.rendering import packed, render
from npusweep.report.html.run_links import RunLinks, failure_anchor
from npusweep.sweep.runs.manifest import Manifest
from npusweep.sweep.runs.records import Run
from npusweep.sweep.runs.schema import pass_rows


def render_page(run: Run, manifest: Manifest, links: RunLinks) -> str:
    overview = overview_of(manifest.results, manifest, run.pairs)
    zoo, by_model = zoo_rankings(overview.lines), model_rankings(overview.lines)
    plots = curve_plots(run.sweep.curves, overview.lines)
    plotted = [one for one in (*zoo, *by_model) if sum(bool(s.energy_mj) for s in one.standings) > 1]
    passes = {(model.model, model.variant): pass_rows(model) for model in run.models}
    return render(
        "report.html",
        run=run,
        manifest=manifest,
        topics=topics_of(manifest),
        is_first_run=is_first_run(manifest),
        links=links,
        failure_anchor=failure_anchor,
        overview=overview,
        changes=changes,
        marks=marks,
        metrics=METRICS,
        zoo=zoo,
        by_model=by_model,
        plotted=plotted,
        plots=plots,
        language_models=llm_listing(overview.lines),
        pipelines=dataflow_listing(overview.lines),
        devices=device_listing(run.devices),
        models={(model.model, model.variant): model for model in run.models},
        passes={key: pass_listing(rows) for key, rows in passes.items()},
        refusals={key: refusal_listing(rows) for key, rows in passes.items()},
        data=packed(json.dumps(page_data(run, overview, plotted, plots), separators=(",", ":"))),
        plotly=_packed_plotly() if by_model else "",
    )


@cache
def _packed_plotly() -> str:
    return packed(get_plotlyjs())
