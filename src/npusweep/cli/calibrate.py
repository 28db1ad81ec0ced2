"""`npusweep calibrate`: fit a device to measured latencies, and write it as a new device file."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.arguments.output_file import refuse_to_overwrite
from npusweep.cli.process.streams import complain, console
from npusweep.errors import ConfigError


def calibrate(
    device: Annotated[
        str, typer.Argument(metavar="DEVICE", help="A device's name in the catalogue, or its YAML file.")
    ],
    measurements: Annotated[
        Path,
        typer.Argument(
            metavar="MEASUREMENTS.csv", help="A table with the column network, and latency_ms or fps."
        ),
    ],
    models: Annotated[
        Path,
        typer.Option(
            "--models", metavar="DIR", help="The folder with each network's NETWORK.onnx or NETWORK.tflite."
        ),
    ],
    output: Annotated[
        Path,
        typer.Option(
            "--output",
            "-o",
            metavar="OUT.yaml",
            help="The device file to write. The new device is named after it.",
        ),
    ],
    no_fit: Annotated[
        bool, typer.Option("--no-fit", help="Fit nothing, and only record the device's error.")
    ] = False,
    precision: Annotated[
        str | None,
        typer.Option("--precision", help="The precision of the rows that don't give a `precision`."),
    ] = None,
) -> None:
    """Fit a device to measurements, and record its error on networks left out of the fit."""
    from npusweep.analysis.calibration import fit
    from npusweep.analysis.calibration.diagnosis import diagnose
    from npusweep.analysis.notes.idle_keys import idle_key_notes
    from npusweep.devices.catalogue import device_files, load_device
    from npusweep.devices.device_text import save_device
    from npusweep.ir.precision import precision_named
    from npusweep.report.terminal.calibration import show_calibration

    base = load_device(device)
    if output.suffix.casefold() not in (".yaml", ".yml") or not output.parent.is_dir():
        raise ConfigError(f"{output}: should be a .yaml file in a folder that exists.")
    own_file, *base_files = device_files(device)
    refuse_to_overwrite(output, "the device that is being fitted", [own_file])
    refuse_to_overwrite(output, f"a file that {device} extends", base_files)
    refuse_to_overwrite(output, "the file of measurements", [measurements])
    default_precision = precision_named(precision) if precision else None
    with _progress() as on_progress:
        result = fit.calibrate(
            base, measurements, models, fit=not no_fit, precision=default_precision, on_progress=on_progress
        )
    save_device(result.device.model_copy(update={"name": output.stem}), output)
    show_calibration(console(), result, output)
    for note in idle_key_notes(base):
        complain(f"warning: {note}", "yellow")
    if not result.predictions:
        complain(
            "warning: the error can't be estimated from fewer than three networks, "
            "so the device is unvalidated.",
            "yellow",
        )
    if findings := diagnose(result):
        complain("warning: " + "\n  ".join(findings), "yellow")


@contextmanager
def _progress() -> Iterator[Callable[[str, int, int], None]]:
    """Yield a callback that shows progress: a live bar in a terminal, or a line for each stage in a log."""
    from rich import progress

    errors = console(stderr=True)
    columns = (progress.TextColumn("{task.description}"), progress.BarColumn(), progress.MofNCompleteColumn())
    with progress.Progress(*columns, console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Reading measurements", total=None)

        def show(stage: str, done: int, total: int) -> None:
            bar.update(task, description=stage, completed=done, total=total)
            if not (errors.is_terminal or done):
                errors.print(f"{stage} ({total})" if total > 1 else stage)

        yield show
