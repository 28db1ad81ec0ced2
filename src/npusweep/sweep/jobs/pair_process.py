"""Simulate a pair in a worker process, within the time and memory limits. `pair_child` is the worker."""

from npusweep.errors import ModelError
from npusweep.sweep.config.run_options import Execution
from npusweep.sweep.jobs.job_requests import PairJob
from npusweep.sweep.jobs.workspace import Workspace
from npusweep.sweep.processes.worker_pool import WorkerPool

SIMULATORS = WorkerPool("npusweep.sweep.jobs.pair_child")


def simulate_in_worker(job: PairJob, workspace: Workspace, limits: Execution) -> bytes:
    """Simulate a pair and return the result still encoded, since Dask and the cache need only the bytes."""
    try:
        answer = SIMULATORS.run(
            job,
            time_limit_s=limits.time_limit_s,
            memory_limit_mib=limits.memory_limit_mib,
            wanted=workspace.is_open,
            topic=job.model_folder,
        )
    except (ModelError, OSError) as error:
        raise ModelError(f"simulating: {error}") from None
    if not isinstance(answer, bytes):
        raise ModelError(answer)
    return answer
