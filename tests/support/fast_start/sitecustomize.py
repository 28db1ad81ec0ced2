"""Python imports this in each process that a test starts with `command_line.environment`.

A process that imports Prefect otherwise spends a third of its time in the cycle collector, partly at exit.
"""

import atexit
import gc

gc.set_threshold(50_000)
atexit.register(gc.freeze)
