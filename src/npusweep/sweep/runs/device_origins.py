"""Compute a device's origin: a hash of what the user wrote, without the values that the catalogue adds.

If a device's values change while its origin stays the same, an upgrade of npusweep changed them, and the user
did not.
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
    """Return each device's origin by its name. A device is left out if its file can't be read any more."""
    origins = {}
    for source in sources:
        with suppress(ConfigError):
            # Loading first also rejects a cycle of `extends`, on which `_written` would recurse for ever.
            (device,) = load_devices([source])
            origins[device.name] = origin_hash(source)
    return origins


def origin_hash(source: DeviceSource) -> str:
    return json_hash(_written(source, Path()))


def _written(source: DeviceSource, folder: Path) -> object:
    """Return what the user wrote for a device, following `extends` until it reaches a catalogue name."""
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
