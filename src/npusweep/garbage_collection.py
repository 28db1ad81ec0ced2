"""Run Python's cyclic garbage collector less often, because it slows down the steps that build a graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """Disable the cyclic garbage collector for the duration of a block.

    Use this around work whose objects stay alive, which the collector would scan repeatedly without freeing
    anything. Don't use it around a loop that discards graphs: a graph has reference cycles and may hold
    weights, so only the collector can free its memory.
    """
    # Only the caller that found the collector enabled disables and re-enables it. Otherwise, threads whose
    # pauses overlap could leave it disabled for good.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_garbage_rarely() -> None:
    """Raise the collector's threshold for the whole process. Call this only in a process that npusweep owns.

    The default, one collection per 700 new objects in Python 3.11, slows down imports and the handling of
    results.
    """
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
