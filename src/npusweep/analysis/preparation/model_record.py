"""The record of how a model was prepared. It can be read without importing onnx."""

from dataclasses import dataclass, field

from npusweep.analysis.advice.model_changes import ModelOptions
from npusweep.frontend.freezing.outcome import PassReport, Verdict
from npusweep.ir.graph.model_facts import ModelFacts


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
    # The changes that advice can try on this model.
    options: ModelOptions = field(default_factory=ModelOptions)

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
