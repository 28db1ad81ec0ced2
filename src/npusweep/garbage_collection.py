"""Keep Python's cycle collector out of the steps that build a graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects stay alive, which the collector would go through again and again for nothing.

    A discarded graph is a cycle that may hold weights, so a pause must not span a loop that discards graphs.
    """
    # Only whoever finds it on turns it off, or threads that overlap could leave it off for good.
    if was_enabled := gc.isenabled():
        gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def collect_garbage_rarely() -> None:
    """For a process of npusweep's own. Collecting after every 700 objects slows imports and results."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
