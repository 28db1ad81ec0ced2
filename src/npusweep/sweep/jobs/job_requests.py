"""What a task asks of a child or worker process."""

from dataclasses import dataclass
from pathlib import Path

from npusweep.analysis.budget import BudgetLimits
from npusweep.devices.device import Device
from npusweep.frontend.freezing.plugins.discovery import BUILT_IN
from npusweep.sweep.config.resolved_sweep import ModelSpec, Settings
from npusweep.sweep.runs.records import ModelRecord


@dataclass(frozen=True)
class ModelJob:
    """The request to prepare one model under one variant: to load, freeze, verify and lower it."""

    spec: ModelSpec
    variant: str
    settings: Settings
    verify: bool
    import_folders: tuple[str, ...] = ()
    # The keys of `settings` that the model's entry can't change.
    fixed_keys: tuple[str, ...] = ()

    @property
    def has_plugin(self) -> bool:
        """Whether any of its custom optimisers is not npusweep's own."""
        return any(entry.optimizer.name not in BUILT_IN for entry in self.settings.custom_optimizers)


@dataclass(frozen=True)
class PreparedModel:
    """`folder` holds the lowered graph, which is too large to pass through Prefect."""

    record: ModelRecord
    folder: Path


@dataclass(frozen=True)
class PairJob:
    """The request to simulate a prepared model on one device."""

    model: str
    model_folder: Path
    device: Device
    plan_layouts: bool


@dataclass(frozen=True)
class AdviceTarget:
    """A device, and the model's latency and budget on it."""

    device: Device
    latency_ms: float
    limits: BudgetLimits


@dataclass(frozen=True)
class AdviceJob:
    """The request to try the changes for which a model is frozen again, and to search for remedies."""

    model: ModelJob
    record: ModelRecord
    targets: tuple[AdviceTarget, ...]
