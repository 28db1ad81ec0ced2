"""Find the cores and memory of this machine or container, which set the default limits of a run."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

MIB = 2**20
_MEMORY_SHARE = 0.75
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    """Return how many cores this process may use, which in a container can be fewer than the machine has."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def default_memory_limit_mib() -> int:
    """Return a fixed share of the machine's memory, or of the container's limit if that is smaller."""
    sizes_bytes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # the file is missing, or holds "max"
            sizes_bytes.append(int(Path(path).read_text()))
    return int(min(sizes_bytes) * _MEMORY_SHARE / MIB)
