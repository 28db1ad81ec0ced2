"""Report a flow's progress to its caller, such as the command line's progress bar.

The callback travels in a context variable, because a flow's parameters are sent to the server.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Progress:
    """How many of a sweep's steps have finished, successfully or not, and how many there are in all."""

    done: int
    total: int


@dataclass(frozen=True)
class Ended:
    """The end of a sweep's work, with the stored run's folder or an error. Prefect may still be recording."""

    outcome: Path | Exception


Watcher = Callable[[Progress | Ended], None]
_watcher: ContextVar[Watcher | None] = ContextVar("watcher", default=None)


@contextmanager
def watching(watcher: Watcher) -> Iterator[None]:
    token = _watcher.set(watcher)
    try:
        yield
    finally:
        _watcher.reset(token)


def announce(progress: Progress | Ended) -> None:
    if watcher := _watcher.get():
        watcher(progress)
