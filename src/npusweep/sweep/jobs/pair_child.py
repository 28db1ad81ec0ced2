"""The worker's side of simulating a pair. `pair_process` is the parent's. It loads no Prefect or ONNX."""

import sys
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from npusweep.analysis.simulate import simulate
from npusweep.errors import cause_of
from npusweep.garbage_collection import collect_garbage_rarely
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.sweep.jobs.job_files import GRAPH, SIMULATION
from npusweep.sweep.jobs.job_requests import PairJob
from npusweep.sweep.processes.worker_loops import serve_in_place


def work(job: PairJob) -> bytes | str:
    """The encoded simulation, or the cause of its failure."""
    try:
        graph = _graph(job.model_folder, job.model)
        return SIMULATION.encode(simulate(graph, job.device, plan_layouts=job.plan_layouts, advise=True))
    except Exception as error:
        return cause_of(error)


@lru_cache(maxsize=1)  # a model's pairs run one after another
def _graph(folder: Path, name: str) -> ComputeGraph:
    # A graph from the cache has the name that its model had then.
    return replace(GRAPH.read(folder), name=name)


if __name__ == "__main__":
    collect_garbage_rarely()
    serve_in_place(int(sys.argv[1]), work)
