"""Write a device as one complete YAML file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any
from uuid import uuid4

import yaml

from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.errors import ConfigError


def device_yaml(source: str | Path | Device) -> str:
    """Return a complete file for the device. Its idle keys are left out, and named in comments."""
    device = load_device(source)
    comments = (
        f"# {one.dotted!r} is left out. It has no effect, because {one.reason}.\n" for one in device.idle_keys
    )
    return "".join(comments) + as_device_file(device.file_keys(exclude_defaults=True))


def as_device_file(content: Mapping[str, Any]) -> str:
    data = dict(content)
    # Each entry of `provenance` gets a line of its own, whereas other short mappings are put on one line.
    origins = data.pop("provenance", None)
    # PyYAML would also put a whole file on one line if it held nothing but plain values.
    style = None if any(isinstance(value, dict | list) for value in data.values()) else False
    text = yaml.safe_dump(data, sort_keys=False, default_flow_style=style, width=110, allow_unicode=True)
    return text + yaml.safe_dump({"provenance": origins}, width=200, allow_unicode=True) if origins else text


def save_device(device: Device, path: Path) -> None:
    """Write a temporary file and then rename it, so that a failure leaves an earlier file whole."""
    draft = path.with_name(f".{path.name}.{uuid4().hex[:8]}")
    try:
        draft.write_text(device_yaml(device), encoding="utf-8")
        draft.replace(path)
    except OSError as failure:
        draft.unlink(missing_ok=True)
        raise ConfigError(f"{path}: can't be written: {failure.strerror}.") from None
