"""The task per model: load, freeze, verify and lower in a child process."""

import sys
from dataclasses import dataclass
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.errors import ModelError
from npusweep.results.records import ModelRecord
from npusweep.tasks.isolation import run_isolated
from npusweep.tasks.job import JOB, RECORD, ModelJob
from npusweep.tasks.workspace import Workspace


@dataclass(frozen=True)
class PreparedModel:
    """`folder` holds the lowered graph, which is too large to pass through Prefect."""

    record: ModelRecord
    folder: Path


class PreparationError(ModelError):
    """Fails the task run, and carries what was learnt about the model before it failed."""

    def __init__(self, record: ModelRecord) -> None:
        super().__init__(record)
        self.record = record

    def __str__(self) -> str:
        return str(self.record.error)


@task(name="prepare-model", task_run_name="prepare {label}", cache_policy=NO_CACHE, persist_result=False)
def prepare_model(label: str, job: ModelJob, workspace: Workspace, time_limit_s: float) -> PreparedModel:
    folder = workspace.new_folder()
    JOB.write(folder, job)
    # -P: a stray onnx.py or onnx/ in the user's directory must not be imported.
    command = [sys.executable, "-P", "-m", "npusweep.tasks.child", str(folder)]
    try:
        run_isolated(command, time_limit_s=time_limit_s, wanted=workspace.is_open)
    except ModelError as error:
        raise ModelError(f"{job.spec.source}: {error}") from None
    record = RECORD.read(folder)
    if record.error is not None:
        raise PreparationError(record)
    return PreparedModel(record, folder)
