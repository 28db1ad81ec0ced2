"""The main loop of a worker in a `WorkerPool`: receive a job from the parent, do it, and send a reply."""

import gc
import os
import sys
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from pathlib import Path
from typing import NamedTuple, NoReturn, TypeVar

Job = TypeVar("Job")

_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024


class Reply(NamedTuple):
    """A worker's reply to one job. The exit `status` and `peak_bytes` are set only if the job was forked."""

    answer: object = None
    status: int = 0
    peak_bytes: int = 0


def serve_in_place(descriptor: int, work: Callable[[Job], object]) -> None:
    """Do every job in this process. Use it only for npusweep's own code, whose caches then stay warm."""
    _die_first_if_memory_runs_out()

    def here(job: Job) -> Reply:
        return Reply(work(job))

    _serve(Connection(descriptor), here)


def serve_by_forking(descriptor: int, work: Callable[[Job], None]) -> None:
    """Do each job in a fresh fork of this process, so that no job leaves state behind for the next."""
    connection = Connection(descriptor)

    def in_a_copy(job: Job) -> Reply:
        if (pid := os.fork()) == 0:
            connection.close()
            _work_and_exit(work, job)
        _, status, usage = os.wait4(pid, 0)
        return Reply(None, os.waitstatus_to_exitcode(status), usage.ru_maxrss * _MAXRSS_BYTES)

    _serve(connection, in_a_copy)


def _serve(connection: Connection, reply_to: Callable[[Job], Reply]) -> None:
    # Without this, each garbage collection would visit every imported module's objects, and so make a fork
    # copy their memory pages.
    gc.freeze()
    with connection, suppress(EOFError, ConnectionError):
        connection.send("ready")
        while True:
            connection.send(reply_to(connection.recv()))


def _work_and_exit(work: Callable[[Job], None], job: Job) -> NoReturn:
    status = 1
    try:
        _die_first_if_memory_runs_out()
        work(job)
        status = 0
    except BaseException:
        traceback.print_exc()
    finally:
        os._exit(status)


def _die_first_if_memory_runs_out() -> None:
    """Ask Linux's out-of-memory killer to choose this process before the one that runs the sweep."""
    with suppress(OSError):
        Path("/proc/self/oom_score_adj").write_text("1000")
