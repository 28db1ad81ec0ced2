"""The Prefect server for a run from the command line: the user's own, or else a temporary one."""

import signal
import subprocess
import time
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from uuid import UUID

from filelock import FileLock
from prefect import get_client
from prefect.events.worker import EventsWorker
from prefect.logging.handlers import APILogWorker
from prefect.settings import get_current_settings, temporary_settings

from npusweep.errors import ConfigError
from npusweep.processes.lifeline import killed_with_parent

_DEFAULTS: dict[Any, object] = {
    "server.analytics_enabled": False,
    "cloud.enable_orchestration_telemetry": False,
    "telemetry.enable_resource_metrics": False,
    "server.ephemeral.enabled": True,
    # The first start creates a database, which can take longer than Prefect allows.
    "server.ephemeral.startup_timeout_seconds": 120,
    "server.services.task_run_recorder.batch_size": 100,
    "server.services.task_run_recorder.read_batch_size": 100,
    "server.services.task_run_recorder.flush_interval": 1,
}
_RECORDING_LIMIT_S = 30
_FINAL_STATES = ["COMPLETED", "FAILED", "CRASHED", "CANCELLED"]


@contextmanager
def prefect_server(otherwise: str = "unset PREFECT_API_URL to use a temporary one") -> Iterator[str]:
    """Inside the block, flows have a server that answers, at this URL. The user's settings win over ours."""
    with temporary_settings(set_defaults=_DEFAULTS) as settings:
        if settings.api.url:
            _check_reachable(settings.api.url, otherwise)
            yield settings.api.url
        elif settings.server.ephemeral.enabled:
            with _temporary_server() as url:
                yield url
        else:
            raise ConfigError("Prefect's temporary server is disabled in its settings: set PREFECT_API_URL.")


def wait_until_recorded(flow_run_id: UUID, task_runs: int) -> None:
    """Wait for the temporary server to record the task runs, which it does in the background."""
    if get_current_settings().api.url:
        return
    query = {
        "flow_runs": {"id": {"any_": [str(flow_run_id)]}},
        "task_runs": {"state": {"type": {"any_": _FINAL_STATES}}},
    }
    deadline = time.monotonic() + _RECORDING_LIMIT_S
    with get_client(sync_client=True) as client:
        while (recorded := client.request("POST", "/task_runs/count", json=query).json()) < task_runs:
            if time.monotonic() > deadline:
                warnings.warn(f"Prefect recorded only {recorded} of {task_runs} task runs", stacklevel=1)
                return
            time.sleep(0.1)


def _check_reachable(url: str, otherwise: str) -> None:
    with get_client(sync_client=True) as client:
        if error := client.api_healthcheck():
            raise ConfigError(
                f"The Prefect server at {url} doesn't answer: {error}. Start it, or {otherwise}."
            )


@contextmanager
def _temporary_server() -> Iterator[str]:
    # Slow to import, and not needed with the user's own server.
    from prefect.server.api.server import SubprocessASGIServer

    with ExitStack() as stack:

        class TiedServer(SubprocessASGIServer):
            """Prefect's temporary server, made to survive Ctrl-C and to die with this process.

            Prefect keeps one instance per process, so its clients find this one.
            """

            def _run_uvicorn_command(self) -> "subprocess.Popen[Any]":
                # The mask is inherited. The server must outlive Ctrl-C to record how the flow ended.
                mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
                try:
                    process = super()._run_uvicorn_command()
                    stack.enter_context(killed_with_parent(process.pid))
                    stack.callback(self.stop)
                finally:
                    signal.pthread_sigmask(signal.SIG_SETMASK, mask)
                return process

        # Two servers that start at once would both migrate the same database.
        with FileLock(get_current_settings().home / "npusweep-start.lock"):
            server = TiedServer()
            server.start()
        # Left to the interpreter's exit, these would retry for a minute against the stopped server.
        for worker in (APILogWorker, EventsWorker):
            stack.callback(worker.drain_all, timeout=_RECORDING_LIMIT_S)
        yield server.api_url
