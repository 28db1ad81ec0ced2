"""A device's evidence: what the device's predictions were checked against, and how large their errors were.

A device file gives the evidence under the key `accuracy`.
"""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.devices.evidence_format_1 import migrated
from npusweep.devices.work_kinds import MOST_DEVIATION, WorkKind
from npusweep.formats.field_types import Count, NonNegative, Share
from npusweep.formats.section import key_error
from npusweep.ir.precision import Precision

EvidenceKind = Literal["measured", "vendor-estimate", "unvalidated"]

LowFactor = Annotated[float, Field(ge=1e-9, le=1)]
HighFactor = Annotated[float, Field(ge=1, le=1e9)]
Amount = Annotated[int, Field(ge=0, le=10**30)]
BoardKey = Literal[
    "clock_mhz",
    "sram_kib",
    "weight_cache_kib",
    "weight_buffer_kib",
    "sram_bytes_per_cycle",
    "dram_bandwidth_gb_s",
    "weight_bandwidth_gb_s",
    "host.link_gb_s",
    "host.clock_mhz",
    "host.bandwidth_gb_s",
    "dram_mib",
    "flash_mib",
]


class CheckedOn(DeviceSection):
    """The precisions, sizes and batches that the device was checked on.

    A two-number key gives the smallest and the largest value among the checks. An empty key means unknown.
    """

    precisions: tuple[Precision, ...] | None = None
    macs: tuple[Amount, Amount] | None = None
    weight_bytes: tuple[Amount, Amount] | None = None
    batch: tuple[Amount, Amount] | None = None
    # Whether every check measured `fps` and none measured latency. This matters only on a dataflow chip.
    throughput_only: bool = False

    @model_validator(mode="after")
    def _spans_rise(self) -> Self:
        for key in ("macs", "weight_bytes", "batch"):
            if (span := getattr(self, key)) and span[0] > span[1]:
                raise key_error((key,), "should give the least first, and then the most.")
        return self


class CheckedWork(DeviceSection):
    """What the checks say about one kind of work."""

    # The standard deviation of the natural logarithm of this work's time in a new network.
    deviation: Annotated[float, Field(ge=0, le=MOST_DEVIATION)] = 0
    # The largest share of a checked network's time that this work took.
    max_share: Share = 1


class Evidence(DeviceSection):
    """A record of what a device was checked against, and its error on networks that it was not fitted to."""

    kind: EvidenceKind = Field("unvalidated", alias="evidence")
    mean_error_percent: NonNegative | None = None
    median_error_percent: NonNegative | None = None
    worst_error_percent: NonNegative | None = None
    networks: Count | None = None
    families: Count | None = None
    # The part of the range that every latency has, as factors. The deviations in `work` widen it.
    low_factor: LowFactor | None = None
    high_factor: HighFactor | None = None
    # The median of the checked networks' whole ranges. It is shown, and no range is computed from it.
    typical_range: tuple[LowFactor, HighFactor] | None = None
    # The number of deviations within which four in five of the errors lay.
    work_scale: Annotated[float, Field(ge=0, le=100)] | None = None
    # A kind of work that is not listed was never checked. If this is empty, the checks are taken to be plain
    # convolutional networks.
    work: dict[WorkKind, CheckedWork] | None = None
    checked_on: CheckedOn | None = None
    # The clocks, memories and bandwidths of the board that was checked.
    board: dict[BoardKey, NonNegative] | None = None
    # The hash of the hardware and the toolchain that this evidence was recorded for.
    seal: str | None = None
    # Why an unvalidated device has lost the evidence of the device that it was derived from.
    lost_because: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_format_1(cls, content: Any) -> Any:
        return migrated(content)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.low_factor is None) != (self.high_factor is None):
            missing = "low_factor" if self.low_factor is None else "high_factor"
            raise key_error((missing,), "a range needs both `low_factor` and `high_factor`.")
        return self
