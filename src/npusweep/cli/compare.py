"""`npusweep compare`: the changes between two stored runs."""

from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.options import JsonOption
from npusweep.cli.streams import ExitStatus, complain, console

_RUN_HELP = "A run's folder, or an output folder for its newest run."


def compare(
    before: Annotated[Path, typer.Argument(metavar="RUN_A", help=_RUN_HELP)],
    after: Annotated[Path, typer.Argument(metavar="RUN_B", help=_RUN_HELP)],
    max_slowdown: Annotated[
        float | None, typer.Option(min=0, metavar="PERCENT", help="Exit 3 if a pair got slower by more.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show what changed from one run to another, and why."""
    import json
    from dataclasses import asdict

    from npusweep.report.changes import show_change_list
    from npusweep.results.baseline import read_run
    from npusweep.results.comparison import compare_runs
    from npusweep.results.gates import regressions

    earlier = read_run(before)
    changes = compare_runs(earlier, read_run(after))
    if as_json:
        print(json.dumps(list(map(asdict, changes)), indent=2))
    else:
        show_change_list(console(), changes, earlier.name)
    if broken := regressions(changes, max_slowdown):
        complain("\n".join(f"Gate failed: {text}" for text in broken))
        raise typer.Exit(ExitStatus.GATE_FAILED)
