"""Run the sweep flow once from the command line, on a temporary Prefect server if none is set."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

import httpx
from prefect.exceptions import Abort, PrefectException
from prefect.settings import get_current_settings

from npusweep.errors import ConfigError
from npusweep.flows.recording import wait_until_recorded
from npusweep.flows.server import first_line, prefect_server
from npusweep.flows.temporary_server import failure_message
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.jobs.preflight import scheduler_address


def launch_sweep(
    sweep: Sweep, out: Path, *, verify: bool, when_connected: Callable[[str], None] = lambda _: None
) -> Path:
    """Run the sweep and return the stored run's folder, even if pairs or gates failed.

    `when_connected` is called with a description of the Prefect server, once that server answers.
    """
    is_temporary = not get_current_settings().api.url
    if scheduler_address(sweep.execution) and is_temporary:
        raise ConfigError(
            "A Dask scheduler's workers need a Prefect server to report to: set PREFECT_API_URL."
        )
    with prefect_server(while_starting=_import_the_steps) as url:
        from npusweep.flows.sweep import SweepFailedError, SweepResult, sweep_flow

        home = get_current_settings().home
        server = f"Prefect's temporary server in {home}" if is_temporary else f"The Prefect server at {url}"
        when_connected(server)
        try:
            state = sweep_flow(sweep, out.absolute(), verify, return_state=True)
        except (httpx.HTTPError, PrefectException, Abort) as error:
            cause = first_line(error)
            raise ConfigError(
                failure_message(cause) if is_temporary else f"{server} failed: {cause}."
            ) from None
        result: object = state.result(raise_on_failure=False)
        if isinstance(result, BaseException) and not isinstance(result, SweepFailedError):
            raise result
        assert isinstance(result, SweepResult | SweepFailedError)
        if is_temporary:
            wait_until_recorded(state.state_details.flow_run_id, result.task_runs)
    return result.folder


def _import_the_steps() -> None:
    """Import the flow's slow modules. This is done while the temporary server starts, to save time."""
    for module in ("npusweep.flows.sweep", "npusweep.report.run_files"):
        import_module(module)
