"""The task per model and device. It needs neither onnx nor weights, so it runs in a thread."""

from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.devices.device import Device
from npusweep.graph.compute_graph import ComputeGraph
from npusweep.jobs.job_files import GRAPH
from npusweep.simulation.result import Simulation
from npusweep.simulation.simulate import simulate


@task(name="simulate-pair", task_run_name="simulate {label}", cache_policy=NO_CACHE, persist_result=False)
def simulate_pair(
    label: str, name: str, model_folder: Path, device: Device, plan_layouts: bool
) -> Simulation:
    return simulate(_graph(model_folder, name), device, plan_layouts=plan_layouts, advise=True)


@lru_cache(maxsize=4)  # a model's pairs run one after another
def _graph(folder: Path, name: str) -> ComputeGraph:
    # A graph from the cache has the name that its model had then.
    return replace(GRAPH.read(folder), name=name)
