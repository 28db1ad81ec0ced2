"""A device's evidence: what the device's predictions were checked against, and how large their errors were.

A device file gives the evidence under the key `accuracy`.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.formats.field_types import Count, NonNegative, Share
from npusweep.formats.section import key_error
from npusweep.ir.precision import Precision

EvidenceKind = Literal["measured", "vendor-estimate", "unvalidated"]
# The features of a pair (one model on one device) that matter for accuracy. Checks on networks without a
# feature say little about a pair that has it.
Feature = Literal[
    "convolution",
    "depthwise",
    "convolution-3d",
    "gating",
    "concat",
    "resize",
    "recurrent",
    "attention",
    "transformer",
    "token-step",
    "activations-off-chip",
    "several-contexts",
    "uncounted-work",
]
# Pairs that have the same subset of these features form a class, which may have its own latency range.
ClassFeature = Literal["attention", "transformer", "several-contexts"]

LowFactor = Annotated[float, Field(ge=1e-9, le=1)]
HighFactor = Annotated[float, Field(ge=1, le=1e9)]
Amount = Annotated[int, Field(ge=0, le=10**30)]


class CheckedOn(DeviceSection):
    """The kinds of network that the device was checked on.

    A two-number key gives the smallest and the largest value among the checks. An empty key means unknown.
    """

    precisions: tuple[Precision, ...] | None = None
    features: tuple[Feature, ...] | None = None
    max_host_share: Share | None = None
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


class ClassRange(DeviceSection):
    """The latency range for one class of pairs: those whose class features are exactly `features`."""

    features: tuple[ClassFeature, ...]
    low_factor: LowFactor
    high_factor: HighFactor
    networks: Count | None = None
    # For pairs of this class, this value replaces `checked_on.max_host_share`.
    max_host_share: Share | None = None


class Evidence(DeviceSection):
    """A record of what a device was checked against, and its error on networks that it was not fitted to."""

    kind: EvidenceKind = Field("unvalidated", alias="evidence")
    mean_error_percent: NonNegative | None = None
    median_error_percent: NonNegative | None = None
    worst_error_percent: NonNegative | None = None
    networks: Count | None = None
    families: Count | None = None
    # Multiplying a predicted latency by these two factors gives a range that contains the reference figure
    # four times in five.
    low_factor: LowFactor | None = None
    high_factor: HighFactor | None = None
    classes: tuple[ClassRange, ...] = ()
    checked_on: CheckedOn | None = None
    # The hash of the hardware and the toolchain that this evidence was recorded for.
    seal: str | None = None
    # Why an unvalidated device has lost the evidence of the device that it was derived from.
    lost_because: str | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.low_factor is None) != (self.high_factor is None):
            missing = "low_factor" if self.low_factor is None else "high_factor"
            raise key_error((missing,), "a range needs both `low_factor` and `high_factor`.")
        if len({frozenset(one.features) for one in self.classes}) < len(self.classes):
            raise key_error(("classes",), "two of them have the same features; keep one.")
        return self
