"""`npusweep calibrate`: fit a device to measured latencies, and write it as a new device file."""

from pathlib import Path
from typing import Annotated

import typer

from npusweep.cli.streams import complain, console
from npusweep.errors import ConfigError


def calibrate(
    device: Annotated[str, typer.Argument(metavar="DEVICE", help="A catalogue name or a YAML file.")],
    measurements: Annotated[
        Path, typer.Argument(metavar="MEASUREMENTS.csv", help="Columns network, and latency_ms or fps.")
    ],
    models: Annotated[Path, typer.Option("--models", metavar="DIR", help="Holds NETWORK.onnx for each.")],
    output: Annotated[
        Path, typer.Option("--output", "-o", metavar="OUT.yaml", help="The device is named after this file.")
    ],
    no_fit: Annotated[
        bool, typer.Option("--no-fit", help="Only record the device's error as it is.")
    ] = False,
) -> None:
    """Fit a device to measurements, and record its error on networks left out of the fit."""
    from rich.progress import Progress

    from npusweep.calibration import fit
    from npusweep.devices.catalogue import load_device, save_device
    from npusweep.report.calibration_table import show_calibration

    base = load_device(device)
    if output.suffix.casefold() not in (".yaml", ".yml") or not output.parent.is_dir():
        raise ConfigError(f"{output}: should be a .yaml file in a folder that exists.")
    if output.resolve() == Path(device).expanduser().resolve():
        raise ConfigError(f"{output}: is the device that is being fitted; give -o another file.")
    errors = console(stderr=True)
    with Progress(console=errors, transient=True, disable=not errors.is_terminal) as bar:
        task = bar.add_task("Fitting", total=None)
        result = fit.calibrate(
            base,
            measurements,
            models,
            fit=not no_fit,
            on_progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    save_device(result.device.model_copy(update={"name": output.stem}), output)
    show_calibration(console(), result, output)
    if not result.predictions:
        complain(
            "warning: fewer than three networks can't show an error, so the device is unvalidated.", "yellow"
        )
