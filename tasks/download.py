"""The task per Hub file. A slow network doesn't count against the model's time limit."""

import math
import sys
from typing import Any

from prefect import State, task
from prefect.cache_policies import NO_CACHE

from npusweep.config.sweep_hub import HubFile
from npusweep.errors import ModelError
from npusweep.jobs.job_files import DOWNLOAD, HUB_FILE
from npusweep.jobs.workspace import Workspace
from npusweep.processes.isolation import run_isolated
from npusweep.zoo.hub import HubUnreachableError


def _may_pass_next_time(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, HubUnreachableError)


@task(
    name="download-model",
    task_run_name="download {label}",
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[2, 10],
    retry_condition_fn=_may_pass_next_time,
)
def download_model(label: str, source: HubFile, workspace: Workspace) -> str:
    """The path of the file. The work is done in a child process, which Ctrl-C can stop."""
    folder = workspace.new_folder()
    HUB_FILE.write(folder, source)
    command = [sys.executable, "-P", "-m", "npusweep.jobs.download_child", str(folder)]
    try:
        run_isolated(command, time_limit_s=math.inf, wanted=workspace.is_open)
    except ModelError as error:
        raise ModelError(f"{source}: {error}") from None
    outcome = DOWNLOAD.read(folder)
    if outcome.path is None:
        raise (HubUnreachableError if outcome.may_pass_later else ModelError)(outcome.error)
    return outcome.path
