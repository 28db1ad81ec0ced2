"""The keys of a device with `timing: cpu`."""

from collections.abc import Iterator
from math import ceil
from typing import ClassVar

from npusweep.devices.cpu import Cpu
from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind
from npusweep.formats.field_types import Positive
from npusweep.ir.precision import WIDTHS

# A core can wait for only a few cache misses at once, so it reaches about this share of a peak bandwidth.
REACHED_BANDWIDTH_SHARE = 0.5


class CpuHardware(Hardware, Cpu):
    """A CPU that runs a whole model. Its `sram_kib` is the cache that the cores share."""

    FITTABLE_KEYS = (
        *(key for key in Hardware.FITTABLE_KEYS if not key.startswith(("host.", "weight_cache"))),
        *("efficiency", "macs_per_cycle", "cycles_per_element", "sram_bytes_per_cycle"),
    )
    CHOICES: ClassVar[dict[str, tuple[object, ...]]] = {
        "vector_bits": (128, 256, 512),
        "winograd": (False, True),
    }
    ABSENT_WORK = (
        *Hardware.ABSENT_WORK,
        "product-overhead",
        "link",
        "handover",
        "host-products",
        "host-elements",
    )

    # The peak rate of the shared cache.
    sram_bytes_per_cycle: Positive = 16

    def idle_key_candidates(self) -> Iterator[tuple[str, str]]:
        yield from super().idle_key_candidates()
        yield "weight_cache_kib", "a CPU keeps its weights in the shared cache"
        if self.lanes == 1:
            yield "winograd", "`vector_bits` stands for plain loops"
        elif not any(WIDTHS[precision].is_float for precision in self.rates):
            yield "winograd", "the CPU has no float precision"

    @property
    def peak_macs_per_cycle(self) -> int:
        return ceil(self.cores * self.macs_per_cycle * max(self.rates.values()))

    def highest_work_rate(self, kind: WorkKind) -> float:
        shares = {"array": self.efficiency, "memory": REACHED_BANDWIDTH_SHARE}
        share = shares.get(WORK_KINDS[kind].engine)
        return 1 / share if share else super().highest_work_rate(kind)
