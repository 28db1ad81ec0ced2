"""A device's evidence: what its figures were checked against, and how far off they were.

A device file gives it under the key `accuracy`.
"""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from npusweep.devices.device_section import DeviceSection
from npusweep.formats.field_types import Count, NonNegative, Share
from npusweep.formats.section import key_error
from npusweep.ir.precision import Precision

EvidenceKind = Literal["measured", "vendor-estimate", "unvalidated"]
# What a pair may involve that a check without it says little about.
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
# Pairs that have the same ones of these are a class, which may have a range of its own.
ClassFeature = Literal["attention", "transformer", "several-contexts"]

LowFactor = Annotated[float, Field(ge=1e-9, le=1)]
HighFactor = Annotated[float, Field(ge=1, le=1e9)]
Amount = Annotated[int, Field(ge=0, le=10**30)]


class CheckedOn(DeviceSection):
    """What the checks had among them. A span is the least and the most. An empty key is not known."""

    precisions: tuple[Precision, ...] | None = None
    features: tuple[Feature, ...] | None = None
    max_host_share: Share | None = None
    macs: tuple[Amount, Amount] | None = None
    weight_bytes: tuple[Amount, Amount] | None = None
    batch: tuple[Amount, Amount] | None = None
    # On a dataflow chip, whether every check was of `fps`, and none of the latency itself.
    throughput_only: bool = False

    @model_validator(mode="after")
    def _spans_rise(self) -> Self:
        for key in ("macs", "weight_bytes", "batch"):
            if (span := getattr(self, key)) and span[0] > span[1]:
                raise key_error((key,), "should give the least first, and then the most.")
        return self


class ClassRange(DeviceSection):
    """The range of the pairs that have just these of the features that make a class."""

    features: tuple[ClassFeature, ...]
    low_factor: LowFactor
    high_factor: HighFactor
    networks: Count | None = None
    # It takes the place of the one for all checks.
    max_host_share: Share | None = None


class Evidence(DeviceSection):
    """What the device model was checked against, and its error on networks that it was not fitted to."""

    kind: EvidenceKind = Field("unvalidated", alias="evidence")
    mean_error_percent: NonNegative | None = None
    median_error_percent: NonNegative | None = None
    worst_error_percent: NonNegative | None = None
    networks: Count | None = None
    families: Count | None = None
    # Times a latency, these give a range that holds the reference figure four times in five.
    low_factor: LowFactor | None = None
    high_factor: HighFactor | None = None
    classes: tuple[ClassRange, ...] = ()
    checked_on: CheckedOn | None = None
    # A hash of the hardware that all of this was recorded for.
    seal: str | None = None
    # Why an unvalidated device no longer has the evidence of the one that it was made from.
    lost_because: str | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if (self.low_factor is None) != (self.high_factor is None):
            missing = "low_factor" if self.low_factor is None else "high_factor"
            raise key_error((missing,), "a range needs both `low_factor` and `high_factor`.")
        if len({frozenset(one.features) for one in self.classes}) < len(self.classes):
            raise key_error(("classes",), "two of them have the same features; keep one.")
        return self
