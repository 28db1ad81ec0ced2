"""Notes on a latency's range and the evidence behind it. `ranges.trust` decides which of them apply."""

from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True, slots=True)
class NeverChecked:
    kind: Literal["never-checked"] = "never-checked"

    def __str__(self) -> str:
        return "The latency has no range, because the device was never checked against a measurement."


@dataclass(frozen=True, slots=True)
class EvidenceLost:
    reason: str
    kind: Literal["evidence-lost"] = "evidence-lost"

    def __str__(self) -> str:
        return f"The latency has no range: the device lost its evidence, because {self.reason}."


@dataclass(frozen=True, slots=True)
class EvidenceWithoutError:
    kind: Literal["evidence-without-error"] = "evidence-without-error"

    def __str__(self) -> str:
        return "The latency has no range, because the device's `accuracy` section gives no error figure."


@dataclass(frozen=True, slots=True)
class OnlyThroughputChecked:
    # The share of the latency by which it exceeds the time between two frames.
    unchecked_share: float
    kind: Literal["only-throughput-checked"] = "only-throughput-checked"

    def __str__(self) -> str:
        return (
            "Only this device's throughput was checked. No measurement covers the "
            f"{self.unchecked_share:.0%} of the latency that lies beyond the time between frames."
        )


EvidenceNote: TypeAlias = NeverChecked | EvidenceLost | EvidenceWithoutError | OnlyThroughputChecked
