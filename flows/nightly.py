"""The flow that deployments run. It reads its files afresh on every run."""

import logging
from pathlib import Path

from prefect import State, flow
from prefect.states import Failed

from npusweep.errors import NpusweepError
from npusweep.flows.sweep import SweepResult, run_sweep
from npusweep.jobs.nightly_parameters import nightly_sweep, parameter_path


def _is_no_echo(record: logging.LogRecord) -> bool:
    """A deployment's engine raises a Failed state's exception again, and logs that as unexpected."""
    return not (record.exc_info and isinstance(record.exc_info[1], NpusweepError))


logging.getLogger("prefect.flow_runs").addFilter(_is_no_echo)


@flow(name="npusweep-nightly", persist_result=False)
def nightly(
    sweep: Path | None = None,
    models: list[str] | None = None,
    devices: list[str] | None = None,
    out: Path = Path("reports"),
) -> State[SweepResult]:
    """Simulate each model on each device, write a report, and compare it with the last.

    Args:
        sweep: The sweep file. Empty: the built-in zoo on the default devices.
        models: Files, folders, globs, builtin:NAME or hub:OWNER/NAME/FILE, in place of the sweep's models.
        devices: Catalogue names or YAML files, in place of the sweep's devices.
        out: The folder that runs are added to.
    """
    try:
        return run_sweep(nightly_sweep(sweep, models or (), devices or ()), parameter_path(out), verify=True)
    except NpusweepError as error:
        return Failed(message=str(error), data=error)
