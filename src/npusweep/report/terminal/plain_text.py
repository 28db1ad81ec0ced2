"""Text for the terminal in which users' names can't act as markup or escape codes.

It is apart from `terminal`, so that a command can print a line without loading the result types.
"""

import re

from rich.console import Console
from rich.text import Text

# A pipe or a log has no width to fit, and wrapped cells would defeat grep.
LOG_WIDTH = 1000
_CONTROL = re.compile(r"[\x00-\x09\x0b-\x1f\x7f-\x9f]")


def plain(text: str, style: str = "") -> Text:
    return Text(_CONTROL.sub(lambda match: repr(match[0])[1:-1], text), style=style)


def say(console: Console, text: str, style: str = "") -> None:
    """Print without breaking lines, so that paths and commands can be copied."""
    console.print(plain(text, style), soft_wrap=True)
