"""The cores and memory that this machine or container has, from which the default limits follow."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

MIB = 2**20
_MEMORY_SHARE = 0.75
_CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


def usable_cores() -> int:
    """The cores that this process may run on, which in a container can be fewer than the machine's."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


@cache
def default_memory_limit_mib() -> int:
    """A share of the machine's memory, or of the container's if that is less."""
    sizes_bytes = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for path in _CONTAINER_LIMITS:
        with suppress(OSError, ValueError):  # absent, or "max"
            sizes_bytes.append(int(Path(path).read_text()))
    return int(min(sizes_bytes) * _MEMORY_SHARE / MIB)
