"""The part of a device file for a dataflow chip, whose layers share it out and run as a pipeline."""

from typing import Annotated, Literal

from pydantic import Field

from npusweep.formats.field_types import NonNegative, Positive, Share
from npusweep.formats.section import Section

# Those of its keys that calibration may fit. The others decide what fits in a context, which is not smooth.
PipelineParameter = Literal[
    "pipeline.stage_bytes_per_cycle",
    "pipeline.normalization_elements_per_cycle",
    "pipeline.fill_share",
    "pipeline.controller_setup_us",
    "pipeline.context_switch_us",
]


class Pipeline(Section):
    """A network that doesn't fit is cut into contexts, which are loaded in turn. See docs/dataflow.md."""

    # What one context has to share out, besides `cores` and `sram_kib`.
    controllers: Annotated[float, Field(ge=1, le=10**6)] = 128
    # A stage takes a further controller for each so much memory.
    kib_per_controller: Positive | None = None
    # A softmax or a normalisation is built from this many simple stages.
    normalization_controllers: Annotated[float, Field(ge=1, le=10**6)] = 1

    # What one stage can do, however many cores it has.
    stage_bytes_per_cycle: Positive | None = None
    normalization_elements_per_cycle: Positive | None = None
    # While the pipeline fills, a stage's first rows take this share of their time in a full one.
    fill_share: Share = 1.0

    # What loading a context takes besides its weights: for each of its stages' controllers, and once.
    controller_setup_us: NonNegative = 0
    context_switch_us: NonNegative = 0
