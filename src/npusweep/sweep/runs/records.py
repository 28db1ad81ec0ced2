"""The results of a run, as plain values that can be read without importing onnx or Prefect."""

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
    """The outcome of preparing one model under one variant. If that failed, later fields stay empty."""

    model: str
    variant: str
    error: str | None = None
    fingerprint: str | None = None
    # A hash of the code and data of the model's plug-ins, if it has any.
    plugin_hash: str | None = None
    nodes_before: int | None = None
    nodes_after: int | None = None
    verified: Verdict | None = None
    verification_note: str | None = None
    assumptions: tuple[str, ...] = ()
    passes: tuple[PassReport, ...] = ()
    # The commit that a model from the Hugging Face Hub was read from. `hub_note` says why a cached copy was
    # used, if one was.
    hub_commit: str | None = None
    hub_note: str | None = None
    facts: ModelFacts | None = None
    levers: Levers = field(default_factory=Levers)

    @property
    def idle_passes(self) -> tuple[str, ...]:
        """Return a note for each plug-in that was meant to change the model but found nothing to change."""
        return tuple(
            f"{step.name}: {step.note}" for step in self.passes if step.status == "unchanged" and step.note
        )

    @property
    def rolled_back(self) -> tuple[str, ...]:
        """Return the name of each pass that was undone, with the reason."""
        return tuple(f"{step.name}: {step.note}" for step in self.passes if step.status == "rolled_back")


@dataclass(frozen=True)
class PairRecord:
    """The outcome for one model on one device: its simulation, or the error that prevented it."""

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
    """A finished sweep. Models, devices and pairs are in the sweep's order, not the order of completion."""

    started: datetime
    sweep: Sweep
    verify: bool
    devices: tuple[Device, ...]
    models: tuple[ModelRecord, ...]
    pairs: tuple[PairRecord, ...]


def cause_of(error: BaseException) -> str:
    """Return an exception's text for an `error` column, with its type unless it is npusweep's own."""
    return str(error) if isinstance(error, NpusweepError) else f"{type(error).__name__}: {error}"
