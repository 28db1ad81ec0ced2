"""The task per model and device. It needs neither onnx nor weights, so it runs in a thread."""

from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.config.device import Device
from npusweep.simulation.engine import simulate
from npusweep.simulation.result import Simulation
from npusweep.tasks.job import GRAPH


@task(name="simulate-pair", task_run_name="simulate {label}", cache_policy=NO_CACHE, persist_result=False)
def simulate_pair(label: str, model_folder: Path, device: Device, plan_layouts: bool) -> Simulation:
    return simulate(GRAPH.read(model_folder), device, plan_layouts=plan_layouts)
