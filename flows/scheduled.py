"""Serve the nightly deployment from this process, without a Prefect work pool or worker."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from uuid import UUID

import httpx
from prefect import get_client
from prefect.client.orchestration import SyncPrefectClient
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.exceptions import ObjectNotFound
from prefect.schedules import Cron
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from npusweep.errors import ConfigError
from npusweep.flows.automation import create_crash_automation
from npusweep.flows.nightly import nightly
from npusweep.flows.served_runs import serve_runs
from npusweep.flows.server import first_line, prefect_server

_DEFAULT_SWEEP = "the built-in sweep"


def serve_nightly(
    sweep: Path | None, out: Path, *, name: str, cron: str, timezone: str, when_ready: Callable[[str], None]
) -> None:
    """Create the deployment and serve it until interrupted.

    `when_ready` is called with the deployment's full name once the server has answered.
    """
    try:
        CronSchedule(cron=cron, timezone=timezone)
        deployment = RunnerDeployment.from_flow(
            nightly,
            name=name,
            schedule=Cron(cron, timezone=timezone),
            concurrency_limit=None,  # see `nightly._one_run_at_a_time`
            parameters={"sweep": sweep and str(sweep.absolute()), "out": str(out.absolute())},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except ValidationError as error:
        first = error.errors()[0]
        raise ConfigError(f"--{first['loc'][0]}: {first['msg'].removeprefix('Value error, ')}") from None
    if not get_current_settings().api.url:
        raise ConfigError(
            "There is no Prefect server to schedule on. Start one with `prefect server start`, "
            "and set PREFECT_API_URL, such as to http://127.0.0.1:4200/api."
        )
    full_name = f"{nightly.name}/{deployment.name}"
    with prefect_server(otherwise="correct PREFECT_API_URL") as url:
        try:
            _refuse_name_of_another_sweep(full_name, sweep)
            create_crash_automation()
            when_ready(full_name)
            serve_runs(deployment, partial(_check_still_served, full_name, sweep))
        except httpx.HTTPError as error:
            raise ConfigError(f"The Prefect server at {url} failed: {first_line(error)}.") from None


def _refuse_name_of_another_sweep(full_name: str, sweep: Path | None) -> None:
    with get_client(sync_client=True) as client, suppress(ObjectNotFound):
        served = client.read_deployment_by_name(full_name).parameters.get("sweep")
        if not _is_same_sweep(served, sweep):
            raise ConfigError(
                f"The deployment {full_name} already runs {served or _DEFAULT_SWEEP}. "
                f"Give {sweep or _DEFAULT_SWEEP} a deployment of its own with --name NAME. "
                f"To replace the old one, first run: prefect deployment delete {shlex.quote(full_name)}"
            )


def _check_still_served(
    full_name: str, sweep: Path | None, client: SyncPrefectClient, deployment_id: UUID
) -> None:
    """Raise `ConfigError` if the deployment was deleted, or was changed to run another sweep.

    Without this check, the process would keep running but never run its sweep again.
    """
    try:
        served = client.read_deployment(deployment_id).parameters.get("sweep")
    except ObjectNotFound:
        raise ConfigError(
            f"The server no longer has the deployment {full_name}, so there is nothing to serve."
        ) from None
    if not _is_same_sweep(served, sweep):
        raise ConfigError(
            f"The deployment {full_name} now runs {served or _DEFAULT_SWEEP}, "
            f"so {sweep or _DEFAULT_SWEEP} is no longer scheduled. Serve it with another --name."
        )


def _is_same_sweep(served: object, sweep: Path | None) -> bool:
    """Return whether `served`, a deployment's `sweep` parameter, is the same file as `sweep`.

    A relative path never matches, because it was deployed for a worker from a folder that is unknown here.
    """
    if not served or sweep is None:
        return not served and sweep is None
    path = Path(str(served))
    return path.is_absolute() and path.resolve() == sweep.resolve()
