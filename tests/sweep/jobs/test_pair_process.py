import os
from dataclasses import replace

import pytest
from faulty_models import write_chain

from npusweep import ModelError, freeze, load, lower, simulate
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.sweep.config.run_options import Execution
from npusweep.sweep.jobs.job_files import GRAPH, SIMULATION
from npusweep.sweep.jobs.job_requests import PairJob
from npusweep.sweep.jobs.pair_process import simulate_in_worker


@pytest.fixture
def graph(tmp_path):
    graph = lower(freeze(load(write_chain(tmp_path / "chain.onnx"))))
    GRAPH.write(tmp_path, graph)
    return graph


def test_a_worker_finds_what_simulate_finds_on_every_device(graph, tmp_path, workspace):
    for device in map(load_device, catalogue_names()):
        found = simulate_in_worker(PairJob(graph.name, tmp_path, device, True), workspace, Execution())
        assert SIMULATION.decode(found) == simulate(graph, device, advise=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("limits", "cause"),
    [({"time_limit_s": 0.5}, r"time limit of 0\.5 s"), ({"memory_limit_mib": 5}, "memory limit of 5 MiB")],
)
def test_a_pair_that_passes_a_limit_fails_alone(graph, tmp_path, workspace, limits, cause):
    good = PairJob(graph.name, tmp_path, load_device("eyeriss"), True)
    stuck = replace(good, model_folder=workspace.new_folder())
    os.mkfifo(stuck.model_folder / GRAPH.name)  # reading this pipe blocks forever
    with pytest.raises(ModelError, match=f"simulating: .*{cause}"):
        simulate_in_worker(stuck, workspace, Execution(**limits))
    assert SIMULATION.decode(simulate_in_worker(good, workspace, Execution())).macs > 0


def test_an_error_in_the_worker_keeps_its_cause(tmp_path, workspace):
    with pytest.raises(ModelError, match=r"FileNotFoundError: .*graph\.json"):
        simulate_in_worker(PairJob("absent", tmp_path, load_device("eyeriss"), True), workspace, Execution())
