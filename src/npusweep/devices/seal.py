"""The seal that ties an accuracy record to the hardware that it was recorded for."""

import hashlib
import json
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, get_args

from npusweep.devices.evidence import Accuracy, CheckedOn
from npusweep.ir.precision import Precision

if TYPE_CHECKING:
    from npusweep.devices.device import Device

# Changing any other key makes it another chip than the one whose accuracy was recorded.
LABEL_KEYS = {
    "name",
    "description",
    "research_design",
    "toolchain",
    "provenance",
    "accuracy",
    "calibration",
    "energy",
}
# Lists whose order means nothing.
_SETS = ("operators", "extra_operators", "fusion", "decompositions")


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


def standing_accuracy(device: "Device") -> Accuracy:
    """Its record if the hardware is what that was sealed for, and else one that says what became of it.

    A record without a seal is taken at its word, and sealed to the device as it is now.
    """
    record = device.accuracy
    if record.evidence == "unvalidated":
        return record
    seal = record.seal or seal_of(device)
    precision = precision_when_sealed(device, seal)
    if precision is None:
        return Accuracy(lost_because="its hardware was edited after its `accuracy` was recorded")
    checked = record.checked_on or CheckedOn()
    if record.seal and checked.precisions:
        return record
    checked = checked.model_copy(update={"precisions": checked.precisions or (precision,)})
    return record.model_copy(update={"seal": seal, "checked_on": checked})


def precision_when_sealed(device: "Device", seal: str) -> Precision | None:
    """The default precision with which the device has this seal; None if it is other hardware.

    A file needn't list its default's rate, so a copy that is given another default loses that precision.
    """
    earlier = [one for one in get_args(Precision) if one not in device.rates]
    for precision in (device.precision, *(earlier if device.precision in device.precision_rates else ())):
        if seal_of(device.model_copy(update={"precision": precision})) == seal.strip().casefold():
            return precision
    return None


def _plain(value: Any) -> Any:
    """An unvalidated copy may hold 400 where a file gives 400.0."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return float(value) if isinstance(value, int) and not isinstance(value, bool) else value
