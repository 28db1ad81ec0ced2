"""The Prefect server for a command: the user's own, or else a temporary one."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.settings import temporary_settings

from npusweep.errors import ConfigError
from npusweep.flows.temporary_server import start_temporary_server

_DEFAULTS: dict[Any, object] = {
    "server.analytics_enabled": False,
    "cloud.enable_orchestration_telemetry": False,
    "telemetry.enable_resource_metrics": False,
    # configs/automations/killed-runs.yaml tells by these that a run was killed.
    "flows.heartbeat_frequency": 60,
    "server.ephemeral.enabled": True,
    # The first start creates a database, which can take longer than Prefect allows.
    "server.ephemeral.startup_timeout_seconds": 120,
    # Runs, states, logs and artifacts are still stored. The feed of raw events would repeat each state.
    "server.services.event_persister.enabled": False,
    "server.services.task_run_recorder.batch_size": 100,
    "server.services.task_run_recorder.read_batch_size": 100,
    "server.services.task_run_recorder.flush_interval": 1,
}
# A server's refusal may quote the whole request.
_MAX_CAUSE_CHARACTERS = 500
_FAIL_FAST: dict[Any, object] = {"client.max_retries": 0, "api.request_timeout": 10}


@contextmanager
def prefect_server(
    otherwise: str = "unset PREFECT_API_URL to use a temporary one",
    while_starting: Callable[[], object] = lambda: None,
) -> Iterator[str]:
    """Inside the block, flows have a server that answers, at this URL. The user's settings win over ours."""
    with temporary_settings(set_defaults=_DEFAULTS) as settings:
        if url := settings.api.url:
            if cause := server_fault():
                raise ConfigError(
                    f"The Prefect server at {url} doesn't answer: {cause}. Start it, or {otherwise}."
                )
            yield url
        elif settings.server.ephemeral.enabled:
            url = start_temporary_server(while_starting)
            # It answers a damaged database as it does a busy one, and five retries take over a minute.
            with temporary_settings({"api.url": url}, set_defaults={"client.max_retries": 3}):
                yield url
        else:
            raise ConfigError("Prefect's temporary server is disabled in its settings: set PREFECT_API_URL.")


def first_line(error: BaseException) -> str:
    """The rest of an HTTP error is a link to the meaning of its status."""
    return shortened(str(error).partition("\n")[0].rstrip("."), _MAX_CAUSE_CHARACTERS) or type(error).__name__


def shortened(text: str, max_characters: int) -> str:
    return text if len(text) <= max_characters else f"{text[: max_characters - 1]}…"


def server_fault() -> str | None:
    with fail_fast_client() as client:
        error = client.api_healthcheck()
    return None if error is None else first_line(error)


@contextmanager
def fail_fast_client() -> Iterator[SyncPrefectClient]:
    """It fails within seconds, where Prefect's usual client keeps trying for minutes."""
    with temporary_settings(_FAIL_FAST), get_client(sync_client=True) as client:
        yield client
