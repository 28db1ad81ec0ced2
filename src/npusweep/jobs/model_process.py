"""Prepare a model in a child process, within its time and memory limits. `model_child` is the child."""

from npusweep.config.sweep_operation import Execution
from npusweep.errors import ModelError
from npusweep.jobs.job_files import JOB, RECORD, ModelJob, PreparedModel
from npusweep.jobs.workspace import Workspace
from npusweep.processes.worker_pool import WorkerPool
from npusweep.results.records import ModelRecord

SERVERS = WorkerPool("npusweep.jobs.model_child")


class PreparationError(ModelError):
    """Fails the task run, and carries what was learnt about the model before it failed."""

    def __init__(self, record: ModelRecord) -> None:
        super().__init__(record)
        self.record = record

    def __str__(self) -> str:
        return str(self.record.error)


def prepare_in_child(job: ModelJob, workspace: Workspace, limits: Execution) -> PreparedModel:
    try:
        folder = workspace.new_folder()
        JOB.write(folder, job)
        SERVERS.run(
            folder,
            time_limit_s=limits.time_limit_s,
            memory_limit_mib=limits.memory_limit_mib,
            wanted=workspace.is_open,
        )
        if not (folder / RECORD.name).exists():
            raise ModelError("its process exited before the work was done")
        record = RECORD.read(folder)
    except (ModelError, OSError) as error:
        raise ModelError(f"{job.spec.source}: {error}") from None
    if record.error is not None:
        raise PreparationError(record)
    return PreparedModel(record, folder)
