"""report.html: one page that needs no other file."""

import gzip
import json
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined
from plotly.offline import get_plotlyjs

from npusweep.report import changes, figures
from npusweep.report.attention import is_first_run, topics_of
from npusweep.report.choice import model_rankings, zoo_rankings
from npusweep.report.code_spans import code_spans
from npusweep.report.curves import curve_plots
from npusweep.report.language_models import llm_listing
from npusweep.report.listings import device_listing, pass_listing, refusal_listing
from npusweep.report.overview import marks, overview_of
from npusweep.report.page_data import METRICS, page_data, pair_anchor
from npusweep.report.pipelines import pipeline_listing
from npusweep.report.run_links import RunLinks, failure_anchor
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
        pipelines=pipeline_listing(overview.lines),
        devices=device_listing(run.devices),
        models={(model.model, model.variant): model for model in run.models},
        passes={key: pass_listing(rows) for key, rows in passes.items()},
        refusals={key: refusal_listing(rows) for key, rows in passes.items()},
        data=packed(json.dumps(page_data(run, overview, plotted, plots), separators=(",", ":"))),
        plotly=_packed_plotly() if by_model else "",
    )


def render(template: str, **values: object) -> str:
    """Fill in any of the HTML templates. Every value is escaped, so users' names stay text."""
    environment = Environment(
        loader=PackageLoader("npusweep.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, pair_anchor=pair_anchor)
    environment.filters["code_spans"] = code_spans
    return environment.get_template(template).render(values)


@cache
def _packed_plotly() -> str:
    return packed(get_plotlyjs())


def packed(text: str) -> str:
    """Gzip and base64: a third of the size, and no `</script>` in a name can close its element."""
    return b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
