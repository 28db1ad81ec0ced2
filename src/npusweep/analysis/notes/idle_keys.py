"""Notes on the keys that a device file sets, but that can't change any figure on that device."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from npusweep.devices.device import Device


@dataclass(frozen=True, slots=True)
class KeysWithoutEffect:
    keys: tuple[str, ...]
    # A clause such as "`cascades` is off".
    reason: str
    kind: Literal["keys-without-effect"] = "keys-without-effect"

    def __str__(self) -> str:
        keys = ", ".join(f"`{key}`" for key in self.keys)
        subject, pronoun = (f"key {keys} has", "it") if len(self.keys) == 1 else (f"keys {keys} have", "them")
        # The key may be inherited through `extends`, so deleting a line would not always help.
        return (
            f"The device's {subject} no effect, because {self.reason}. "
            f"Set {pronoun} to `null` to silence this note."
        )


def idle_key_notes(device: Device) -> Iterator[KeysWithoutEffect]:
    """Yield one note for each reason why some of the device's keys have no effect."""
    for reason in dict.fromkeys(one.reason for one in device.idle_keys):
        yield KeysWithoutEffect(tuple(one.dotted for one in device.idle_keys if one.reason == reason), reason)
