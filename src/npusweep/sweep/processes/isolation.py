"""Run a command in a child process, and turn its crash or hang into an ordinary error in the parent.

Prefect's own timeouts can't stop native code, and its process pools don't survive a segfault.
"""

import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from tempfile import TemporaryFile
from typing import IO

from npusweep.errors import ModelError
from npusweep.sweep.processes.watchdog import killed_with_parent

POLL_S = 0.1
_TAIL_BYTES = 1000


def run_isolated(command: Sequence[str], *, time_limit_s: float, wanted: Callable[[], bool]) -> None:
    """Run a command, and raise `ModelError` unless it succeeds. Every process that it started is killed.

    The command is stopped at the time limit, or as soon as `wanted` returns False.
    """
    with running_child(command) as (child, output):

        def has_ended() -> bool:
            with suppress(subprocess.TimeoutExpired):
                child.wait(POLL_S)
            return child.returncode is not None

        wait_until(has_ended, time_limit_s, wanted)
        if child.returncode != 0:
            raise exit_error(child.returncode, output)


@contextmanager
def running_child(
    command: Sequence[str], pass_fds: Sequence[int] = (), environment: Mapping[str, str] | None = None
) -> Iterator[tuple["subprocess.Popen[bytes]", IO[bytes]]]:
    """Start a command, and yield its process and the file that collects its stdout and stderr.

    The child and its descendants are killed when the block ends, or when this process dies.
    """
    with TemporaryFile("a+b", buffering=0) as output:
        # The child gets its own session, so that Ctrl-C doesn't reach it and its descendants can be killed as
        # one process group.
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            pass_fds=pass_fds,
            env=environment,
            start_new_session=True,
        )
        try:
            with killed_with_parent(child.pid):
                yield child, output
        finally:
            # macOS raises PermissionError for a process group that holds only a zombie.
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()


def wait_until(is_done: Callable[[], bool], time_limit_s: float, wanted: Callable[[], bool]) -> None:
    """Poll `is_done` until it returns True. Each call of it should block for up to `POLL_S`.

    Raises `ModelError` at the time limit, or when `wanted` returns False because the run was interrupted.
    """
    deadline = time.monotonic() + time_limit_s
    while wanted():
        if is_done():
            return
        if time.monotonic() > deadline:
            raise ModelError(f"stopped at the time limit of {time_limit_s:g} s; --time-limit raises it")
    raise ModelError("stopped because the run was interrupted")


def exit_error(status: int, output: IO[bytes]) -> ModelError:
    """Return the error for a failed child, which says how it ended and quotes its last line of output."""
    return ModelError(": ".join(filter(None, (_describe_exit(status), _last_line(output)))))


def _describe_exit(status: int) -> str:
    if status >= 0:
        return f"its process exited with status {status}"
    if status == -signal.SIGKILL:
        return "its process was killed (SIGKILL), as happens when memory runs out"
    return f"its process was ended by signal {-status} ({signal.strsignal(-status)})"


def _last_line(output: IO[bytes]) -> str:
    output.seek(max(0, output.seek(0, os.SEEK_END) - _TAIL_BYTES))
    return output.read().decode(errors="replace").strip().rpartition("\n")[2]
