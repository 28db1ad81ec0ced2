"""Keep Python's cycle collector out of the steps that build a graph."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def collector_paused() -> Iterator[None]:
    """For work whose objects stay alive, which the collector would go through again and again for nothing.

    A discarded graph is a cycle that may hold weights, so a pause must not span a loop that discards graphs.
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
