"""`npusweep devices` groups the catalogue by class and vendor, one line for each device."""

import pytest
from printed_text import printed

from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.report.content.listings import typical_range
from npusweep.report.terminal.devices import show_devices
from npusweep.report.terminal.plain_text import LOG_WIDTH


def test_devices_are_grouped_by_class_and_then_by_vendor():
    names = ("systolic-32x32-ws", "eyeriss", "hailo-8", "qcs6490", "rk3588", "imx93", "stm32n6", "ra8p1")
    devices = [
        *map(load_device, names),
        load_device("rk3588").with_values({"name": "a", "device_class": None}),
    ]
    table = printed(show_devices, devices).partition("\n\n")[0].splitlines()[2:]
    assert [line.split()[0] if line.startswith(" ") else line.strip() for line in table] == [
        *("Microcontroller", "ra8p1", "stm32n6", "SoC", "imx93", "qcs6490", "rk3588", "Card", "hailo-8"),
        *("Research", "eyeriss", "systolic-32x32-ws", "No class", "a"),
    ]


@pytest.mark.parametrize("width", [80, 100, LOG_WIDTH])
def test_each_device_has_its_evidence_on_one_short_line(width):
    devices = [load_device(name) for name in catalogue_names()]
    lines = printed(show_devices, devices, width=width).splitlines()
    assert max(map(len, lines)) <= 100
    rows = {line.split()[0]: " ".join(line.split()) for line in lines if line.strip()}
    for device in devices:
        error = device.evidence.median_error_percent
        shown = "–" if error is None else f"{error:.0f}%"
        assert f"{device.evidence.kind} {shown} {typical_range(device)}" in rows[device.name]
    assert rows["systolic-32x32-ws"].startswith("systolic-32x32-ws – 1,020 ")
