"""Messages quote keys and commands between backticks, which a page shows as code."""

import re

from markupsafe import Markup, escape

# One inside a word belongs to a user's name.
_QUOTED = re.compile(r"(?<!\w)`([^`\n]+)`(?!\w)")


def code_spans(text: object) -> Markup:
    """The text is escaped first, so `<code>` is the only markup that comes out."""
    return Markup(_QUOTED.sub(r"<code>\1</code>", str(escape(text))))
