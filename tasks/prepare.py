"""The task per model: load, freeze, verify and lower in a child process."""

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.config.sweep_operation import Execution
from npusweep.jobs.job_files import ModelJob, PreparedModel
from npusweep.jobs.model_process import prepare_in_child
from npusweep.jobs.workspace import Workspace


@task(name="prepare-model", task_run_name="prepare {label}", cache_policy=NO_CACHE, persist_result=False)
def prepare_model(label: str, job: ModelJob, workspace: Workspace, limits: Execution) -> PreparedModel:
    return prepare_in_child(job, workspace, limits)
