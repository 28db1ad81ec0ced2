"""What a run finds, as plain values that need neither onnx nor Prefect to be read."""

from dataclasses import dataclass, field
from datetime import datetime

from npusweep.analysis.advice.model_changes import Levers
from npusweep.analysis.result import Simulation
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.device import Device
from npusweep.errors import NpusweepError
from npusweep.frontend.freezing.outcome import PassReport, Verdict
from npusweep.ir.graph.model_facts import ModelFacts
from npusweep.sweep.config.resolved_sweep import Sweep

# The names of a model, a device and a variant.
PairKey = tuple[str, str, str]


@dataclass(frozen=True)
class ModelRecord:
    """One model under one variant. A model that failed keeps what was known by then."""

    model: str
    variant: str
    error: str | None = None
    fingerprint: str | None = None
    # Of the code of the variant's custom optimisers, if it has any.
    plugin_hash: str | None = None
    nodes_before: int | None = None
    nodes_after: int | None = None
    verified: Verdict | None = None
    verification_note: str | None = None
    assumptions: tuple[str, ...] = ()
    passes: tuple[PassReport, ...] = ()
    # For a model from the Hub: the commit that it was read from, and why if that is a cached copy.
    hub_commit: str | None = None
    hub_note: str | None = None
    facts: ModelFacts | None = None
    levers: Levers = field(default_factory=Levers)

    @property
    def idle_passes(self) -> tuple[str, ...]:
        """Each custom pass that was meant to change the model and found nothing to change."""
        return tuple(
            f"{step.name}: {step.note}" for step in self.passes if step.status == "unchanged" and step.note
        )

    @property
    def rolled_back(self) -> tuple[str, ...]:
        """Each pass that was undone, with the reason."""
        return tuple(f"{step.name}: {step.note}" for step in self.passes if step.status == "rolled_back")


@dataclass(frozen=True)
class PairRecord:
    """One model on one device: its simulation, or why there is none."""

    model: ModelRecord
    device: str
    simulation: Simulation | None = None
    error: str | None = None
    cached: bool = False

    @property
    def key(self) -> PairKey:
        return self.model.model, self.device, self.model.variant

    @property
    def layers(self) -> tuple[Layer, ...]:
        return self.simulation.layers if self.simulation else ()


@dataclass(frozen=True)
class Run:
    """A finished sweep. Models, devices and pairs are in the sweep's order, whichever finished first."""

    started: datetime
    sweep: Sweep
    verify: bool
    devices: tuple[Device, ...]
    models: tuple[ModelRecord, ...]
    pairs: tuple[PairRecord, ...]


def cause_of(error: BaseException) -> str:
    """An exception as the text of an `error` column. One that is not our own keeps its type's name."""
    return str(error) if isinstance(error, NpusweepError) else f"{type(error).__name__}: {error}"
