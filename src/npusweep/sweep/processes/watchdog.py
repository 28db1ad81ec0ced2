"""Ends a process when the one that started it dies, even by SIGKILL.

The watcher is a separate process, because a thread can't run while native code holds the interpreter.
It is this file, run as a script with the standard library only.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def killed_with_parent(pid: int) -> Iterator[None]:
    """Kill `pid`, and any group it leads, if this process ends inside the block."""
    command = [sys.executable, "-I", "-S", __file__, str(pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


if __name__ == "__main__":
    # Nothing is ever written to the pipe; the system closes it when the other end's owner is gone.
    sys.stdin.buffer.read()
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            kill(int(sys.argv[1]), signal.SIGKILL)
