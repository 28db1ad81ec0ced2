"""The devices that a sweep file makes by changing keys of another, and the curves through them."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class EditedDevice(BaseModel):
    """As a file that extends `base`, a catalogue name or an absolute path. `changes` has its name."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    base: str
    changes: dict[str, Any]


# Text is a catalogue name or an absolute path.
DeviceSource = str | EditedDevice


class Curve(BaseModel):
    """Devices that differ in one key. `points` has each one's value and name, by rising value."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    device: str
    key: str
    points: tuple[tuple[float, str], ...]
