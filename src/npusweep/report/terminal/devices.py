"""Print the table of devices by class and vendor, for `npusweep devices`."""

from collections.abc import Sequence

from rich import box
from rich.console import Console, JustifyMethod
from rich.table import Table

from npusweep.devices.device import Device
from npusweep.devices.device_class import DeviceClass
from npusweep.report.content.figures import MISSING, number
from npusweep.report.content.listings import device_description, typical_range
from npusweep.report.terminal.plain_text import plain, say
from npusweep.report.terminal.tables import show_facts

_HEADINGS: dict[DeviceClass | None, str] = {
    "microcontroller": "Microcontroller",
    "soc": "SoC",
    "card": "Card",
    "gpu": "GPU",
    "cpu": "CPU",
    "research": "Research",
    None: "No class",
}
_COLUMNS = ("Class and name", "Vendor", "GMAC/s", "Evidence", "Error", "Range", "Precisions")
_NUMERIC = ("GMAC/s", "Error")
# The table is no wider in a pipe than this, so that it also reads well in a pager.
_MAX_WIDTH = 100
# A narrower terminal gets no column of precisions, which would take several lines for each device.
_WIDTH_FOR_PRECISIONS = 90
_LEGEND = (
    "GMAC/s is the peak rate. The error is the median on networks that were left out of the fit.",
    "The range gives factors on the latency of a model like those that the device was checked on.",
)


def show_devices(console: Console, devices: Sequence[Device], *, with_descriptions: bool = False) -> None:
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    is_wide = console.width >= _WIDTH_FOR_PRECISIONS
    columns = _COLUMNS if is_wide else _COLUMNS[:-1]
    for name in columns:
        justify: JustifyMethod = "right" if name in _NUMERIC else "left"
        table.add_column(name, justify=justify, no_wrap=is_wide and name != "Precisions", overflow="fold")
    ordered = sorted(devices, key=lambda one: (not one.vendor, (one.vendor or "").casefold(), one.name))
    shown: list[Device] = []
    for device_class, heading in _HEADINGS.items():
        if members := [device for device in ordered if device.device_class == device_class]:
            table.add_row(plain(heading, "bold"))
            for device in members:
                table.add_row(*map(plain, _row(device)[: len(columns)]))
            shown += members
    console.print(table, width=min(console.width, _MAX_WIDTH))
    console.print()
    if with_descriptions:
        show_facts(console, [(device.name, device_description(device)) for device in shown])
        console.print()
    for text in _LEGEND:
        say(console, text, "dim")
    if not with_descriptions:
        say(console, "Give a class or a glob for descriptions, or a name for the device's file.", "dim")


def _row(device: Device) -> tuple[str, ...]:
    hardware, error_percent = device.hardware, device.evidence.median_error_percent
    return (
        f"  {device.name}",
        device.vendor or MISSING,
        number(hardware.peak_macs_per_cycle * hardware.clock_mhz / 1e3),
        device.evidence.kind,
        MISSING if error_percent is None else f"{error_percent:.0f}%",
        typical_range(device),
        " ".join(hardware.rates),
    )
