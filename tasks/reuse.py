"""The task that stands for work found in the cache, so that Prefect still lists every model and pair."""

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed


@task(name="reuse-result", task_run_name="{label}", cache_policy=NO_CACHE, persist_result=False)
def reuse_result(label: str) -> State[None]:
    return Completed(name="Cached")
