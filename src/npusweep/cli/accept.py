"""`npusweep accept`: make a run's results the reference of its sweep's slowdown gate."""

from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.process.streams import console
from npusweep.errors import ConfigError


def accept(
    run: Annotated[
        Path | None,
        typer.Argument(metavar="RUN", help="A run's folder. Default: the newest run in the output folder."),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The output folder.")] = Path("reports"),
) -> None:
    """Make a run's results the reference that the slowdown gate compares later runs with."""
    from npusweep.report.content.figures import plural
    from npusweep.report.terminal.plain_text import say
    from npusweep.sweep.gates.acceptance import accepted_at, mark_accepted
    from npusweep.sweep.runs.manifest import read_manifest
    from npusweep.sweep.runs.output_folder import OutputFolder, is_the_output_folder
    from npusweep.sweep.runs.run_listing import is_run
    from npusweep.sweep.runs.stored_run import read_run, run_folder

    path = out if run is None else run if run.exists() else out / run
    if not path.exists():
        raise ConfigError(f"{run or out}: there is no such run or output folder.")
    folder = run_folder(path)
    if not is_run(folder):
        raise ConfigError(
            f"{path}: holds no run. Give a run's folder, or the output folder of `npusweep run`."
        )
    manifest = read_manifest(folder)
    accepted = len(manifest.results) - manifest.failed_pairs
    if not accepted:
        raise ConfigError(f"{folder}: every pair failed in this run, so it has no result to accept.")
    mark_accepted(folder)

    sweep = f" of {manifest.series}" if manifest.sweep_name else ""
    say(console(), f"Accepted {folder.name}{sweep}: it is now the reference for {plural(accepted, 'pair')}.")
    if manifest.failed_pairs:
        say(
            console(),
            f"{plural(manifest.failed_pairs, 'pair')} failed in this run. "
            "A failed pair keeps its earlier reference.",
        )
    for series, (other, _) in OutputFolder(folder.parent).newest_runs().items():
        if (
            series != manifest.series
            and not accepted_at(other)
            and (how := read_run(other).manifest.how_to_accept)
        ):
            say(console(), f"The slowdown gate of {series} is still broken. {how}", "yellow")
    if manifest.baseline and not is_the_output_folder(Path(manifest.baseline), folder.parent):
        cause = f"The run had the pinned baseline {manifest.baseline}, which applies until you change it."
        say(console(stderr=True), f"Warning: {cause}", "yellow")
