"""The seal that ties an accuracy record to the hardware that it was recorded for."""

import hashlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from npusweep.devices.device import Device

# Changing any other key makes it another chip than the one whose accuracy was recorded.
LABEL_KEYS = {"name", "description", "toolchain", "provenance", "accuracy", "calibration", "energy"}
# Lists whose order means nothing.
_SETS = ("operators", "fusion", "decompositions")


def hardware_of(device: "Device") -> dict[str, Any]:
    """What decides its latencies, spelled in one way.

    Keys at their defaults are left out, so a key that a later release adds breaks no seal. The default
    precision only picks among the rates, so the rates stand for it.
    """
    keys = device.model_dump(
        exclude=LABEL_KEYS | {"precision", "precision_rates"}, exclude_defaults=True, warnings=False
    )
    keys |= {key: sorted(set(keys[key])) for key in _SETS if key in keys}
    hardware: dict[str, Any] = _plain(keys | {"precision_rates": device.rates})
    return hardware


def seal_of(device: "Device") -> str:
    text = json.dumps(hardware_of(device), sort_keys=True)
    # The letters in front keep YAML from reading it as a number.
    return f"hw-{hashlib.sha256(text.encode()).hexdigest()[:12]}"


def _plain(value: Any) -> Any:
    """An unvalidated copy may hold 400 where a file gives 400.0."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return float(value) if isinstance(value, int) and not isinstance(value, bool) else value
