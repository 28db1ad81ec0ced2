"""Resolves a sweep's devices. No Prefect here, so that a wrong one is refused before a server starts."""

from collections.abc import Iterable
from pathlib import Path

from npusweep.config.sweep_devices import load_source
from npusweep.config.swept import DeviceSource
from npusweep.devices.device import Device
from npusweep.errors import ConfigError


def device_sources(given: Iterable[str]) -> tuple[str, ...]:
    """Catalogue names as they are, and files by their absolute paths."""
    return tuple(str(Path(device).absolute()) if Path(device).is_file() else device for device in given)


def load_devices(sources: Iterable[DeviceSource]) -> tuple[Device, ...]:
    loaded: dict[str, tuple[DeviceSource, Device]] = {}
    for source in sources:
        device = load_source(source)
        first_source, first = loaded.setdefault(device.name, (source, device))
        if first != device:
            raise ConfigError(
                f"{first_source} and {source} are different devices, both named {device.name!r}. "
                "Give each its own `name`."
            )
    return tuple(device for _, device in loaded.values())
