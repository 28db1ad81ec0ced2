"""Start a deployment's runs as they fall due, one at a time, for as long as this process lives.

Prefect's own polling loop gives up after three failed polls, and then kills the active run. So a thread here
does the polling, and Prefect's runner is started once for each run that is due.
"""

import asyncio
import io
import signal
import time
from collections.abc import Callable
from contextlib import redirect_stdout, suppress
from contextvars import copy_context
from datetime import UTC, datetime, timedelta
from threading import Event, Thread
from uuid import UUID

import httpx
from prefect.client.orchestration import SyncPrefectClient
from prefect.deployments.runner import RunnerDeployment
from prefect.logging import get_logger
from prefect.runner import Runner
from prefect.settings import get_current_settings, temporary_settings

from npusweep.flows.server import fail_fast_client, first_line

# A run's process is started this long before the run is due.
_PREFETCH_S = 10
# Prefect's client doubles its pause with each retry, so this many retries last for weeks. prefect.yaml sets
# the same number for runs on a worker.
_RETRIES = 20


def serve_runs(deployment: RunnerDeployment, check: Callable[[SyncPrefectClient, UUID], None]) -> None:
    """Serve the deployment until interrupted. `check` is called at each poll, and may raise to stop."""
    # The schedule stays active at shutdown, so that a missed run shows as Late and an automation can react.
    runner = Runner(pause_on_shutdown=False, limit=1, prefetch_seconds=_PREFETCH_S)
    deployment_id = runner.add_deployment(deployment)
    assert isinstance(deployment_id, UUID)
    poller = _Poller(deployment_id, check)
    Thread(target=copy_context().run, args=(poller.poll_forever,), daemon=True).start()
    # Treat SIGTERM like Ctrl-C until the runner installs its own handler.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with suppress(KeyboardInterrupt), temporary_settings(set_defaults={"client.max_retries": _RETRIES}):
        while not runner.stopping:
            poller.wait_until_due()
            _run_next(runner)


def _run_next(runner: Runner) -> None:
    # Discard stdout, where Prefect prints only the tracebacks of failed polls. Its logs go to stderr.
    with redirect_stdout(io.StringIO()):
        try:
            asyncio.run(runner.start(run_once=True))
        except* httpx.HTTPError:
            pass  # the run is still scheduled, and the poller reports the outage


class _Poller:
    def __init__(self, deployment_id: UUID, check: Callable[[SyncPrefectClient, UUID], None]) -> None:
        self._deployment_id = deployment_id
        self._check = check
        self._has_news = Event()
        self._failure: Exception | None = None

    def wait_until_due(self) -> None:
        """Block until a poll made after this call finds a due run. Re-raise any error of the poller."""
        self._has_news.clear()
        if self._failure is None:
            self._has_news.wait()
        if self._failure is not None:
            raise self._failure

    def poll_forever(self) -> None:
        """Poll the server, even during a run, because it would otherwise show the deployment as not ready."""
        logger, is_lost = get_logger("npusweep"), False
        while self._failure is None:
            try:
                self._poll()
            except httpx.HTTPError as error:
                if not is_lost:
                    logger.warning(
                        "The Prefect server doesn't answer: %s. Waiting for it.", first_line(error)
                    )
                is_lost = True
            except Exception as error:
                self._failure = error
                self._has_news.set()
            else:
                if is_lost:
                    logger.info("The Prefect server answers again.")
                is_lost = False
            time.sleep(get_current_settings().runner.poll_frequency)

    def _poll(self) -> None:
        with fail_fast_client() as client:
            self._check(client, self._deployment_id)
            soon = datetime.now(UTC) + timedelta(seconds=_PREFETCH_S)
            if client.get_scheduled_flow_runs_for_deployments([self._deployment_id], soon):
                self._has_news.set()
