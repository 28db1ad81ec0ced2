"""A hash of what the user wrote of each device, without what the catalogue adds to it.

If a device's values change while this hash stays the same, a new npusweep changed them, and not the user.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from npusweep.devices.catalogue import catalogue_names
from npusweep.errors import ConfigError
from npusweep.formats.typed_names import fold_key
from npusweep.formats.yaml_file import read_yaml
from npusweep.sweep.config.device_entries import DeviceSource, load_devices
from npusweep.sweep.runs.json_hash import json_hash


def device_origins(sources: Iterable[DeviceSource]) -> dict[str, str]:
    """By the device's name. A device is left out if its file can no longer be read."""
    origins = {}
    for source in sources:
        with suppress(ConfigError):
            # Loading also refuses files that extend each other in a circle.
            (device,) = load_devices([source])
            origins[device.name] = origin_hash(source)
    return origins


def origin_hash(source: DeviceSource) -> str:
    return json_hash(_written(source, Path()))


def _written(source: DeviceSource, folder: Path) -> object:
    if not isinstance(source, str):
        return [_written(source.base, folder), source.changes]
    if name := catalogue_name(source):
        return name
    path = folder / Path(source).expanduser()
    keys = {fold_key(key): value for key, value in read_yaml(path).data.items()}
    base = keys.pop("extends", None)
    return [base and _written(str(base), path.parent), keys]


def catalogue_name(source: str) -> str | None:
    name = source.strip().casefold()
    return name if name in catalogue_names() else None
