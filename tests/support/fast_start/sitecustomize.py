"""Python imports this in each process that a test starts with `command_line.environment`.

A process that imports Prefect otherwise spends a third of its time in the cycle collector, partly at exit.
"""

import atexit
import gc
import sys

# Importing Prefect and its server triggers about this many collections, which find almost no garbage.
_skips_left = 10


def _skip_early_collection(phase, _):
    """Freeze all objects just before a collection, so that it has nothing to scan."""
    global _skips_left
    if phase == "start" and _skips_left and "prefect" in sys.modules:
        _skips_left -= 1
        gc.freeze()


gc.set_threshold(50_000)
gc.callbacks.append(_skip_early_collection)
atexit.register(gc.freeze)
