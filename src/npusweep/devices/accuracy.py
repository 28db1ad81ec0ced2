"""The part of a device file that says how far its figures can be trusted."""

from typing import Literal

from npusweep.devices.engines import Count, NonNegative
from npusweep.formats.section import Section

Evidence = Literal["measured", "vendor-estimate", "unvalidated"]


class Accuracy(Section):
    """What the device model was checked against, and its error on networks that it was not fitted to."""

    evidence: Evidence = "unvalidated"
    mean_error_percent: NonNegative | None = None
    worst_error_percent: NonNegative | None = None
    networks: Count | None = None
