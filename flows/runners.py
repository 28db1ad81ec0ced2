"""Where a sweep's tasks run: in threads, or on Dask."""

import asyncio
import logging
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from typing import Any

from prefect.context import FlowRunContext
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.task_runners import TaskRunner, ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from npusweep.config.sweep_operation import Execution
from npusweep.errors import ConfigError
from npusweep.jobs.preflight import scheduler_address
from npusweep.processes.machine import usable_cores

_FIRST_WORKER_LIMIT_S = 120
_FLUSH_LIMIT_S = 30


@contextmanager
def using_task_runner(execution: Execution) -> Iterator[None]:
    """Inside the block, the current flow run submits its tasks as `execution` says.

    This swaps the runner in the flow run's context, because a flow's own is fixed before it has read its
    sweep file. A subflow with another runner would take the task runs and artifacts away from the
    deployment's run, and raise each alert twice.
    """
    context = FlowRunContext.get()
    assert context is not None
    # A thread waits for each child process, so the number of threads is also the limit on children.
    workers = execution.workers or usable_cores()
    opened: AbstractContextManager[TaskRunner[Any]]
    if execution.dask:
        opened = _dask(scheduler_address(execution), workers)
    else:
        opened = ThreadPoolTaskRunner(max_workers=workers)
    with opened as runner, context.model_copy(update={"task_runner": runner}):
        yield


@contextmanager
def _dask(address: str | None, workers: int) -> Iterator[TaskRunner[Any]]:
    from prefect_dask.task_runners import DaskTaskRunner

    class Unquoting(DaskTaskRunner):
        """Unwraps quoted arguments, because Prefect's `quote` nests deeper each time it is pickled."""

        def submit(self, task: Any, parameters: dict[str, Any], *more: Any, **named: Any) -> Any:
            plain = {key: one.unquote() if isinstance(one, quote) else one for key, one in parameters.items()}
            return super().submit(task, plain, *more, **named)

    cluster = {
        "n_workers": workers,
        "threads_per_worker": 1,
        "memory_limit": 0,  # each model's process has its own
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": logging.ERROR,
    }
    with Unquoting(address=address, cluster_kwargs=None if address else cluster) as runner:
        where = f"The Dask scheduler at {address}" if address else "The local Dask cluster"
        try:
            client = runner.client
        except (OSError, ValueError, RuntimeError) as error:
            raise ConfigError(f"{where} can't be used: {error}") from None
        try:
            # Without a worker, the run would wait for ever and hold up every later one.
            client.wait_for_workers(1, timeout=_FIRST_WORKER_LIMIT_S)
        except TimeoutError:
            raise ConfigError(f"{where} has had no worker for {_FIRST_WORKER_LIMIT_S} s.") from None
        yield runner
        if address is None:
            client.run(_flush_records, on_error="ignore")


async def _flush_records() -> None:
    """Send a worker's queued logs and task runs, which stopping a local cluster would otherwise lose."""
    for worker in (APILogWorker, EventsWorker):
        await asyncio.to_thread(worker.drain_all, timeout=_FLUSH_LIMIT_S)
