"""Submits a flow run's tasks to threads or to Dask, and tells a failed task from a lost cluster."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from npusweep.errors import ModelError, NpusweepError
from npusweep.sweep.runs.records import cause_of

Value = TypeVar("Value")


class ClusterLostError(NpusweepError):
    """No more tasks can finish."""


class SweepTaskRunner:
    """Used in place of the flow's own task runner, which is fixed before the flow has read its sweep file."""

    def __init__(
        self,
        tasks: TaskRunner[Any],
        width: float = math.inf,
        why_lost: Callable[[], str | None] = lambda: None,
    ) -> None:
        """`width` is how many tasks run at once. Dask's changes as workers come and go, so it has none."""
        self.width = width
        self._tasks = tasks
        self._why_lost = why_lost
        self.submitted = 0

    def submit(self, task: Task[..., Any], **parameters: object) -> PrefectFuture[Any]:
        try:
            future: PrefectFuture[Any] = self._tasks.submit(task, parameters)
        except Exception:
            self.check()
            raise
        self.submitted += 1
        return future

    def result(self, future: PrefectFuture[Value]) -> Value:
        """Raises `ModelError` if only this task failed."""
        try:
            return future.result()
        except ModelError:
            raise
        except Exception as error:
            self.check()
            raise ModelError(cause_of(error)) from None

    def check(self) -> None:
        if cause := self._why_lost():
            raise ClusterLostError(cause)
