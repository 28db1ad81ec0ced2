"""Gives each job a fresh process without paying for its imports again.

A server imports once, and then forks for one job at a time. The one in `multiprocessing` would import
the program's main module, and so Prefect, in each child, and can't be used from a Dask worker.
"""

import gc
import os
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from multiprocessing.connection import Connection, Pipe
from pathlib import Path
from queue import Empty, SimpleQueue
from typing import NoReturn

import psutil

from npusweep.errors import ModelError
from npusweep.processes.isolation import POLL_S, exit_error, running_child, wait_until
from npusweep.processes.machine import MIB

_START_LIMIT_S = 300
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


def serve(descriptor: int, work: Callable[[Path], None]) -> None:
    """The server's loop: fork a child for each job's folder, and reply with its status and peak memory."""
    gc.freeze()  # or garbage collection in each child would touch, and so copy, every page
    with Connection(descriptor) as connection, suppress(EOFError, ConnectionError):
        connection.send("ready")
        while True:
            folder = connection.recv()
            if (pid := os.fork()) == 0:
                connection.close()
                _work_and_exit(work, folder)
            _, status, usage = os.wait4(pid, 0)
            connection.send((os.waitstatus_to_exitcode(status), usage.ru_maxrss * _MAXRSS_BYTES))


def _work_and_exit(work: Callable[[Path], None], folder: Path) -> NoReturn:
    status = 1
    try:
        with suppress(OSError):  # if memory runs out anyway, Linux is to kill this and not the run
            Path("/proc/self/oom_score_adj").write_text("1000")
        work(folder)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


class _Server:
    """The parent's handle on one fork server.

    The server, its child and all that the child starts share a process group, so they are killed together.
    """

    def __init__(self, command: Sequence[str]) -> None:
        with ExitStack() as stack:
            self._connection, theirs = Pipe()
            stack.enter_context(self._connection)
            with theirs:
                self._process, self._output = stack.enter_context(
                    running_child([*command, str(theirs.fileno())], pass_fds=[theirs.fileno()])
                )
            self.close = stack.pop_all().close
        self._ready = False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, folder: Path, time_limit_s: float, limit_mib: float, wanted: Callable[[], bool]) -> None:
        def check_memory(used_bytes: int) -> None:
            if used_bytes > limit_mib * MIB:
                raise ModelError(
                    f"passed the memory limit of {limit_mib:g} MiB; execution.memory_limit_mib raises it"
                )

        def has_answered() -> bool:
            if self._connection.poll(POLL_S):
                return True
            check_memory(self._children_bytes())
            return False

        try:
            if not self._ready:
                wait_until(has_answered, _START_LIMIT_S, wanted)
                self._ready = bool(self._connection.recv())
            self._output.truncate(0)
            self._connection.send(folder)
            wait_until(has_answered, time_limit_s, wanted)
            status, peak_bytes = self._connection.recv()
        except (EOFError, ConnectionError):
            raise exit_error(self._process.wait(), self._output) from None
        check_memory(peak_bytes)  # a peak can fall between two polls
        if status != 0:
            raise exit_error(status, self._output)

    def _children_bytes(self) -> int:
        total = 0
        with suppress(psutil.Error):
            for child in psutil.Process(self._process.pid).children(recursive=True):
                total += child.memory_info().rss
        return total


class ForkServers:
    """A pool of fork servers, which grows to the number of jobs that run at once.

    `command` starts one. It gets a file descriptor as its last argument, to pass to `serve`.
    """

    def __init__(self, command: Sequence[str]) -> None:
        self._command = command
        self._idle: SimpleQueue[_Server] = SimpleQueue()

    def run(
        self, folder: Path, *, time_limit_s: float, memory_limit_mib: float, wanted: Callable[[], bool]
    ) -> None:
        """Raise ModelError, with the cause, unless the job ends well."""
        with self._borrowed() as server:
            server.run(folder, time_limit_s, memory_limit_mib, wanted)

    def close(self) -> None:
        with suppress(Empty):
            while True:
                self._idle.get_nowait().close()

    @contextmanager
    def _borrowed(self) -> Iterator[_Server]:
        try:
            while not (server := self._idle.get_nowait()).is_alive():
                server.close()
        except Empty:
            server = _Server(self._command)
        try:
            yield server
        except BaseException:
            server.close()
            raise
        self._idle.put(server)
