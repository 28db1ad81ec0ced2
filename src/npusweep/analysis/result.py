"""What a simulation finds."""

from dataclasses import dataclass, field, replace

from npusweep.analysis.advice.rows import Advice as Advice
from npusweep.analysis.advice.rows import Attempt, Findings, ranked
from npusweep.analysis.ranges.traits import Traits
from npusweep.compiler.plan.outline import PlanOutline
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.evidence import EvidenceKind
from npusweep.ir.llm import Phase
from npusweep.ir.precision import Precision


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
    # None if nothing is too large, but the size of a memory that it uses is not known.
    fits: bool | None
    energy_mj: float | None
    conversions: int
    conversion_ms: float
    layout_optimal: bool
    greedy_latency_ms: float
    # What letting the inputs and outputs change layout would save; None when layouts are not planned.
    io_layout_saving_ms: float | None
    fallback_ops: int
    fallback_ms: float
    evidence: EvidenceKind
    # The device model's mean error on networks that it was not fitted to; None if never checked.
    error_percent: float | None
    layers: tuple[Layer, ...]
    # Assumptions behind the figures, and why any figure is missing.
    notes: tuple[str, ...]
    # Changes to the model, then to the device, each by its saving. Empty unless asked for.
    advice: tuple[Advice, ...] = ()
    # What most of its MACs are costed as.
    precision: Precision | None = None
    # What was asked for, or what the model has, and the device lacks.
    missing_precisions: tuple[str, ...] = ()
    # The operators whose arithmetic is in neither the MACs nor the latency.
    uncounted_ops: tuple[str, ...] = ()
    # For a language model. The rate is each sequence's, and a prefill's is that of reading the prompt.
    llm_phase: Phase | None = None
    tokens_per_s: float | None = None
    # As stored on the device: coded, with biases and scales, and a shared one once.
    weight_bytes: int | None = None
    # The least SRAM that could hold the activations; None on a device that keeps none there.
    min_sram_bytes: int | None = None
    plan: PlanOutline = field(default_factory=PlanOutline)
    # On a dataflow chip, the parts of the network that are loaded in turn.
    contexts: int | None = None
    # A range that is meant to hold the real latency four times in five. None without evidence.
    latency_low_ms: float | None = None
    latency_high_ms: float | None = None
    # Each way in which the pair is unlike all that the device was checked on. Each widens the range.
    outside_evidence: tuple[str, ...] = ()
    # What is compared with the networks that the device was checked on.
    traits: Traits = field(default_factory=Traits)
    # The changes that were considered for `advice` and are not in it.
    attempts: tuple[Attempt, ...] = ()
    # If it doesn't fit or breaks its budget: what mends that, or that nothing does.
    remedy: str | None = None

    def with_findings(self, findings: Findings) -> "Simulation":
        """A change that was found before gives way to the new finding."""
        actions = {one.action for one in findings.advice}
        return replace(
            self,
            advice=ranked([*findings.advice, *(one for one in self.advice if one.action not in actions)]),
            attempts=tuple(one for one in (*findings.attempts, *self.attempts) if one.action not in actions),
            remedy=findings.remedy or self.remedy,
        )
