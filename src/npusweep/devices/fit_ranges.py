"""The `calibration` key of a device file: the range within which each parameter is fitted."""

from typing import Self

from pydantic import model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.formats.field_types import Positive

MAX_PARAMETERS = 12


class Range(DeviceSection):
    """The starting value of one fitted parameter, and the bounds within which the fit may move it."""

    start: Positive
    low: Positive
    high: Positive

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if not (self.low <= self.start <= self.high and self.low < self.high):
            raise ValueError("should have low below high, and start between them.")
        return self
