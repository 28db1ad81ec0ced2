"""A Prefect flow of empty tasks, on the same temporary server as `npusweep run`: the floor for a sweep."""

import sys

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner

from npusweep.flows.recording import wait_until_recorded
from npusweep.flows.server import prefect_server
from npusweep.processes.machine import usable_cores


@task(cache_policy=NO_CACHE, persist_result=False)
def nothing(index: int) -> None:
    pass


@flow(task_runner=ThreadPoolTaskRunner(max_workers=usable_cores()))
def empty(tasks: int) -> None:
    for future in [nothing.submit(index) for index in range(tasks)]:
        future.wait()


if __name__ == "__main__":
    with prefect_server():
        state = empty(int(sys.argv[1]), return_state=True)
        wait_until_recorded(state.state_details.flow_run_id, int(sys.argv[1]))
