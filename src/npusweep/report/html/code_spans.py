"""Show the parts of a message that are between backticks, such as keys and commands, as HTML code."""

import re

from markupsafe import Markup, escape

# A backtick inside a word is part of a user's name, and does not start or end a code span.
_QUOTED = re.compile(r"(?<!\w)`([^`\n]+)`(?!\w)")


def code_spans(text: object) -> Markup:
    """Escape the text and wrap its quoted parts in `<code>`, which is the only markup in the result."""
    return Markup(_QUOTED.sub(r"<code>\1</code>", str(escape(text))))
