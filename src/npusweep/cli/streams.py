"""How commands end and where they write: results to stdout, everything else to stderr."""

from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from rich.console import Console

# A pipe or a log has no width to fit, and wrapped cells would defeat grep.
_UNBOUNDED_WIDTH = 1000


class ExitStatus(IntEnum):
    FAILED = 1
    BAD_USAGE = 2
    GATE_FAILED = 3
    INTERRUPTED = 130


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    stream = Console(stderr=stderr)
    return stream if stream.is_terminal else Console(stderr=stderr, width=_UNBOUNDED_WIDTH)


def complain(message: str, style: str = "red") -> None:
    from npusweep.report.plain_text import say

    say(console(stderr=True), message, style)


def show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    """Stands in for `warnings.showwarning`: the user needs the text, not our source line."""
    _warn_once(str(message))


@cache
def _warn_once(message: str) -> None:
    complain(f"warning: {message}", "yellow")
