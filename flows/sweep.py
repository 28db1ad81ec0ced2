"""The sweep: every model, under every variant, on every device."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from prefect import State, flow
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner

from npusweep.config.sweep import Sweep
from npusweep.flows.devices import load_devices
from npusweep.flows.fan_out import FanOut
from npusweep.results.records import Run
from npusweep.results.store import check_output_folder
from npusweep.tasks.arguments import unsearched
from npusweep.tasks.job import ModelJob
from npusweep.tasks.limits import DEFAULT_TIME_LIMIT_S, usable_cores
from npusweep.tasks.publish import publish_run
from npusweep.tasks.workspace import open_workspace


@dataclass(frozen=True)
class SweepResult:
    """The data of the flow's final state, whether Completed or Failed."""

    folder: Path
    task_runs: int


# A thread waits for each child process, so the number of threads is also the limit on children.
@flow(name="npusweep", task_runner=ThreadPoolTaskRunner(max_workers=usable_cores()), persist_result=False)
def sweep_flow(
    sweep: Sweep, out: Path, verify: bool = True, time_limit_s: float = DEFAULT_TIME_LIMIT_S
) -> State[SweepResult]:
    """Simulate each model on each device and write a report. Ends Failed if any pair failed."""
    started = datetime.now(UTC)
    devices = load_devices(sweep.devices)
    check_output_folder(out)
    jobs = [
        ModelJob(spec, variant, settings, verify, sweep.import_folders)
        for spec in sweep.models
        for variant, settings in sweep.variants.items()
    ]
    fan_out = FanOut(jobs, devices)
    with open_workspace() as workspace:
        models, pairs = fan_out.run(workspace, time_limit_s)
    folder = publish_run(unsearched(Run(started, sweep, verify, devices, models, pairs)), out)

    result = SweepResult(folder, task_runs=fan_out.task_runs + 1)
    if failed := sum(pair.error is not None for pair in pairs):
        return Failed(message=f"{failed} of {len(pairs)} pairs failed. See {folder}", data=result)
    return Completed(message=f"All {len(pairs)} pairs simulated. See {folder}", data=result)
