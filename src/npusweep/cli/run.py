"""`npusweep run`."""

import signal
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from npusweep.cli.options import (
    InputOption,
    LevelOption,
    NoVerifyOption,
    OptimizerOption,
    SamplesOption,
    parse_inputs,
    with_inputs,
    with_samples,
)
from npusweep.cli.streams import ExitStatus, complain, console
from npusweep.errors import ConfigError
from npusweep.tasks.limits import DEFAULT_TIME_LIMIT_S

if TYPE_CHECKING:
    from npusweep.config.sweep import Settings, Sweep


def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SWEEP.yaml | MODEL",
            help="A sweep file, or files, folders, globs, builtin: and hub:. Default: the built-in zoo.",
        ),
    ] = None,
    devices: Annotated[
        list[str] | None,
        typer.Option(
            "--device",
            "-d",
            metavar="D",
            help="A catalogue name or a YAML file. Replaces the sweep's. Repeatable.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that runs are added to.")] = Path(
        "reports"
    ),
    level: LevelOption = None,
    optimizers: OptimizerOption = None,
    inputs: InputOption = None,
    samples: SamplesOption = None,
    no_verify: NoVerifyOption = False,
    time_limit_s: Annotated[
        float, typer.Option("--time-limit", metavar="SECONDS", help="To load, freeze and verify each model.")
    ] = DEFAULT_TIME_LIMIT_S,
) -> None:
    """Simulate every model on every device, and write a report."""
    from npusweep.cli.settings import settings_of
    from npusweep.flows.devices import load_devices
    from npusweep.results.store import check_output_folder

    if not 0 < time_limit_s < float("inf"):
        raise ConfigError(f"--time-limit {time_limit_s:g}: must be a number of seconds above 0")
    sweep = chosen_sweep(sources or (), devices or (), inputs or (), settings_of(level, optimizers), samples)
    load_devices(sweep.devices)
    check_output_folder(out)

    # A scheduler's SIGTERM gets the same orderly end as Ctrl-C.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        folder = _run_with_progress(sweep, out, verify=not no_verify, time_limit_s=time_limit_s)
    except KeyboardInterrupt:
        complain("Interrupted.")
        raise typer.Exit(ExitStatus.INTERRUPTED) from None
    _show_run(out / folder.name)


def chosen_sweep(
    sources: Sequence[str],
    devices: Sequence[str],
    inputs: Sequence[str],
    settings: "Settings",
    samples: Path | None,
) -> "Sweep":
    """The sweep that the arguments name, with the options laid over it."""
    from npusweep.config.sweep import default_sweep, read_sweep, sweep_of_models

    shapes = parse_inputs(inputs)
    sweep_files = [source for source in sources if source.lower().endswith((".yaml", ".yml"))]
    if sweep_files and len(sources) > 1:
        raise ConfigError(
            f"{sweep_files[0]}: give either one sweep file or models. A device file goes after --device."
        )
    if sweep_files:
        sweep = read_sweep(Path(sweep_files[0]), settings)
    else:
        sweep = sweep_of_models(sources, settings) if sources else default_sweep(settings)
    models = tuple(with_inputs(spec, shapes) for spec in with_samples(sweep.models, samples))
    chosen = tuple(str(Path(device).absolute()) if Path(device).is_file() else device for device in devices)
    return sweep.model_copy(update={"models": models, "devices": chosen or sweep.devices})


def _run_with_progress(sweep: "Sweep", out: Path, *, verify: bool, time_limit_s: float) -> Path:
    from npusweep.cli.progress_bar import progress_bar
    from npusweep.flows.environment import set_prefect_environment
    from npusweep.flows.progress import watching

    with progress_bar(console(stderr=True)) as watcher, watching(watcher):
        set_prefect_environment()
        from npusweep.flows.launch import launch_sweep

        return launch_sweep(sweep, out, verify=verify, time_limit_s=time_limit_s)


def _show_run(folder: Path) -> None:
    from npusweep.report.overview import overview_of
    from npusweep.report.plain_text import say
    from npusweep.report.run_files import REPORT_FILE
    from npusweep.report.terminal import show_cautions, show_failures, show_overview
    from npusweep.results.manifest import read_manifest

    overview = overview_of(read_manifest(folder).results)
    show_overview(console(), overview)
    show_cautions(console(stderr=True), overview)
    show_failures(console(stderr=True), overview)
    say(console(), f"Report: {folder / REPORT_FILE}")
    if overview.failures:
        raise typer.Exit(ExitStatus.FAILED)
