"""The result of simulating one model on one device."""

from dataclasses import dataclass, field, replace
from typing import Literal, Self

from npusweep.analysis.advice.outcome import Advice, AdviceOutcome, Attempt, ranked
from npusweep.analysis.figures import Figures
from npusweep.analysis.notes.memory import DoesNotFit, FitUnknown
from npusweep.analysis.notes.note import Note
from npusweep.analysis.ranges.traits import Traits
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.compiler.plan.outline import PlanOutline
from npusweep.compiler.plan.refusal import Refusal
from npusweep.compiler.timing.layer import Layer, LayerUnit
from npusweep.devices.evidence import EvidenceKind


@dataclass(frozen=True, slots=True)
class UntimedLayer:
    """A layer of a refused model, with those fields of a `Layer` that don't claim that it runs."""

    layer: str
    op: str
    unit: LayerUnit
    macs: int
    fused: tuple[str, ...]
    fallback_reason: str | None
    role: Literal["operator"] = "operator"

    @classmethod
    def of(cls, layer: Layer) -> "UntimedLayer":
        return cls(layer.layer, layer.op, layer.unit, layer.macs, layer.fused, layer.fallback_reason)


@dataclass(frozen=True, kw_only=True)
class Simulation(Figures):
    """The figures of one inference, with the layers, the plan, the notes and the advice behind them."""

    # A simulation always has these figures, so their types are narrowed for its users. `Figures` describes
    # them. A new figure needs a line here only if its users should not have to handle None.
    macs: int
    fallback_ops: int
    evidence: EvidenceKind

    device: str
    # The layers' latencies add up to `latency_ms`. A refused model has `untimed_layers` instead.
    layers: tuple[Layer, ...]
    untimed_layers: tuple[UntimedLayer, ...] = ()
    # The nodes for which npusweep's rules refuse the model, even if the vendor's compiler overrules them.
    refusals: tuple[Refusal, ...] = ()
    vendor: VendorVerdict | None = None
    # The assumptions behind the figures, and the reason why any figure is missing.
    typed_notes: tuple[Note, ...]
    plan: PlanOutline = field(default_factory=PlanOutline)
    # The properties of the pair that are compared with those of the networks that the device was checked on.
    traits: Traits = field(default_factory=Traits)
    # The advised changes, in the order that `ranked` gives. Empty unless `simulate` is asked to advise.
    advice: tuple[Advice, ...] = ()
    # The changes that were considered but are not advised.
    attempts: tuple[Attempt, ...] = ()

    @property
    def notes(self) -> tuple[str, ...]:
        """Return the text of each note."""
        return tuple(map(str, self.typed_notes))

    @property
    def fit_note(self) -> DoesNotFit | FitUnknown | None:
        """Return the note that says why the model doesn't fit or may not fit, or None if it fits."""
        return next((note for note in self.typed_notes if isinstance(note, DoesNotFit | FitUnknown)), None)

    def with_advice(self, outcome: AdviceOutcome) -> Self:
        """Return the simulation with `outcome` added. An action in its advice replaces any earlier result."""
        actions = {one.action for one in outcome.advice}
        attempts = {(one.action, one.scope): one for one in (*outcome.attempts, *self.attempts)}
        return replace(
            self,
            advice=ranked(
                [
                    *map(self._with_latency_after, outcome.advice),
                    *(one for one in self.advice if one.action not in actions),
                ]
            ),
            attempts=tuple(one for one in attempts.values() if one.action not in actions),
            remedy=outcome.remedy or self.remedy,
        )

    def _with_latency_after(self, advice: Advice) -> Advice:
        if self.latency_ms is None or advice.saving_ms is None:
            return advice
        return replace(advice, after_ms=self.latency_ms - advice.saving_ms)


@dataclass(frozen=True, kw_only=True)
class Estimate(Simulation):
    """A simulation that has every figure even if the model is refused, with the refused nodes on the host.

    Advice and calibration work on estimates. `compile_verdict.result_of` turns one into a result for users.
    """

    latency_ms: float
    peak_sram_bytes: int
