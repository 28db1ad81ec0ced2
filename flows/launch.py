"""Runs the sweep flow once, here and now."""

from pathlib import Path

from npusweep.config.sweep import Sweep
from npusweep.flows.server import prefect_server, wait_until_recorded
from npusweep.flows.sweep import SweepResult, sweep_flow


def launch_sweep(sweep: Sweep, out: Path, *, verify: bool, time_limit_s: float) -> Path:
    """Return the run's folder. Failed pairs are in it; only a run that left no report raises."""
    with prefect_server():
        state = sweep_flow(sweep, out.absolute(), verify, time_limit_s, return_state=True)
        result: object = state.result(raise_on_failure=False)
        if isinstance(result, BaseException):
            raise result
        assert isinstance(result, SweepResult)
        assert state.state_details.flow_run_id is not None
        wait_until_recorded(state.state_details.flow_run_id, result.task_runs)
    return result.folder
