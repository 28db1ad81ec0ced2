"""The task per run: aggregate the results and add them to the output folder."""

from functools import partial
from pathlib import Path

from prefect import task
from prefect.cache_policies import NO_CACHE

from npusweep.report.run_files import write_run_files
from npusweep.results.records import Run
from npusweep.results.store import add_run


@task(name="publish-run", task_run_name="write report", cache_policy=NO_CACHE, persist_result=False)
def publish_run(run: Run, out: Path) -> Path:
    return add_run(out, run.started, partial(write_run_files, run))
