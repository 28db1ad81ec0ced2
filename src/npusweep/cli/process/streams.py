"""Exit statuses and output. Results go to stdout; errors, warnings and the progress bar go to stderr."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from functools import cache
from typing import TYPE_CHECKING

from npusweep.errors import ConfigError

if TYPE_CHECKING:
    from rich.console import Console

    from npusweep.sweep.jobs.progress import Progress


class ExitStatus(IntEnum):
    FAILED = 1
    BAD_USAGE = 2
    GATE_FAILED = 3
    INTERRUPTED = 130


def console(*, stderr: bool = False) -> "Console":
    from rich.console import Console

    from npusweep.report.terminal.plain_text import LOG_WIDTH

    stream = Console(stderr=stderr)
    return stream if stream.is_terminal else Console(stderr=stderr, width=LOG_WIDTH)


def complain(message: str, style: str = "red") -> None:
    """Print a message on stderr."""
    from npusweep.report.terminal.plain_text import say

    say(console(stderr=True), message, style)


def report_error(error: Exception) -> ExitStatus:
    """Print why a command can't go on, and return its exit status."""
    complain(f"error: {error}")
    return ExitStatus.BAD_USAGE if isinstance(error, ConfigError) else ExitStatus.FAILED


def show_warning(message: Warning | str, *_where: object, **_more: object) -> None:
    """Replace `warnings.showwarning`, so that users see a warning's text without npusweep's source line."""
    _warn_once(str(message))


@cache
def _warn_once(message: str) -> None:
    complain(f"warning: {message}", "yellow")


@contextmanager
def progress_bar() -> Iterator[Callable[["Progress"], None]]:
    """Yield a callback that shows a sweep's progress.

    A terminal gets a live bar, and a log gets one line with the final state.
    """
    from rich import progress

    with progress.Progress(
        progress.TextColumn("{task.description}"),
        progress.BarColumn(),
        progress.MofNCompleteColumn(),
        progress.TimeElapsedColumn(),
        console=console(stderr=True),
        refresh_per_second=4,
        redirect_stdout=False,
    ) as bar:
        task = bar.add_task("Starting Prefect", total=None)

        def show(now: "Progress") -> None:
            bar.update(task, description="Sweeping", completed=now.done, total=now.total)

        yield show
