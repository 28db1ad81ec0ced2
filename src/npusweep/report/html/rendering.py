"""Fill in the HTML templates, and compress the data that the pages embed."""

import gzip
from base64 import b64encode
from functools import cache

from jinja2 import Environment, PackageLoader, StrictUndefined

from npusweep.report.content import figures
from npusweep.report.html.code_spans import code_spans
from npusweep.report.html.page_data import pair_anchor


def render(template: str, **values: object) -> str:
    """Render an HTML template. Every value is escaped, so that users' names can't act as markup."""
    return _environment().get_template(template).render(values)


@cache
def _environment() -> Environment:
    """Return the shared environment, which compiles each template only once."""
    environment = Environment(
        loader=PackageLoader("npusweep.report.html"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.globals.update(figures=figures, pair_anchor=pair_anchor)
    environment.filters["code_spans"] = code_spans
    return environment


def packed(text: str) -> str:
    """Return the text gzipped and in base64, for embedding in a `<script>` element.

    The result is about a third of the size, and a `</script>` in a user's name can't close the element.
    """
    return b64encode(gzip.compress(text.encode(), compresslevel=6, mtime=0)).decode()
