"""The part of a device file for a dataflow chip, whose layers share it out and run as a pipeline."""

from typing import Literal

from npusweep.devices.engines import NonNegative
from npusweep.formats.section import Section

# Those of its keys that calibration may fit.
PipelineParameter = Literal["pipeline.context_switch_us"]


class Pipeline(Section):
    """A network that doesn't fit is cut into contexts, which are loaded in turn."""

    context_switch_us: NonNegative = 0
