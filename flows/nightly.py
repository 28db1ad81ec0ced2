"""The flow that Prefect deployments run. It reads the sweep file and the models afresh on every run."""

import logging
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from uuid import UUID

from filelock import FileLock, Timeout
from prefect import State, flow, get_run_logger
from prefect.context import FlowRunContext
from prefect.settings import get_current_settings
from prefect.states import Failed

from npusweep.errors import NpusweepError
from npusweep.flows.outages import shorten_connection_errors, wait_for_server
from npusweep.flows.server import shortened
from npusweep.flows.sweep import SweepResult, final_state, simulate_and_store
from npusweep.sweep.jobs.nightly_parameters import nightly_sweep, parameter_path

_MAX_MESSAGE_CHARACTERS = 10_000


def _is_not_repeated_error(record: logging.LogRecord) -> bool:
    """Filter out npusweep's errors, which Prefect re-raises from a Failed state and logs as unexpected."""
    return not (record.exc_info and isinstance(record.exc_info[1], NpusweepError))


logging.getLogger("prefect.flow_runs").addFilter(_is_not_repeated_error)
shorten_connection_errors()


@flow(name="npusweep-nightly", persist_result=False)
def nightly(
    sweep: Path | None = None,
    models: list[str] | None = None,
    devices: list[str] | None = None,
    out: Path = Path("reports"),
) -> State[SweepResult]:
    """Simulate each model on each device, write a report, and compare it with earlier runs.

    Args:
        sweep: The sweep file. If empty, the built-in models run on the default devices.
        models: Files, folders, globs, builtin:NAME or hub:OWNER/NAME/FILE, in place of the sweep's models.
        devices: Catalogue names, YAML files, classes or globs, in place of the sweep's devices.
        out: The folder that runs are added to.
    """
    try:
        with _one_run_at_a_time():
            chosen = nightly_sweep(sweep, models or (), devices or ())
            result = simulate_and_store(chosen, parameter_path(out), verify=True)
    except NpusweepError as error:
        return Failed(message=shortened(str(error), _MAX_MESSAGE_CHARACTERS), data=error)
    if _deployment_id():
        wait_for_server()
    return final_state(result)


def _deployment_id() -> UUID | None:
    """Return the ID of the deployment that started this flow run, or None if it was called from Python."""
    context = FlowRunContext.get()
    return context.flow_run.deployment_id if context and context.flow_run else None


def _one_run_at_a_time() -> AbstractContextManager[object]:
    """Wait until no other run of this deployment is active on this machine, and return the held lock.

    Prefect's concurrency limit is not used, because it is a lease in the server's memory. A restarted server
    forgets the lease, and Prefect then cancels the run.
    """
    if not (deployment_id := _deployment_id()):
        return nullcontext()
    lock = FileLock(get_current_settings().home / f"npusweep-{deployment_id}.lock")
    try:
        return lock.acquire(blocking=False)
    except Timeout:
        get_run_logger().info("Waiting for another run of this deployment to end.")
        return lock.acquire()
