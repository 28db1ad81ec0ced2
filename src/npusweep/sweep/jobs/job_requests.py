"""What a task asks of a child or worker process."""

from dataclasses import dataclass
from pathlib import Path

from npusweep.analysis.advice.targets import AdviceTarget
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.devices.device import Device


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
class AdviceJob:
    """The request to try the changes for which a model is frozen again, and to search for remedies."""

    model: ModelJob
    record: ModelRecord
    targets: tuple[AdviceTarget, ...]
