"""The keys of a CPU, which is either a device of its own or an NPU's host."""

from pydantic import Field

from npusweep.devices.device_section import DeviceSection
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive

_LANE_BITS = 32


class Cpu(DeviceSection):
    """A CPU's cores and the kernels that run on them. The defaults are one core that runs plain loops."""

    clock_mhz: Positive = 1200
    # The number of cores that share each layer, with one thread on each.
    cores: Count = 1
    # The width of the kernels' vectors, which decides padding and how much slower scattered work is.
    vector_bits: int = Field(_LANE_BITS, ge=_LANE_BITS, le=2048, multiple_of=_LANE_BITS)
    # The peak rate of one core in 32-bit floats, and the share of that rate which a large product reaches.
    macs_per_cycle: Positive = 4
    efficiency: Efficiency = 1.0
    # One core's cycles for each element of a simple operation, and of a copy, when its vectors are full.
    cycles_per_element: Positive = 4
    cycles_per_copied_element: Positive = 1
    # The largest cache that each core has to itself.
    core_cache_kib: NonNegative = 0
    # Whether float 3 × 3 convolutions use Winograd's transform where that is faster.
    winograd: bool = False
    operator_overhead_us: NonNegative = 2

    @property
    def lanes(self) -> int:
        return self.vector_bits // _LANE_BITS
