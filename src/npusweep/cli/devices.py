"""`npusweep devices`: list the catalogue, or print one device."""

import sys
from typing import Annotated

import typer

from npusweep.cli.process.streams import console


def devices(
    name: Annotated[
        str | None,
        typer.Argument(
            metavar="[NAME]", help="A device's name or YAML file to print, or a class or glob to list."
        ),
    ] = None,
) -> None:
    """List the device catalogue, or print one device's YAML as a starting point for your own."""
    from npusweep.devices.catalogue import catalogue_names, load_device, selected_by
    from npusweep.devices.device_text import device_yaml

    names = catalogue_names() if name is None else selected_by(name)
    if name is not None and not names:
        sys.stdout.write(device_yaml(name))
        return

    from npusweep.report.terminal.devices import show_devices

    show_devices(console(), [load_device(entry) for entry in names], with_descriptions=name is not None)
