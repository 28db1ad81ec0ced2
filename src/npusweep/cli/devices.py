"""`npusweep devices`: list the catalogue, or print one device."""

import sys
from typing import Annotated

import typer

from npusweep.cli.process.streams import console


def devices(
    name: Annotated[
        str | None,
        typer.Argument(metavar="[NAME]", help="A device's name in the catalogue, or its YAML file."),
    ] = None,
) -> None:
    """List the device catalogue, or print one device's YAML as a starting point for your own."""
    from npusweep.devices.catalogue import catalogue_names, load_device
    from npusweep.devices.device_text import device_yaml

    if name is not None:
        sys.stdout.write(device_yaml(name))
        return

    from npusweep.report.terminal.devices import show_devices

    show_devices(console(), [load_device(entry) for entry in catalogue_names()])
