"""The keys of a device with `timing: gpu`."""

from math import ceil

from pydantic import Field

from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind
from npusweep.formats.field_types import Count, Efficiency, NonNegative, Positive, Share


class GpuHardware(Hardware):
    """A GPU whose cores, the multiprocessors, each have tensor cores and plain lanes.

    Its `sram_kib` is the cache that the cores share.
    """

    FITTABLE_KEYS = (*Hardware.FITTABLE_KEYS, "efficiency", "layer_overhead_cycles", "sram_bytes_per_cycle")
    ABSENT_WORK = (*Hardware.ABSENT_WORK, "gathering", "product-overhead")

    cores: Count
    # The MACs of one core's tensor cores in a cycle, in a precision whose rate is 1.
    macs_per_cycle: Positive
    efficiency: Efficiency = 1.0
    # The plain arithmetic units of one core.
    lanes: Count = 128
    # The blocks of a product's outputs that one core can take, each as its rows and its columns.
    tiles: tuple[tuple[Count, Count], ...] = Field(
        ((256, 128), (128, 128), (256, 64), (128, 64), (64, 64), (256, 32), (64, 32)), min_length=1
    )
    # The rate at which one core reads or writes the shared cache.
    sram_bytes_per_cycle: Positive = 32
    # The share of the shorter of a kernel's arithmetic and its off-chip traffic that hides behind the longer.
    activation_overlap: Share = 1.0
    # The time to launch a kernel, and for its first wave to fill and its last to drain.
    layer_overhead_cycles: NonNegative = 0

    @property
    def peak_macs_per_cycle(self) -> int:
        return ceil(self.cores * max(self.macs_per_cycle, 2 * self.lanes) * max(1, *self.rates.values()))

    def highest_work_rate(self, kind: WorkKind) -> float:
        return 1 / self.efficiency if WORK_KINDS[kind].engine == "array" else super().highest_work_rate(kind)
