"""The timing model `streaming`."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import Access, Cost
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.mac_arrays.model import ArrayTiming
from npusweep.compiler.timing.model import OFF_CHIP_BANDWIDTH, PlanTimes, Resource
from npusweep.compiler.timing.streaming.context_doubt import other_side_of_threshold
from npusweep.compiler.timing.streaming.context_search import cut_into_contexts
from npusweep.compiler.timing.streaming.context_times import pipeline_times
from npusweep.compiler.timing.streaming.keys import StreamingHardware
from npusweep.compiler.timing.streaming.stage_times import shared_parts
from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.compiler.timing.tiled.layer_times import LayerTimes
from npusweep.compiler.timing.work_times import total
from npusweep.devices.data_layout import DataLayout
from npusweep.ir.precision import WIDTHS


class StreamingTiming(ArrayTiming[StreamingHardware]):
    """A timing model that runs a network as pipelines of stages, which are loaded one context at a time."""

    IS_PIPELINE = True
    PLACES_ACTIVATIONS = True

    @cached_property
    def _whole_layers(self) -> LayerTimes:
        return LayerTimes(TiledHardware.like(self.hardware), self.weight_bytes)

    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        """Time a layer as the only stage of a pipeline.

        In a whole plan, `plan_times` replaces this cost with the layer's share of its context's time.
        """
        stream_bytes = max([access.bytes for access in (*reads[:1], *writes)], default=0)
        elements = stream_bytes // WIDTHS[work.precision].activation_bytes
        parts = shared_parts(work, "layer", elements, self.hardware)
        return Cost(total(parts), total(parts), bound="compute", parts=parts)

    def copy_cost(
        self, work: Work, extent: Extent, source: DataLayout, target: DataLayout, on_chip: bool
    ) -> Cost:
        """Time a layout conversion as the tiled model would, because it is not a stage of the pipeline."""
        read, write = (Access(extent.bytes_in(layout), on_chip) for layout in (source, target))
        return self._whole_layers.cost(work, (read,), (write,))

    def map_onto_chip(self, plan: Plan) -> Plan:
        return cut_into_contexts(plan, self.hardware)

    def plan_times(self, plan: Plan, frames: int) -> PlanTimes:
        return pipeline_times(plan, self.hardware, frames)

    def rival_plan(self, plan: Plan) -> tuple[str, Plan] | None:
        return other_side_of_threshold(plan, self.hardware)

    def resources(self, plan: Plan, npu_layers: Sequence[Layer]) -> Iterator[Resource]:
        if not plan.contexts:
            return
        yield Resource("cores", ("cores",))
        if self.hardware.host.link_gb_s:
            yield Resource("host's link", ("host.link_gb_s",))
        if plan.context_count > 1:
            yield OFF_CHIP_BANDWIDTH
            # A context is limited by both its SRAM and its controllers, so doubling only one of them rarely
            # helps.
            yield Resource("room in a context", ("sram_kib", "pipeline.controllers"))
