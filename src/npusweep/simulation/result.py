"""What a simulation finds."""

from dataclasses import dataclass
from typing import Literal

from npusweep.devices.device import Evidence
from npusweep.timing.cost import Bound, Unit

__all__ = ["Bound", "Evidence", "Layer", "Simulation", "Unit"]


@dataclass(frozen=True, slots=True)
class Layer:
    """One executed layer, layout conversion, hand-over or fixed overhead. Cycles are the NPU clock's."""

    layer: str
    op: str
    unit: Unit
    layout: str | None
    macs: int
    compute_cycles: int
    cycles: int
    latency_ms: float
    dram_bytes: int
    bound: Bound
    role: Literal["operator", "conversion", "handover", "overhead"] = "operator"
    # On-chip memory in use while the layer runs.
    sram_bytes: int = 0
    energy_mj: float | None = None
    # Names of the other nodes that run as part of this layer.
    fused: tuple[str, ...] = ()
    fallback_reason: str | None = None
    # Conversions only; `layout` is where they convert to.
    tensor: str | None = None
    from_layout: str | None = None
    tensor_bytes: int | None = None
    forced_by: str | None = None


@dataclass(frozen=True, slots=True)
class Advice:
    """A change, and what simulating again with it saved."""

    action: str
    saving_ms: float


@dataclass(frozen=True)
class Simulation:
    """One inference of one graph on one device. `layers` sum to `latency_ms`."""

    device: str
    latency_ms: float
    fps: float | None
    cycles: int
    macs: int
    utilization: float | None
    dram_bytes: int
    peak_sram_bytes: int
    fits: bool
    energy_mj: float | None
    conversions: int
    conversion_ms: float
    layout_optimal: bool
    greedy_latency_ms: float
    # What letting the inputs and outputs change layout would save; None when layouts are not planned.
    io_layout_saving_ms: float | None
    fallback_ops: int
    fallback_ms: float
    evidence: Evidence
    # The device model's mean error on networks that it was not fitted to; None if never checked.
    error_percent: float | None
    layers: tuple[Layer, ...]
    # Assumptions behind the figures, and why any figure is missing.
    notes: tuple[str, ...]
    # The largest saving first. Empty unless asked for.
    advice: tuple[Advice, ...] = ()
