"""The Prefect tasks of a sweep, in the order in which they run. Each wraps one call of the library.

Prefect's own caching is off throughout, because `npusweep.cache` decides what is reused.
"""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar, cast

from prefect import State, task
from prefect.cache_policies import NO_CACHE
from prefect.states import Completed
from prefect.utilities.annotations import quote

from npusweep.config.model_sources import HubFile
from npusweep.config.sweep_operation import Execution
from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.jobs.download_process import download_in_child
from npusweep.jobs.job_files import GRAPH, ModelJob, PreparedModel
from npusweep.jobs.model_process import prepare_in_child
from npusweep.jobs.workspace import Workspace
from npusweep.results.records import Run
from npusweep.simulation.result import Simulation
from npusweep.simulation.simulate import simulate
from npusweep.zoo.hub import HubUnreachableError

Value = TypeVar("Value")


def quoted(value: Value) -> Value:
    """Prefect's `quote`, typed: stops its slow search of a large argument for futures."""
    return cast(Value, quote(value))


def _is_retryable(task: Any, task_run: Any, state: State[Any]) -> bool:
    return isinstance(state.data, HubUnreachableError)


@task(
    name="download-model",
    task_run_name="download {label}",
    cache_policy=NO_CACHE,
    persist_result=False,
    retries=2,
    retry_delay_seconds=[2, 10],
    retry_condition_fn=_is_retryable,
)
def download_model(label: str, source: HubFile, workspace: Workspace) -> str:
    """The path of a Hub file. A task of its own, so that a slow network doesn't use up a model's time."""
    return download_in_child(source, workspace)


@task(name="prepare-model", task_run_name="prepare {label}", cache_policy=NO_CACHE, persist_result=False)
def prepare_model(label: str, job: ModelJob, workspace: Workspace, limits: Execution) -> PreparedModel:
    """Load, freeze, verify and lower one model under one variant, in a child process."""
    return prepare_in_child(job, workspace, limits)


@task(name="simulate-pair", task_run_name="simulate {label}", cache_policy=NO_CACHE, persist_result=False)
def simulate_pair(
    label: str, name: str, model_folder: Path, device: Device, plan_layouts: bool
) -> Simulation:
    """One model on one device. It needs neither onnx nor weights, so it needs no process of its own."""
    return simulate(_graph(model_folder, name), device, plan_layouts=plan_layouts, advise=True)


@lru_cache(maxsize=4)  # a model's pairs run one after another
def _graph(folder: Path, name: str) -> ComputeGraph:
    # A graph from the cache has the name that its model had then.
    return replace(GRAPH.read(folder), name=name)


@task(name="reuse-result", task_run_name="{label}", cache_policy=NO_CACHE, persist_result=False)
def reuse_result(label: str) -> State[None]:
    """Stands in for work found in the cache, so that Prefect still lists every model and pair."""
    return Completed(name="Cached")


@task(name="publish-run", task_run_name="write report", cache_policy=NO_CACHE, persist_result=False)
def publish_run(run: Run, out: Path) -> Path:
    """Write the run's files into the output folder, and return the run's own folder."""
    # Dask's workers import this module but never publish, so they are spared pandas and plotly.
    from npusweep.report.run_files import store_run

    return store_run(run, out)
