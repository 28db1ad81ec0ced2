"""The rows of changes.csv."""

from dataclasses import dataclass
from typing import Literal

Verdict = Literal[
    "slower", "faster", "unchanged", "newly failing", "fixed", "new", "removed", "not comparable"
]
Cause = Literal["model", "device", "settings", "npusweep"]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChangeRow:
    """One pair against an earlier run. `layers` and `layer_deltas_ms` go together, largest first."""

    model: str
    device: str
    variant: str
    verdict: Verdict
    cause: tuple[Cause, ...] = ()
    delta_ms: float | None = None
    layers: tuple[str, ...] = ()
    layer_deltas_ms: tuple[float, ...] = ()
    before_ms: float | None = None
    after_ms: float | None = None
    delta_percent: float | None = None
    notes: tuple[str, ...] = ()
