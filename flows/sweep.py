"""The flow `npusweep`: simulate every model, under every variant, on every device, and store the run."""

import warnings
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path

from prefect import State, flow
from prefect.states import Completed, Failed

from npusweep.config.resolved_sweep import Sweep
from npusweep.flows.artifacts import create_artifacts
from npusweep.flows.fan_out import run_pairs
from npusweep.flows.runners import using_task_runner
from npusweep.jobs.preflight import check_sweep
from npusweep.report.figures import plural
from npusweep.results.manifest import read_manifest
from npusweep.results.records import Run
from npusweep.tasks.sweep_tasks import publish_run, quoted


@dataclass(frozen=True)
class SweepResult:
    """The data of the flow's final state, whether Completed or Failed."""

    folder: Path
    task_runs: int


@flow(name="npusweep", persist_result=False)
def sweep_flow(sweep: Sweep, out: Path, verify: bool = True) -> State[SweepResult]:
    """Simulate each model on each device and write a report. Ends Failed if a pair or a gate failed."""
    return run_sweep(sweep, out.absolute(), verify)


def run_sweep(sweep: Sweep, out: Path, verify: bool) -> State[SweepResult]:
    """Do the work in the current flow run, and return the state for it to end in."""
    started = datetime.now(UTC)
    devices = check_sweep(sweep, out)
    with using_task_runner(sweep.execution):
        done = run_pairs(sweep, devices, out, verify)
    folder = publish_run(quoted(Run(started, sweep, verify, devices, done.models, done.pairs)), out)
    manifest = read_manifest(folder)
    try:
        create_artifacts(manifest)
    except Exception as error:  # the run is stored, and its verdict stands
        warnings.warn(f"Prefect did not take the run's artifacts: {error}", stacklevel=1)

    failures = []
    if failed := sum(pair.error is not None for pair in done.pairs):
        failures.append(f"{failed} of {len(done.pairs)} pairs failed")
    if gates := manifest.broken_gates:
        failures.append(f"{plural(len(gates), 'gate')} failed")
    result = SweepResult(folder, task_runs=done.task_runs + 1)
    if failures:
        return Failed(message=f"{', '.join(failures)}. See {folder}", data=result)
    return Completed(message=f"All {len(done.pairs)} pairs simulated. See {folder}", data=result)
