"""`npusweep compare`: show the changes between two stored runs."""

from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.arguments.options import (
    FailUncheckedOption,
    JsonOption,
    MaxSlowdownOption,
    check_max_slowdown,
)
from npusweep.cli.process.streams import ExitStatus, console
from npusweep.errors import ConfigError

_RUN_HELP = "A run's folder, or an output folder, which stands for its newest run."


def compare(
    before: Annotated[Path, typer.Argument(metavar="RUN_A", help=_RUN_HELP)],
    after: Annotated[Path, typer.Argument(metavar="RUN_B", help=_RUN_HELP)],
    max_slowdown: MaxSlowdownOption = None,
    fail_unchecked: FailUncheckedOption = False,
    as_json: JsonOption = False,
) -> None:
    """Show what changed from one run to another, and why.

    With --max-slowdown, the gate also fails if a pair that worked in RUN_A fails in RUN_B.
    """
    import json
    from dataclasses import asdict

    from npusweep.report.terminal.changes import (
        show_broken_gates,
        show_change_list,
        show_notes,
        show_unchecked_gates,
    )
    from npusweep.sweep.comparison.verdicts import compare_with
    from npusweep.sweep.gates.checks import failure_findings, gates_of, slowdown_findings
    from npusweep.sweep.runs.history import History
    from npusweep.sweep.runs.stored_run import read_run, run_folder

    check_max_slowdown(max_slowdown)
    gated = max_slowdown is not None
    if fail_unchecked and not gated:
        raise ConfigError("--fail-unchecked: there is no gate to check. Give --max-slowdown too.")
    history = History.pinned(run_folder(before))
    if history.newest() is None:
        raise ConfigError(history.unreadable_since(())[0])
    later = read_run(after)
    earlier = history.last_results(later.manifest, follow_renames=gated)
    comparison = compare_with(history, earlier, later.manifest, lambda keys: dict(later.layers_of(keys)))
    pair_errors = {row.key: row.error for row in later.manifest.results}
    failures = [
        (change, finding)
        for change in (comparison.changes if gated else ())
        for finding in failure_findings(
            change, pair_errors.get(change.key), later_is_damaged=bool(later.damage)
        )
    ]
    slower = slowdown_findings(later.manifest, comparison.changes, earlier, max_slowdown)
    gates = gates_of([*slower, *failures], fail_unchecked=fail_unchecked)

    errors = console(stderr=True)
    show_unchecked_gates(errors, gates)
    if as_json:
        print(json.dumps(list(map(asdict, comparison.changes)), indent=2))
    else:
        show_change_list(console(), comparison.changes, comparison.against or str(before))
    show_notes(errors, [*comparison.notes, *filter(None, [later.damage])])
    show_broken_gates(errors, gates)
    if gates.broken:
        raise typer.Exit(ExitStatus.GATE_FAILED)
