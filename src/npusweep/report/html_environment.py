"""The template environment of every HTML page. It escapes whatever it is given."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from npusweep.report import figures
from npusweep.report.page_data import pair_anchor


def render(template: str, **values: object) -> str:
    environment = Environment(
        loader=PackageLoader("npusweep.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, pair_anchor=pair_anchor)
    return environment.get_template(template).render(values)
