"""A pool of worker processes that each take one job at a time. `worker_loops` is the workers' side.

A worker is reused, so it imports its modules only once. A worker that crashes or exceeds a limit is killed
and replaced, and only its job fails. The pools of `multiprocessing` don't suit: they can't stop a single job,
they import the program's main module (and so Prefect) in each child, and a Dask worker can't use them.
"""

import atexit
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from multiprocessing.connection import Pipe
from threading import Lock

import psutil

from npusweep.errors import ModelError
from npusweep.sweep.processes.isolation import POLL_S, exit_error, running_child, wait_until
from npusweep.sweep.processes.machine import MIB, default_memory_limit_mib
from npusweep.sweep.processes.worker_loops import Reply

_START_LIMIT_S = 300


class _Worker:
    """One worker process. It shares a process group with its descendants, so that all are killed together."""

    def __init__(self, module: str) -> None:
        with ExitStack() as stack:
            self._connection, theirs = Pipe()
            stack.enter_context(self._connection)
            with theirs:
                # -P keeps the working directory off sys.path, where a user's onnx.py would shadow onnx.
                command = [sys.executable, "-P", "-u", "-m", module, str(theirs.fileno())]
                self._process, self._output = stack.enter_context(
                    running_child(command, pass_fds=[theirs.fileno()])
                )
            self.close = stack.pop_all().close
        self._ready = False

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def run(self, job: object, time_limit_s: float, limit_mib: float, wanted: Callable[[], bool]) -> object:
        def check_memory(used_bytes: int) -> None:
            if used_bytes > limit_mib * MIB:
                raise ModelError(
                    f"exceeded the memory limit of {limit_mib:g} MiB; execution.memory_limit_mib raises it"
                )

        def has_answered() -> bool:
            if self._connection.poll(POLL_S):
                return True
            check_memory(self._resident_bytes())
            return False

        try:
            if not self._ready:
                wait_until(lambda: self._connection.poll(POLL_S), _START_LIMIT_S, wanted)
                self._ready = bool(self._connection.recv())
            self._output.truncate(0)
            self._connection.send(job)
            wait_until(has_answered, time_limit_s, wanted)
            reply: Reply = self._connection.recv()
        except (EOFError, ConnectionError):
            raise exit_error(self._process.wait(), self._output) from None
        check_memory(reply.peak_bytes)  # the peak may have come between two polls
        if reply.status != 0:
            raise exit_error(reply.status, self._output)
        return reply.answer

    def _resident_bytes(self) -> int:
        """Return the resident memory of the worker's descendants, or of the worker itself if it has none.

        A fork's resident memory includes the pages that it shares with the worker, so the worker isn't added.
        """
        total = 0
        with suppress(psutil.Error):
            worker = psutil.Process(self._process.pid)
            for process in worker.children(recursive=True) or [worker]:
                total += process.memory_info().rss
        return total


class WorkerPool:
    """A pool of worker processes, which grows to the number of jobs that run at once.

    A worker runs `python -m module FD`. The module passes that file descriptor to one of the `worker_loops`.
    """

    def __init__(self, module: str) -> None:
        self._module = module
        # Maps each idle worker to the topic of its last job. The worker idle for longest comes first.
        self._idle: dict[_Worker, object] = {}
        self._lock = Lock()
        atexit.register(self.close)

    def run(
        self,
        job: object,
        *,
        time_limit_s: float,
        memory_limit_mib: float | None,
        wanted: Callable[[], bool],
        topic: object = None,
    ) -> object:
        """Run a job in a worker and return its answer, or raise `ModelError` with the cause of its failure.

        An idle worker whose last job had the same `topic` is preferred, because its caches may still apply.
        """
        worker = self._idle_worker(topic) or _Worker(self._module)
        try:
            answer = worker.run(job, time_limit_s, memory_limit_mib or default_memory_limit_mib(), wanted)
        except BaseException:
            worker.close()
            raise
        with self._lock:
            self._idle[worker] = topic
        return answer

    def close(self) -> None:
        """Stop the idle workers. The pool can still be used afterwards."""
        while worker := self._idle_worker(None):
            worker.close()

    def _idle_worker(self, topic: object) -> _Worker | None:
        with self._lock:
            while self._idle:
                worker = max(self._idle, key=lambda worker: self._idle[worker] == topic)
                del self._idle[worker]
                if worker.is_alive():
                    return worker
                worker.close()
        return None
