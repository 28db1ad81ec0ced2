"""`npusweep calibrate`: fit a device to measured latencies, and write it as a new device file."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING, Annotated

import typer

from npusweep.cli.arguments.options import check_limits
from npusweep.cli.arguments.output_file import refuse_to_overwrite
from npusweep.cli.process.streams import complain, console
from npusweep.errors import ConfigError

if TYPE_CHECKING:
    from npusweep.devices.device import Device
    from npusweep.ir.precision import Precision

# In a log, a long stage gets another line of progress this often.
_LOG_INTERVAL_S = 10


def calibrate(
    device: Annotated[
        str, typer.Argument(metavar="DEVICE", help="A device's name in the catalogue, or its YAML file.")
    ],
    measurements: Annotated[
        Path | None,
        typer.Argument(
            metavar="[MEASUREMENTS.csv]", help="A table with the column network, and latency_ms or fps."
        ),
    ] = None,
    measure: Annotated[
        str | None,
        typer.Option(
            "--measure",
            metavar="'COMMAND {model}'",
            help="Time probe models by a command that prints milliseconds last. "
            "`onnxruntime` times them on one thread of this machine.",
        ),
    ] = None,
    probes: Annotated[
        Path | None,
        typer.Option(
            "--probes",
            metavar="DIR",
            help="The folder for the probes, by default OUT-probes. "
            "Without --measure, only write them and a CSV file to fill in.",
        ),
    ] = None,
    models: Annotated[
        Path | None,
        typer.Option(
            "--models",
            metavar="DIR",
            help="The folder with each network's NETWORK.onnx or NETWORK.tflite, by default the table's.",
        ),
    ] = None,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT.yaml",
            help="The device file to write, by default DEVICE-calibrated.yaml. "
            "The new device is named after it.",
        ),
    ] = None,
    no_fit: Annotated[
        bool, typer.Option("--no-fit", help="Fit nothing, and only record the device's error.")
    ] = False,
    precision: Annotated[
        str | None,
        typer.Option("--precision", help="The precision of the probes, or of rows that give no `precision`."),
    ] = None,
    time_limit_s: Annotated[
        float, typer.Option("--time-limit", metavar="SECONDS", help="The limit for one run of the command.")
    ] = 600,
) -> None:
    """Fit a device to measurements or to probes that it times, and record the error on left-out networks."""
    from npusweep.devices.catalogue import load_device
    from npusweep.ir.precision import precision_named

    base, asked = load_device(device), precision_named(precision) if precision else None
    check_limits(time_limit_s, None)
    if (measurements is None) == (measure is None and probes is None):
        raise ConfigError("give either a CSV file of measurements, or --measure or --probes.")
    if models and measurements is None:
        raise ConfigError("--models: is only for a CSV file of measurements. The probes' folder is --probes.")
    try:
        if measure is None and probes is not None:
            _write_form(device, base, asked, probes)
            return
        output = _checked_output(output, device, measurements)
        if measurements is not None:
            _fit(base, measurements, models or measurements.parent, output, asked, fit=not no_fit)
        elif measure is not None:
            folder = probes or output.with_name(f"{output.stem}-probes")
            _measure_and_fit(base, measure, time_limit_s, asked, folder, output, fit=not no_fit)
    except OSError as failure:
        raise ConfigError(
            f"{failure.filename or probes or output}: can't be written: {failure.strerror}."
        ) from None


def _checked_output(given: Path | None, device: str, measurements: Path | None) -> Path:
    from npusweep.devices.catalogue import device_files

    own_file, *base_files = device_files(device)
    output = given or Path(f"{own_file.stem}-calibrated.yaml")
    if given is None and output.exists():
        raise ConfigError(f"{output}: exists already. To replace it, name it with -o.")
    if output.suffix.casefold() not in (".yaml", ".yml") or not output.parent.is_dir():
        raise ConfigError(f"{output}: should be a .yaml file in a folder that exists.")
    refuse_to_overwrite(output, "the device that is being fitted", [own_file])
    refuse_to_overwrite(output, f"a file that {device} extends", base_files)
    refuse_to_overwrite(output, "the file of measurements", [measurements] if measurements else [])
    return output


def _write_form(device: str, base: "Device", precision: "Precision | None", path: Path) -> None:
    from npusweep.analysis.probes.folder import FORM_NAME, ProbeFolder
    from npusweep.report.terminal.probes import show_form, unsuitable_lines

    if (path / FORM_NAME).exists():
        raise ConfigError(
            f"{path / FORM_NAME}: exists already, and may hold your timings; choose another folder."
        )
    with _progress() as on_progress:
        folder = ProbeFolder(path, base, precision or base.hardware.precision, on_progress)
    for line in unsuitable_lines(folder.unsuitable):
        complain(line, "dim")
    show_form(console(), device, folder.write_form(), len(folder.probes))


def _measure_and_fit(
    base: "Device",
    measure: str,
    time_limit_s: float,
    precision: "Precision | None",
    path: Path,
    output: Path,
    *,
    fit: bool,
) -> None:
    from npusweep.analysis.probes import timers
    from npusweep.analysis.probes.folder import TIMED_NAME, ProbeFolder
    from npusweep.report.terminal.probes import timing_warnings, unsuitable_lines

    timer = timers.timer_for(measure, time_limit_s)
    if timer.method == timers.ONNXRUNTIME:
        base = timers.as_one_thread_here(base, precision)
    # SIGTERM then stops the user's command as Ctrl-C does, instead of leaving it running on the board.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        with _progress() as on_progress:
            folder = ProbeFolder(path, base, precision or base.hardware.precision, on_progress)
            timings = folder.measure(timer)
    except KeyboardInterrupt:
        complain("Interrupted. Run the same command again to resume.", "yellow")
        raise
    for line in filter(None, (timings.resumption, *unsuitable_lines(folder.unsuitable))):
        complain(line, "dim")
    for warning in timing_warnings(timings):
        complain(f"warning: {warning}", "yellow")
    _fit(base, path / TIMED_NAME, path, output, precision, fit=fit)
    folder.finish()


def _fit(
    base: "Device",
    measurements: Path,
    models: Path,
    output: Path,
    precision: "Precision | None",
    *,
    fit: bool,
) -> None:
    from npusweep.analysis.calibration.diagnosis import diagnose
    from npusweep.analysis.calibration.fit import calibrate
    from npusweep.analysis.notes.idle_keys import idle_key_notes
    from npusweep.devices.device_text import save_device
    from npusweep.report.terminal.calibration import show_calibration

    with _progress() as on_progress:
        result = calibrate(base, measurements, models, fit=fit, precision=precision, on_progress=on_progress)
    save_device(result.device.model_copy(update={"name": output.stem}), output)
    show_calibration(console(), result, output)
    for note in idle_key_notes(base):
        complain(f"warning: {note}", "yellow")
    if not result.predictions:
        probes = " Probes don't count, so time the `check_` models too." * any(
            one.is_probe for one in result.networks
        )
        complain(
            "warning: the error can't be estimated from fewer than three networks, "
            f"so the device is unvalidated.{probes}",
            "yellow",
        )
    if findings := diagnose(result):
        complain("warning: " + "\n  ".join(findings), "yellow")


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that shows progress: a live bar in a terminal, or a line now and then in a log."""
    from rich import progress

    errors, logged_at = console(stderr=True), monotonic()
    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Starting", total=None)

        def show(stage: str, done: int, total: int) -> None:
            nonlocal logged_at
            bar.update(task, description=stage, completed=done, total=total)
            if not errors.is_terminal and (not done or monotonic() > logged_at + _LOG_INTERVAL_S):
                count = f"{done} of {total}" if done else total
                errors.print(f"{stage} ({count})" if total > 1 else stage)
                logged_at = monotonic()

        yield show
