"""Run a Prefect flow of empty tasks, on Prefect's default server or on the leaner one of `npusweep run`."""

import argparse
import os

from prefect import flow, task
from prefect.cache_policies import NO_CACHE
from prefect.task_runners import ThreadPoolTaskRunner


@task(cache_policy=NO_CACHE, persist_result=False)
def nothing(index: int) -> None:
    pass


@flow(task_runner=ThreadPoolTaskRunner(max_workers=os.cpu_count()))
def empty(tasks: int) -> None:
    for future in [nothing.submit(index) for index in range(tasks)]:
        future.wait()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", type=int)
    parser.add_argument("--our-server", action="store_true")
    options = parser.parse_args()
    if not options.our_server:
        empty(options.tasks)
        return
    from npusweep.flows.recording import wait_until_recorded
    from npusweep.flows.server import prefect_server

    with prefect_server():
        state = empty(options.tasks, return_state=True)
        wait_until_recorded(state.state_details.flow_run_id, options.tasks)


if __name__ == "__main__":
    main()
