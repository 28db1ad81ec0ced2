"""`npusweep serve`: run the nightly flow on a schedule."""

import os
import shlex
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.process.streams import ExitStatus, complain


def serve(
    sweep: Annotated[
        Path | None,
        typer.Argument(
            metavar="SWEEP.yaml",
            help="The sweep file, which is read again for every run. Default: the built-in models.",
        ),
    ] = None,
    cron: Annotated[
        str, typer.Option(metavar="'M H D M W'", help="When to run, as a cron expression.")
    ] = "0 2 * * *",
    timezone: Annotated[
        str, typer.Option(metavar="ZONE", help="The schedule's time zone, such as Europe/Paris.")
    ] = "UTC",
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that runs are added to.")] = Path(
        "reports"
    ),
    name: Annotated[
        str, typer.Option(help="The name of the Prefect deployment. Give each sweep a different name.")
    ] = "nightly",
) -> None:
    """Run a sweep on a schedule, on your Prefect server, until stopped."""
    from npusweep.cli.process.prefect_environment import load_prefect
    from npusweep.cli.process.signal_deadline import after_grace
    from npusweep.sweep.jobs.nightly_parameters import nightly_sweep
    from npusweep.sweep.jobs.preflight import check_sweep

    chosen = nightly_sweep(sweep, (), ())
    load_prefect(quiet=False)
    from npusweep.flows.scheduled import serve_nightly

    def when_ready(deployment: str) -> None:
        check_sweep(chosen, out)
        complain(f"Serving {deployment} at '{cron}' ({timezone}), into {out.absolute()}", "none")
        complain(f"To run it now: prefect deployment run {shlex.quote(deployment)} --watch", "none")

    after_grace(_end_with_descendants)
    serve_nightly(sweep, out, name=name, cron=cron, timezone=timezone, when_ready=when_ready)


def _end_with_descendants() -> None:
    """Kill all child processes and exit.

    This is called if Prefect has not stopped its flow run soon after a signal, for example because the server
    doesn't answer.
    """
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    os._exit(ExitStatus.INTERRUPTED)
