"""The figures that a simulation computes for a pair. Each one is a column of results.csv.

To add a column, declare a field here and compute it in `simulate`. The CSV and JSON files pick it up.
"""

from dataclasses import dataclass, fields
from typing import Any

from npusweep.devices.evidence import EvidenceKind
from npusweep.ir.llm import Phase
from npusweep.ir.precision import Precision


@dataclass(frozen=True, slots=True, kw_only=True)
class Figures:
    """The figures of one inference of one model on one device.

    Every field has an empty default, which is its value in the row of a failed pair, and in a run that was
    stored before the field existed.
    """

    latency_ms: float | None = None
    # Inferences per second. On a dataflow chip this can exceed 1000 / `latency_ms`, because frames overlap.
    fps: float | None = None
    cycles: int | None = None
    macs: int | None = None
    # The share of the NPU's peak MAC rate that the model uses, from 0 to 1.
    utilization: float | None = None
    # The bytes that are read from or written to off-chip memory.
    dram_bytes: int | None = None
    peak_sram_bytes: int | None = None
    # Whether the model fits the device's memories. None if it fits those of known size, but also uses a
    # memory whose size the device doesn't give.
    fits: bool | None = None
    # None if the device has no energy figures.
    energy_mj: float | None = None
    # The number of layout conversions, and their total time.
    conversions: int | None = None
    conversion_ms: float | None = None
    # Whether the search proved that no other choice of layouts is faster.
    layout_optimal: bool | None = None
    # The latency that the model would have if each operator took its preferred layout.
    greedy_latency_ms: float | None = None
    # The time saved if the model's inputs and outputs could change layout. None if layouts are not planned.
    io_layout_saving_ms: float | None = None
    # The number of operators that fall back to the host, and their time including the handovers.
    fallback_ops: int | None = None
    fallback_ms: float | None = None
    # The kind of reference figures that the device was checked against.
    evidence: EvidenceKind | None = None
    # The device's mean error on networks that it was not fitted to. None if the device was never checked.
    device_error_percent: float | None = None
    # The precision in which most of the model's MACs are costed.
    precision: Precision | None = None
    # The precisions that the user asked for or the model uses, but that the device lacks.
    missing_precisions: tuple[str, ...] = ()
    # The operators without a cost model, whose arithmetic is missing from the MACs and the latency. Each
    # signature of a TFLite file that was not read is listed too.
    uncounted_ops: tuple[str, ...] = ()
    # These two fields are set only for a language model. The rate is per sequence. In the prefill phase, it
    # is the rate at which the prompt is read.
    llm_phase: Phase | None = None
    tokens_per_s: float | None = None
    # The size of the weights as the device stores them: compressed, with their biases and scales, and with
    # shared weights counted once.
    weight_bytes: int | None = None
    # The smallest SRAM that could hold the activations. None if no SRAM would be enough; a note says why.
    min_sram_bytes: int | None = None
    # The ends of a range that should contain the real latency four times in five. None if the device has no
    # evidence.
    latency_low_ms: float | None = None
    latency_high_ms: float | None = None
    # A phrase for each way in which the pair differs from all the networks that the device was checked on.
    # Each difference widens the range.
    outside_evidence: tuple[str, ...] = ()
    # On a dataflow chip, the number of parts into which the network is cut. The chip loads them in turn.
    contexts: int | None = None
    # If the model is refused, doesn't fit or breaks its budget, a text that says which change fixes that.
    remedy: str | None = None
    # Whether the device's toolchain accepts the model. If it doesn't, `compile_error` names the node and the
    # reason, and the figures in `OF_A_RUN` are empty. None if no rule refuses the model, but the toolchain's
    # limits aren't known.
    compiles: bool | None = None
    compile_error: str | None = None
    # What the vendor's own compiler said, if it was asked, and that compiler's name and version.
    vendor_compiles: bool | None = None
    vendor_fallback_ops: int | None = None
    vendor_latency_ms: float | None = None
    vendor_toolchain: str | None = None

    @property
    def is_refused(self) -> bool:
        """Return whether the toolchain refuses the model. An empty `compiles` is no refusal."""
        return self.compiles is False

    @property
    def is_verdict_unknown(self) -> bool:
        """Return whether the model was timed, although it isn't known whether it compiles."""
        return self.compiles is None and self.latency_ms is not None


# The figures that describe the model as it runs on the device.
OF_A_RUN = (
    "latency_ms",
    "latency_low_ms",
    "latency_high_ms",
    "outside_evidence",
    "fps",
    "tokens_per_s",
    "cycles",
    "utilization",
    "energy_mj",
    "dram_bytes",
    "peak_sram_bytes",
    "min_sram_bytes",
    "fits",
    "contexts",
    "conversions",
    "conversion_ms",
    "layout_optimal",
    "greedy_latency_ms",
    "io_layout_saving_ms",
    "fallback_ms",
)


def figures_by_name(figures: Figures) -> dict[str, Any]:
    """Return the fields that `Figures` declares, without any that a subclass adds."""
    return {field.name: getattr(figures, field.name) for field in fields(Figures)}
