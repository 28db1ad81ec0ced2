"""How much the child processes may use."""

import os

DEFAULT_TIME_LIMIT_S = 600.0


def usable_cores() -> int:
    """Those that this process may run on, which in a container can be fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
