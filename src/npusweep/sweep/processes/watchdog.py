"""Kill a child process when its parent dies, even if the parent is killed by SIGKILL.

The watchdog is a separate process, because a thread can't run while native code holds the interpreter lock.
That process runs this file as a script, so the file may import only the standard library.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress


@contextmanager
def killed_with_parent(pid: int) -> Iterator[None]:
    """Kill the process `pid`, and any process group that it leads, if this process dies inside the block."""
    command = [sys.executable, "-I", "-S", __file__, str(pid)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, start_new_session=True) as watcher:
        try:
            yield
        finally:
            watcher.kill()


if __name__ == "__main__":
    # The parent never writes to the pipe, so this read returns only when the parent has died.
    sys.stdin.buffer.read()
    for kill in (os.killpg, os.kill):
        with suppress(ProcessLookupError, PermissionError):
            kill(int(sys.argv[1]), signal.SIGKILL)
