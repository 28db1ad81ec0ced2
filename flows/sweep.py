"""The flow `npusweep`: simulate every model, under every variant, on every device, and store the run."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from prefect import Flow, State
from prefect.states import Completed, Failed
from prefect.task_runners import ThreadPoolTaskRunner
from prefect.utilities.annotations import quote

from npusweep.errors import NpusweepError
from npusweep.flows.artifacts import create_artifacts
from npusweep.flows.fan_out import run_pairs
from npusweep.flows.runners import SweepTaskRunner
from npusweep.flows.server import first_line
from npusweep.report.content.changes import state_message
from npusweep.sweep.config.resolved_sweep import Sweep
from npusweep.sweep.config.run_options import Execution
from npusweep.sweep.jobs.preflight import check_sweep, scheduler_address
from npusweep.sweep.jobs.progress import Ended, announce
from npusweep.sweep.processes.machine import usable_cores
from npusweep.sweep.runs.manifest import read_manifest
from npusweep.sweep.runs.records import Run
from npusweep.tasks.sweep_tasks import publish_run


@dataclass(frozen=True)
class SweepResult:
    """The result in a Completed flow state: the stored run's folder, and the number of tasks that ran."""

    folder: Path
    task_runs: int


class SweepFailedError(NpusweepError):
    """The result in a Failed flow state, which Prefect needs to be an exception. The run was stored."""

    def __init__(self, message: str, folder: Path, task_runs: int) -> None:
        super().__init__(message, folder, task_runs)
        self.folder = folder
        self.task_runs = task_runs

    def __str__(self) -> str:
        return str(self.args[0])


class _FlowOfAnySize(Flow[..., State[SweepResult]]):
    """A flow that sends the server only the sweep's size, as the server refuses parameters over 512 KiB."""

    def serialize_parameters(self, parameters: dict[str, Any]) -> dict[str, Any]:
        if isinstance(sweep := parameters.get("sweep"), Sweep):
            sizes = {key: len(getattr(sweep, key)) for key in ("models", "devices", "variants")}
            parameters = parameters | {"sweep": sizes}
        return super().serialize_parameters(parameters)


def _run_sweep(sweep: Sweep, out: Path, verify: bool = True) -> State[SweepResult]:
    """Simulate each model on each device and write a report. The flow fails if a pair or a gate fails."""
    try:
        result = simulate_and_store(sweep, out.absolute(), verify)
    except Exception as error:
        announce(Ended(error))
        raise
    return final_state(result)


sweep_flow = _FlowOfAnySize(_run_sweep, name="npusweep", persist_result=False)


def final_state(result: SweepResult) -> State[SweepResult]:
    """Publish the stored run's artifacts, and return the state that the current flow run should end in."""
    manifest = read_manifest(result.folder)
    try:
        create_artifacts(manifest)
    except Exception as error:  # the run is already stored, so this must not change its outcome
        warnings.warn(f"Prefect could not store the run's artifacts: {first_line(error)}", stacklevel=1)

    message = ". ".join(
        filter(None, [state_message(manifest), manifest.how_to_accept, f"See {result.folder}"])
    )
    if manifest.broken_gates or manifest.failed_pairs:
        return Failed(message=message, data=SweepFailedError(message, result.folder, result.task_runs))
    return Completed(message=message, data=result)


def simulate_and_store(sweep: Sweep, out: Path, verify: bool) -> SweepResult:
    """Run the sweep and store the run. Call it inside a flow; it works even while the server is down."""
    started = datetime.now(UTC)
    devices = check_sweep(sweep, out)
    with _open_runner(sweep.execution) as runner:
        done = run_pairs(sweep, devices, out, verify, runner)
    # `quote` stops Prefect from searching the whole run for futures, which is slow.
    run: Any = quote(Run(started, sweep, verify, devices, done.models, done.pairs))
    return SweepResult(publish_run(run, out), task_runs=runner.submitted + 1)


@contextmanager
def _open_runner(execution: Execution) -> Iterator[SweepTaskRunner]:
    # Each thread waits for one child process, so the number of threads also limits the busy processes.
    workers = execution.workers or usable_cores()
    if execution.dask:
        from npusweep.flows.dask_cluster import dask_runner  # Dask is an optional dependency

        with dask_runner(scheduler_address(execution), workers) as runner:
            yield runner
    else:
        with ThreadPoolTaskRunner[Any](max_workers=workers) as threads:
            yield SweepTaskRunner(threads, workers)
