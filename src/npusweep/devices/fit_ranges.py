"""The parameters that calibration may fit. Each is a physical quantity with a key of its own."""

from typing import Literal, Self

from pydantic import model_validator

from npusweep.compiler.timing.streaming.keys import PipelineParameter
from npusweep.formats.field_types import Positive
from npusweep.formats.section import Section

MAX_PARAMETERS = 12

Parameter = Literal[
    "efficiency",
    "array.outputs_per_cycle",
    "array.matmul_outputs_per_cycle",
    "array.matmul_efficiency",
    "array.activation_product_efficiency",
    "precision_rates.w8a16",
    "precision_rates.w4a16",
    "precision_rates.int16",
    "precision_rates.fp16",
    "vector_precision_rates.w8a16",
    "vector_precision_rates.fp16",
    "depthwise.cycles_per_tap",
    "pooling.cycles_per_tap",
    "elements_per_cycle.elementwise",
    "elements_per_cycle.broadcast",
    "elements_per_cycle.table",
    "elements_per_cycle.softmax",
    "elements_per_cycle.movement",
    "elements_per_cycle.interpolation",
    "sram_bytes_per_cycle",
    "dram_bandwidth_gb_s",
    "dram_burst_cycles",
    "weight_bandwidth_gb_s",
    "weight_cache_kib",
    "weight_overlap",
    "activation_overlap",
    "weight_coding_overhead_bits",
    "channel_parameter_cycles",
    "layer_overhead_cycles",
    "softmax_overhead_cycles",
    "matmul_overhead_cycles",
    "inference_overhead_us",
    "wide_overhead_factor",
    "host.cycles_per_element",
    "host.macs_per_cycle",
    "host.handover_us",
    "host.link_gb_s",
    PipelineParameter,
]
SHARES = {
    "efficiency",
    "array.matmul_efficiency",
    "array.activation_product_efficiency",
    "weight_overlap",
    "activation_overlap",
}
# Released Ethos-U files had these, so a file that extends one may give only part of such a range.
EARLIER_ETHOS_U_RANGES: dict[str, dict[str, float]] = {
    "softmax_overhead_cycles": {"start": 700, "low": 10, "high": 10000},
    "dram_burst_cycles": {"start": 10, "low": 1, "high": 200},
    "channel_parameter_cycles": {"start": 24.4, "low": 1, "high": 200},
    "weight_bandwidth_gb_s": {"start": 6.55, "low": 1, "high": 12},
}


class Range(Section):
    """Where the fit of one parameter starts, and how far it may go."""

    start: Positive
    low: Positive
    high: Positive

    @model_validator(mode="after")
    def _is_ordered(self) -> Self:
        if not (self.low <= self.start <= self.high and self.low < self.high):
            raise ValueError("should have low below high, and start between them.")
        return self
