"""Connect a command to a Prefect server: the user's own if one is configured, or else a temporary one."""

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
    # configs/automations/killed-runs.yaml detects a killed run by its missing heartbeats.
    "flows.heartbeat_frequency": 60,
    "server.ephemeral.enabled": True,
    # The first start creates a database, which can take longer than Prefect allows.
    "server.ephemeral.startup_timeout_seconds": 120,
    # Don't store raw events, which only repeat each state. Runs, states, logs and artifacts are still stored.
    "server.services.event_persister.enabled": False,
    "server.services.task_run_recorder.batch_size": 100,
    "server.services.task_run_recorder.read_batch_size": 100,
    "server.services.task_run_recorder.flush_interval": 1,
}
# Error messages are cut to this length, because a server's error may quote the whole request.
_MAX_CAUSE_CHARACTERS = 500
_FAIL_FAST: dict[Any, object] = {"client.max_retries": 0, "api.request_timeout": 10}


@contextmanager
def prefect_server(
    otherwise: str = "unset PREFECT_API_URL to use a temporary one",
    while_starting: Callable[[], object] = lambda: None,
) -> Iterator[str]:
    """Yield the URL of a working Prefect server, which flows inside the block then use.

    The user's own Prefect settings take precedence over npusweep's defaults. `otherwise` ends the error
    message for a server that doesn't answer.
    """
    with temporary_settings(set_defaults=_DEFAULTS) as settings:
        if url := settings.api.url:
            if cause := server_fault():
                raise ConfigError(
                    f"The Prefect server at {url} doesn't answer: {cause}. Start it, or {otherwise}."
                )
            yield url
        elif settings.server.ephemeral.enabled:
            url = start_temporary_server(while_starting)
            # The server reports a damaged database as a busy one, and Prefect's default of five retries would
            # take over a minute to give up.
            with temporary_settings({"api.url": url}, set_defaults={"client.max_retries": 3}):
                yield url
        else:
            raise ConfigError("Prefect's temporary server is disabled in its settings: set PREFECT_API_URL.")


def first_line(error: BaseException) -> str:
    """Return the first line of an error. The rest of an HTTP error is only a link about its status."""
    return shortened(str(error).partition("\n")[0].rstrip("."), _MAX_CAUSE_CHARACTERS) or type(error).__name__


def shortened(text: str, max_characters: int) -> str:
    return text if len(text) <= max_characters else f"{text[: max_characters - 1]}…"


def server_fault() -> str | None:
    """Return why the configured Prefect server doesn't answer, or None if it does."""
    with fail_fast_client() as client:
        error = client.api_healthcheck()
    return None if error is None else first_line(error)


@contextmanager
def fail_fast_client() -> Iterator[SyncPrefectClient]:
    """Yield a Prefect client that fails within seconds. The default client keeps retrying for minutes."""
    with temporary_settings(_FAIL_FAST), get_client(sync_client=True) as client:
        yield client
