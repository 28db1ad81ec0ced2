"""Run the sweep flow once from the command line, on a temporary Prefect server if none is set."""

from pathlib import Path

from prefect.settings import PREFECT_API_URL, get_current_settings, temporary_settings

from npusweep.config.resolved_sweep import Sweep
from npusweep.errors import ConfigError
from npusweep.flows.server import prefect_server, wait_until_recorded
from npusweep.flows.sweep import SweepResult, sweep_flow
from npusweep.jobs.preflight import scheduler_address


def launch_sweep(sweep: Sweep, out: Path, *, verify: bool) -> Path:
    """Return the run's folder. Failed pairs are in it; only a run that left no report raises."""
    if scheduler_address(sweep.execution) and not get_current_settings().api.url:
        raise ConfigError(
            "A Dask scheduler's workers need a Prefect server to report to: set PREFECT_API_URL."
        )
    with prefect_server() as url:
        # Dask's workers get these settings. Without a URL, each would start a server of its own.
        with temporary_settings({PREFECT_API_URL: url} if sweep.execution.dask else {}):
            state = sweep_flow(sweep, out.absolute(), verify, return_state=True)
        result: object = state.result(raise_on_failure=False)
        if isinstance(result, BaseException):
            raise result
        assert isinstance(result, SweepResult)
        assert state.state_details.flow_run_id is not None
        wait_until_recorded(state.state_details.flow_run_id, result.task_runs)
    return result.folder
