"""Run a sweep's tasks on Dask: on the user's scheduler, or on a local cluster that lasts for the run."""

import logging
import signal
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from multiprocessing import resource_tracker
from threading import Event, Thread
from typing import Any

from distributed import Client
from prefect.runtime import flow_run
from prefect.settings import temporary_settings
from prefect_dask.task_runners import DaskTaskRunner

from npusweep.errors import ConfigError
from npusweep.flows.recording import wait_until_recorded
from npusweep.flows.runners import SweepTaskRunner

NO_WORKER_LIMIT_S = 120.0
_WATCH_S = 1


@contextmanager
def dask_runner(address: str | None, workers: int) -> Iterator[SweepTaskRunner]:
    cluster = {
        "n_workers": workers,
        "threads_per_worker": 1,
        "memory_limit": 0,  # the child processes that do the work have their own limit
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": logging.ERROR,
    }
    where = f"The Dask scheduler at {address}" if address else "The local Dask cluster"
    opened = ExitStack()
    try:
        tasks = opened.enter_context(
            DaskTaskRunner(address=address, cluster_kwargs=None if address else cluster)
        )
        client = _connected(tasks, where)
        # Skip the server version check, which would make a worker's first task fail or wait while Prefect's
        # server is down.
        no_check: dict[Any, object] = {"client.server_version_check_enabled": False}
        with temporary_settings(no_check), closing(ClusterWatch(client, where)) as watch:
            runner = SweepTaskRunner(tasks, why_lost=watch.why_lost)
            yield runner
        if address is None and not watch.why_lost():
            # Wait before stopping the workers, or the task runs that they haven't reported would be lost.
            wait_until_recorded(flow_run.id, runner.submitted)
    finally:
        with suppress(Exception):  # an error while closing the cluster must not lose the run's results
            opened.close()


def _connected(tasks: DaskTaskRunner, where: str) -> Client:
    try:
        with _shielded_from_ctrl_c():
            client = tasks.client
    except (OSError, ValueError, RuntimeError) as error:
        raise ConfigError(f"{where} can't be used: {error}") from None
    try:
        client.wait_for_workers(1, timeout=NO_WORKER_LIMIT_S)
    except TimeoutError:
        raise ConfigError(_no_worker(where)) from None
    return client


@contextmanager
def _shielded_from_ctrl_c() -> Iterator[None]:
    """Block SIGINT, so that processes started in the block inherit the mask and ignore Ctrl-C.

    They then print no traceback on Ctrl-C, and the run stops them itself.
    """
    resource_tracker.ensure_running()  # start it first, because starting it unblocks SIGINT
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


class ClusterWatch:
    """A monitor that detects a lost scheduler, or a cluster without workers.

    Dask would wait for ever for a worker to come back, which would block every later run.
    """

    def __init__(self, client: Client, where: str) -> None:
        self._client = client
        self._where = where
        self._has_no_worker = False
        self._closed = Event()
        Thread(target=self._count_workers, daemon=True).start()

    def why_lost(self) -> str | None:
        if self._has_no_worker:
            return _no_worker(self._where)
        return None if self._client.status == "running" else f"{self._where} stopped answering."

    def close(self) -> None:
        self._closed.set()

    def _count_workers(self) -> None:
        last_seen = time.monotonic()
        while not self._closed.wait(_WATCH_S):
            with suppress(Exception):  # Dask's errors share no base class
                if self._client.nthreads(callback_timeout=NO_WORKER_LIMIT_S):
                    last_seen = time.monotonic()
            if time.monotonic() - last_seen > NO_WORKER_LIMIT_S:
                self._has_no_worker = True
                with suppress(Exception):
                    # Closing the client wakes the flow if it is waiting for a lost result.
                    self._client.close()
                return


def _no_worker(where: str) -> str:
    return f"{where} has had no worker for {NO_WORKER_LIMIT_S:g} s."
