"""The result of simulating one model on one device."""

from dataclasses import dataclass, field, replace

from npusweep.analysis.advice.rows import Advice, Attempt, Findings, ranked
from npusweep.analysis.figures import Figures
from npusweep.analysis.ranges.traits import Traits
from npusweep.compiler.plan.outline import PlanOutline
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.evidence import EvidenceKind


@dataclass(frozen=True, kw_only=True)
class Simulation(Figures):
    """The figures of one inference, with the layers, the plan, the notes and the advice behind them."""

    # A simulation always has these figures, so their types are narrowed for its users. `Figures` describes
    # them. A new figure needs a line here only if its users should not have to handle None.
    latency_ms: float
    cycles: int
    macs: int
    dram_bytes: int
    peak_sram_bytes: int
    conversions: int
    conversion_ms: float
    layout_optimal: bool
    greedy_latency_ms: float
    fallback_ops: int
    fallback_ms: float
    evidence: EvidenceKind

    device: str
    # The layers' latencies add up to `latency_ms`.
    layers: tuple[Layer, ...]
    # Assumptions behind the figures, and why any figure is missing.
    notes: tuple[str, ...]
    plan: PlanOutline = field(default_factory=PlanOutline)
    # The properties of the pair that are compared with those of the networks that the device was checked on.
    traits: Traits = field(default_factory=Traits)
    # The advised changes, in the order that `ranked` gives. Empty unless `simulate` is asked to advise.
    advice: tuple[Advice, ...] = ()
    # The changes that were considered but are not advised.
    attempts: tuple[Attempt, ...] = ()

    def with_findings(self, findings: Findings) -> "Simulation":
        """A change that was found before gives way to the new finding."""
        actions = {one.action for one in findings.advice}
        return replace(
            self,
            advice=ranked([*findings.advice, *(one for one in self.advice if one.action not in actions)]),
            attempts=tuple(one for one in (*findings.attempts, *self.attempts) if one.action not in actions),
            remedy=findings.remedy or self.remedy,
        )
