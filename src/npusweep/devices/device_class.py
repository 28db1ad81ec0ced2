"""A device's class, such as `soc` or `gpu`, and the two keys with which a file can give it."""

from collections.abc import Mapping
from typing import Any, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.formats.section import key_error
from npusweep.formats.typed_names import fold_key

# Listings show the classes in this order.
DeviceClass = Literal["microcontroller", "soc", "card", "gpu", "cpu", "research"]

CLASS_KEYS = ("class", "research_design")


class ClassKeys(DeviceSection):
    """The keys that give a device its class. `research_design: true` is a way to write `class: research`."""

    stated_class: DeviceClass | None = Field(None, alias="class")
    research_design: bool | None = None

    @model_validator(mode="after")
    def _agree(self) -> Self:
        if self.stated_class and self.research_design not in (None, self.stated_class == "research"):
            raise key_error(("research_design",), f"contradicts `class: {self.stated_class}`. Remove it.")
        return self


def class_in(content: Mapping[str, Any]) -> DeviceClass | None:
    """Return the class that the content of a device file gives. Raises `ValidationError`."""
    keys = ClassKeys.model_validate({key: content[key] for key in content if fold_key(key) in CLASS_KEYS})
    return "research" if keys.research_design else keys.stated_class


def is_research_design(stored: Mapping[str, Any]) -> bool:
    """Return whether the keys that a run stored for a device are those of a research design."""
    return stored.get("class") == "research" or bool(stored.get("research_design"))
