"""report.html: one page that needs no other file."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from npusweep.report import figures
from npusweep.report.detail import device_listing, pair_listings, pass_listing
from npusweep.report.overview import marks, overview_of
from npusweep.results.manifest import Manifest
from npusweep.results.records import Run
from npusweep.results.schema import layer_rows, pass_rows


def render_page(run: Run, manifest: Manifest) -> str:
    environment = Environment(
        loader=PackageLoader("npusweep.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, marks=marks)
    return environment.get_template("report.html").render(
        run=run,
        manifest=manifest,
        overview=overview_of(manifest.results),
        devices=device_listing(run.devices),
        models={(model.model, model.variant): model for model in run.models},
        passes={(model.model, model.variant): pass_listing(pass_rows(model)) for model in run.models},
        listings={
            (pair.model.model, pair.model.variant, pair.device): pair_listings(layer_rows(pair))
            for pair in run.pairs
        },
    )
