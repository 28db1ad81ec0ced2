"""Print text so that users' names can't act as Rich markup or terminal escape codes.

This module imports no result types, so that a command can print a line without the time to load them.
"""

import re

from rich.console import Console
from rich.text import Text

# The console's width when output goes to a pipe or a log. It is wide enough that table cells don't wrap,
# since wrapped cells would defeat grep.
LOG_WIDTH = 1000
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    """Return the text as a Rich `Text` that is not parsed as markup, with its control characters escaped."""
    return Text(_CONTROL.sub(lambda match: repr(match[0])[1:-1], text), style=style)


def say(console: Console, text: str, style: str = "") -> None:
    """Print the text without wrapping it, so that paths and commands can be copied."""
    console.print(plain(text, style), soft_wrap=True)
