"""The keys of a device with `timing: streaming`."""

from collections.abc import Iterator
from typing import Annotated

from pydantic import Field

from npusweep.compiler.timing.mac_arrays.keys import ArrayHardware, DetailedVectorRates
from npusweep.devices.device_section import DeviceSection
from npusweep.formats.field_types import NonNegative, Positive, Share

# These keys steer the memory planner of chips that run one layer at a time.
_PLANNER_KEYS = (
    "weight_cache_kib",
    "activations_stay_on_chip",
    "io_on_chip",
    "in_place",
    "cascades",
    "cascade_ends_off_chip",
    "weight_reserve_kib",
)


class Pipeline(DeviceSection):
    """The limits and rates of a dataflow chip's pipeline.

    A network that doesn't fit on the chip is split into contexts, which are loaded in turn.
    """

    # The number of controllers that the stages of one context share, as they share `cores` and `sram_kib`.
    controllers: Annotated[float, Field(ge=1, le=10**6)] = 128
    # A stage needs one further controller for each this many KiB of its memory.
    kib_per_controller: Positive | None = None
    # A softmax or a normalisation is built from this many simple stages.
    normalization_controllers: Annotated[float, Field(ge=1, le=10**6)] = 1

    # Upper limits on the throughput of one stage, however many cores the stage has.
    stage_bytes_per_cycle: Positive | None = None
    normalization_elements_per_cycle: Positive | None = None
    shuffle_elements_per_cycle: Positive | None = None
    # While the pipeline fills, a stage's first rows take this share of the time that they take in a full
    # pipeline.
    fill_share: Share = 1.0

    # The time to load a context, apart from its weights: a time per controller, and a fixed time per context.
    controller_setup_us: NonNegative = 0
    context_switch_us: NonNegative = 0
    # A stage can start as soon as its own weights have arrived. So this share of the shorter of two times is
    # hidden: the loading of a context's weights, and the first frame's pass through that context.
    load_overlap: Share = 0


class StreamingHardware(ArrayHardware):
    """A dataflow chip, whose layers share its cores and SRAM and run at the same time as a pipeline."""

    # The other keys of `pipeline` can't be fitted. They decide what fits in a context, so latency doesn't
    # change smoothly with them.
    FITTABLE_KEYS = (
        *(key for key in ArrayHardware.FITTABLE_KEYS if key not in _PLANNER_KEYS),
        "elements_per_cycle.broadcast",
        "elements_per_cycle.interpolation",
        "pipeline.stage_bytes_per_cycle",
        "pipeline.normalization_elements_per_cycle",
        "pipeline.fill_share",
        "pipeline.controller_setup_us",
        "pipeline.context_switch_us",
    )
    ABSENT_WORK = (
        *("output-stage", "product-outputs", "gathering", "table", "weights", "spills", "sram"),
        *("layer-overhead", "product-overhead"),
    )

    elements_per_cycle: DetailedVectorRates
    pipeline: Pipeline

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_key_candidates()
        for key in _PLANNER_KEYS:
            yield key, "each stage of a pipeline keeps its own weights and rows on chip"
        yield "parallel_frames", "a pipeline already has several frames under way"
        yield "elements_per_cycle.activation", "a pipeline applies an activation in the stage before it"
        if self.array.dataflow != "row-stationary":
            yield "array.accumulators", "only a row-stationary array in a pipeline depends on them"
