"""The task per run: aggregate the results and add them to the output folder."""

from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.report.run_files import store_run
from npusweep.results.records import Run


@task(name="publish-run", task_run_name="write report", cache_policy=NO_CACHE, persist_result=False)
def publish_run(run: Run, out: Path) -> Path:
    return store_run(run, out)
