"""Runs a command so that its crash or hang is only an error here.

Prefect's own timeouts can't stop native code, and its process pools don't survive a segfault.
"""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO

from npusweep.errors import ModelError
from npusweep.tasks.lifeline import dies_with_us

_POLL_S = 0.1
_TAIL_BYTES = 1000


def run_isolated(command: Sequence[str], *, time_limit_s: float, wanted: Callable[[], bool]) -> None:
    """Raise ModelError, with the cause, unless the command ends well. Nothing that it started survives."""
    with TemporaryFile() as output:
        # In a session of its own, Ctrl-C doesn't reach it and its descendants can be killed as one group.
        child = subprocess.Popen(
            command, stdin=subprocess.DEVNULL, stdout=output, stderr=output, start_new_session=True
        )
        try:
            with dies_with_us(child.pid):
                status = _wait(child, time_limit_s, wanted)
        finally:
            # macOS answers PermissionError for a group that holds only a zombie.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()
        if status != 0:
            raise ModelError(": ".join(filter(None, (_ending(status), _last_line(output)))))


def _wait(child: "subprocess.Popen[bytes]", time_limit_s: float, wanted: Callable[[], bool]) -> int:
    deadline = time.monotonic() + time_limit_s
    while wanted():
        with suppress(subprocess.TimeoutExpired):
            return child.wait(_POLL_S)
        if time.monotonic() > deadline:
            raise ModelError(f"stopped at the time limit of {time_limit_s:g} s; --time-limit raises it")
    raise ModelError("stopped because the run was interrupted")


def _ending(status: int) -> str:
    if status > 0:
        return f"its process exited with status {status}"
    if status == -signal.SIGKILL:
        return "its process was killed (SIGKILL), as happens when memory runs out"
    return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"


def _last_line(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2]
