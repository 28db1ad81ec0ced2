"""The base class of the timing models for NPUs with a MAC array."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, cached_property, partial
from typing import TypeVar

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.cost import WeightBytes
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.mac_arrays.keys import ArrayHardware
from npusweep.compiler.timing.mac_arrays.weight_coding import weight_bytes_of
from npusweep.compiler.timing.model import OFF_CHIP_BANDWIDTH, Resource, TimingModel

ArrayKeys = TypeVar("ArrayKeys", bound=ArrayHardware)


class ArrayTiming(TimingModel[ArrayKeys]):
    """The base class of the timing models whose hardware is an `ArrayHardware`."""

    def weight_bytes(self, work: Work, on_npu: bool = True) -> WeightBytes:
        return self._weight_bytes(work, coded=on_npu)

    @cached_property
    def _weight_bytes(self) -> Callable[..., WeightBytes]:
        # The sizes are cached, because networks repeat their layers and the weights' entropy is slow to
        # compute.
        return cache(partial(weight_bytes_of, hardware=self.hardware))

    def resources(self, plan: Plan, npu_layers: Sequence[Layer]) -> Iterator[Resource]:
        if any(layer.dram_bytes for layer in npu_layers):
            yield OFF_CHIP_BANDWIDTH
            if self.could_use_more_sram(plan):
                yield Resource("on-chip memory", ("sram_kib", "weight_buffer_kib", "weight_cache_kib"))
        if any(layer.macs for layer in npu_layers):
            yield Resource("MAC array", ("array.columns", "array.output_channels"))

    def could_use_more_sram(self, plan: Plan) -> bool:
        return True
