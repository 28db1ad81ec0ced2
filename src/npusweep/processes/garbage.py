"""A setting of Python's garbage collector, for the processes that npusweep owns."""

import gc

_ALLOCATIONS_BETWEEN_COLLECTIONS = 50_000


def collect_garbage_rarely() -> None:
    """By default it looks for cycles every 700 objects, which slows imports and the building of results."""
    gc.set_threshold(_ALLOCATIONS_BETWEEN_COLLECTIONS)
