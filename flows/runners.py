"""Submit a flow run's tasks to threads or to Dask, and distinguish a failed task from a lost cluster."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

from prefect import Task
from prefect.futures import PrefectFuture
from prefect.task_runners import TaskRunner

from npusweep.errors import ModelError, NpusweepError, cause_of

Value = TypeVar("Value")


class ClusterLostError(NpusweepError):
    """The Dask cluster has stopped answering or has no workers, so no more tasks can finish."""


class SweepTaskRunner:
    """The task runner that the sweep file's `execution` section chooses.

    The flow's own task runner can't be used, because Prefect fixes it before the flow reads the sweep file.
    """

    def __init__(
        self,
        tasks: TaskRunner[Any],
        width: float = math.inf,
        why_lost: Callable[[], str | None] = lambda: None,
    ) -> None:
        """Wrap a Prefect task runner. `why_lost` returns a message once the cluster is lost.

        `width` is how many tasks run at once. It is infinite for Dask, whose workers come and go.
        """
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
        """Return a task's result. Raise `ModelError` if only the task failed, or else `ClusterLostError`."""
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
