"""Print the table of devices, for `npusweep devices`."""

from collections.abc import Sequence

from rich.console import Console

from npusweep.devices.device import Device
from npusweep.report.content.listings import (
    device_listing,
)
from npusweep.report.terminal.plain_text import plain, say
from npusweep.report.terminal.tables import empty_table, full_width, show_facts, show_listing


def show_devices(console: Console, devices: Sequence[Device]) -> None:
    """Print the table of devices.

    If the terminal is too narrow, the descriptions are listed below the table.
    """
    listing = device_listing(devices)
    if full_width(listing) <= console.width:
        show_listing(console, listing)
    else:
        table = empty_table(listing.columns[:-1], listing.numeric)
        for name, column in zip(listing.columns, table.columns, strict=False):
            column.no_wrap = name in ("Name", "Evidence")
        for row in listing.rows:
            table.add_row(*map(plain, row[:-1]))
        say(console, listing.title, "bold")
        console.print(table)
        console.print()
        show_facts(console, [(row[0], row[-1]) for row in listing.rows])
    console.print()
    say(
        console,
        "The range gives factors to multiply a latency by, "
        "for a model like those that the device was checked on.",
        "dim",
    )
