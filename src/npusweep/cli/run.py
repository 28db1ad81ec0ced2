"""`npusweep run`: build a sweep from the arguments, run its flow, and print the stored run's summary."""

import signal
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from npusweep.cli.arguments.options import (
    ContextTokensOption,
    FailUncheckedOption,
    InputOption,
    LevelOption,
    MaxSlowdownOption,
    NoVerifyOption,
    OptimizerOption,
    PrecisionOption,
    PromptTokensOption,
    SamplesOption,
    VendorCheckOption,
    check_limits,
    check_max_slowdown,
    llm_of,
    parse_inputs,
    with_inputs,
    with_samples,
)
from npusweep.cli.process.streams import ExitStatus, console
from npusweep.errors import ConfigError

if TYPE_CHECKING:
    from pydantic import BaseModel

    from npusweep.analysis.preparation.settings import Settings
    from npusweep.ir.llm import Llm
    from npusweep.sweep.config.resolved_sweep import Sweep

Section = TypeVar("Section", bound="BaseModel")


def run(
    sources: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="SWEEP.yaml | MODEL",
            help="One sweep file, or any number of models: files, folders, globs, builtin:NAME "
            "and hub:OWNER/NAME/FILE. Default: the built-in models.",
        ),
    ] = None,
    devices: Annotated[
        list[str] | None,
        typer.Option(
            "--device",
            "-d",
            metavar="D",
            help="A device's name in the catalogue, its YAML file, a class such as gpu, or a glob. Replaces "
            "the sweep file's devices. Repeat for more devices.",
        ),
    ] = None,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder that runs are added to.")] = Path(
        "reports"
    ),
    level: LevelOption = None,
    optimizers: OptimizerOption = None,
    inputs: InputOption = None,
    samples: SamplesOption = None,
    precision: PrecisionOption = None,
    prompt_tokens: PromptTokensOption = None,
    context_tokens: ContextTokensOption = None,
    no_verify: NoVerifyOption = False,
    vendor_check: VendorCheckOption = False,
    no_cache: Annotated[bool, typer.Option("--no-cache", help="Neither read nor write the cache.")] = False,
    baseline: Annotated[
        Path | None,
        typer.Option(metavar="RUN", help="Compare with this run instead of each pair's last result."),
    ] = None,
    max_slowdown: MaxSlowdownOption = None,
    fail_unchecked: FailUncheckedOption = False,
    time_limit_s: Annotated[
        float | None,
        typer.Option(
            "--time-limit",
            metavar="SECONDS",
            help="The time allowed for preparing one model, and for checking or simulating one pair.",
        ),
    ] = None,
    memory_limit_mib: Annotated[
        float | None,
        typer.Option(
            "--memory-limit",
            metavar="MIB",
            help="The memory allowed to the process that prepares a model, or checks or simulates a pair.",
        ),
    ] = None,
    dask: Annotated[
        str | None,
        typer.Option(
            metavar="local|ADDRESS", help="Run on a local Dask cluster, or on the Dask scheduler at ADDRESS."
        ),
    ] = None,
) -> None:
    """Simulate every model on every device, and write a report."""
    # Treat SIGTERM like Ctrl-C until the supervisor installs its own handlers.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    from npusweep.cli.arguments.settings import settings_of
    from npusweep.sweep.jobs.preflight import check_sweep

    check_limits(time_limit_s, memory_limit_mib)
    check_max_slowdown(max_slowdown)
    settings, llm = settings_of(level, optimizers, precision), llm_of(prompt_tokens, context_tokens)
    sweep = chosen_sweep(sources or (), devices or (), inputs or (), settings, samples, llm).against(baseline)
    sweep = _overridden(
        sweep,
        vendor_check=vendor_check or None,
        cache=_overridden(sweep.cache, enabled=False if no_cache else None),
        compare=_overridden(
            sweep.compare, max_slowdown_percent=max_slowdown, fail_unchecked=fail_unchecked or None
        ),
        execution=_overridden(
            sweep.execution, time_limit_s=time_limit_s, memory_limit_mib=memory_limit_mib, dask=dask
        ),
    )
    check_sweep(sweep, out)

    raise typer.Exit(_supervised_run(sweep, out, verify=not no_verify))


def _overridden(section: Section, **options: object) -> Section:
    """Return a copy of the section with the options applied. An option that is None was not given."""
    return section.model_copy(update={key: value for key, value in options.items() if value is not None})


def chosen_sweep(
    sources: Sequence[str],
    devices: Sequence[str],
    inputs: Sequence[str],
    settings: "Settings",
    samples: Path | None,
    llm: "Llm | None" = None,
) -> "Sweep":
    """Return the sweep that the arguments name, with the command's options overriding its settings."""
    from npusweep.sweep.config.device_entries import device_sources
    from npusweep.sweep.config.resolved_sweep import default_sweep, read_sweep, sweep_of_models

    shapes = parse_inputs(inputs)
    sweep_files = [source for source in sources if source.lower().endswith((".yaml", ".yml"))]
    if sweep_files and len(sources) > 1:
        raise ConfigError(
            f"{sweep_files[0]}: give either one sweep file or models. A device file goes after --device."
        )
    if llm and (sweep_files or not sources):
        raise ConfigError(
            "--prompt-tokens and --context-tokens go with model files. "
            "In a sweep file, set `llm` in the model's entry instead."
        )
    if sweep_files:
        sweep = read_sweep(Path(sweep_files[0]), settings)
    else:
        sweep = sweep_of_models(sources, settings) if sources else default_sweep(settings)
    models = tuple(
        with_inputs(step, shapes) for spec in with_samples(sweep.models, samples) for step in spec.as_llm(llm)
    )
    options = {
        "inputs": shapes,
        "samples": samples and samples.name,
        "llm": llm and [step.model_dump(mode="json") for step in llm.steps],
    }
    sweep = sweep.overridden_by({key: value for key, value in options.items() if value})
    return sweep.model_copy(update={"models": models}).on_devices(device_sources(devices))


def _supervised_run(sweep: "Sweep", out: Path, *, verify: bool) -> int:
    from npusweep.cli.process.prefect_environment import load_prefect
    from npusweep.cli.process.supervisor import Supervisor
    from npusweep.garbage_collection import collect_garbage_rarely

    supervisor = Supervisor(lambda folder: _show_run(out / folder.name))

    def launch() -> None:
        collect_garbage_rarely()
        load_prefect(quiet=True)
        from npusweep.flows.launch import launch_sweep
        from npusweep.flows.server import server_fault

        watch = partial(supervisor.watch_server, fault=server_fault)
        launch_sweep(sweep, out, verify=verify, when_connected=watch)

    return supervisor.run(launch)


def _show_run(folder: Path) -> int:
    """Print the stored run, and return the command's exit status."""
    from npusweep.report.html.run_links import REPORT_FILE
    from npusweep.report.terminal.plain_text import say
    from npusweep.report.terminal.run import show_run
    from npusweep.sweep.runs.manifest import read_manifest

    manifest = read_manifest(folder)
    # If the reader closes the pipe, as `| head` does, Rich raises SystemExit. The exit status must still
    # report the run's outcome.
    with suppress(OSError, SystemExit):
        show_run(console(), console(stderr=True), manifest)
        say(console(), f"Report: {folder / REPORT_FILE}")
    if manifest.failed_pairs:
        return ExitStatus.FAILED
    return ExitStatus.GATE_FAILED if manifest.broken_gates else 0
