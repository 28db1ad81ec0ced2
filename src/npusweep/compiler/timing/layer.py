"""One row of a timeline. Its fields are the columns of layers.csv, in this order."""

from dataclasses import dataclass
from typing import Literal

from npusweep.compiler.timing.cost import Bound
from npusweep.devices.hardware import Processor

LayerUnit = Literal[Processor, "host"]


@dataclass(frozen=True, slots=True)
class Layer:
    """One executed layer, layout conversion, hand-over, fixed overhead or context switch.

    Cycles are those of the NPU's clock. On a dataflow chip, a layer's time is its share of one frame's
    latency.
    """

    layer: str
    op: str
    unit: LayerUnit
    layout: str | None
    macs: int
    compute_cycles: int
    cycles: int
    latency_ms: float
    dram_bytes: int
    bound: Bound
    role: Literal["operator", "conversion", "handover", "overhead", "context"] = "operator"
    # The on-chip memory that is in use while the layer runs.
    sram_bytes: int = 0
    energy_mj: float | None = None
    # The names of the other nodes that are fused into this layer.
    fused: tuple[str, ...] = ()
    fallback_reason: str | None = None
    # The remaining fields are set only for a conversion, whose target layout is in `layout`.
    tensor: str | None = None
    from_layout: str | None = None
    tensor_bytes: int | None = None
    forced_by: str | None = None
