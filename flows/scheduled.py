"""Serves the nightly deployment from this process, with no work pool or worker."""

from collections.abc import Callable
from pathlib import Path

from prefect import serve
from prefect.client.schemas.schedules import CronSchedule
from prefect.deployments.runner import RunnerDeployment
from prefect.schedules import Cron
from prefect.settings import get_current_settings
from prefect.types.entrypoint import EntrypointType
from pydantic import ValidationError

from npusweep.errors import ConfigError
from npusweep.flows.automation import create_crash_automation
from npusweep.flows.nightly import nightly
from npusweep.flows.server import prefect_server


def serve_nightly(
    sweep: Path | None, out: Path, *, name: str, cron: str, timezone: str, when_ready: Callable[[str], None]
) -> None:
    """Returns when interrupted. `when_ready` gets the deployment's full name once the server has answered."""
    try:
        CronSchedule(cron=cron, timezone=timezone)
        deployment = RunnerDeployment.from_flow(
            nightly,
            name=name,
            schedule=Cron(cron, timezone=timezone),
            concurrency_limit=1,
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
    with prefect_server(otherwise="correct PREFECT_API_URL"):
        create_crash_automation()
        when_ready(f"{nightly.name}/{name}")
        # Left unpaused, a night without this process shows as a Late run, which an automation can see.
        serve(deployment, pause_on_shutdown=False, print_starting_message=False, limit=1)
