"""The program in a model's own process: `python -m npusweep.tasks.child FOLDER`. It never imports Prefect."""

import sys
from dataclasses import replace
from pathlib import Path

from npusweep.config.sweep_optimizers import importing_from
from npusweep.results.records import ModelRecord, cause_of
from npusweep.tasks.job import GRAPH, JOB, RECORD
from npusweep.tasks.steps import lower_model
from npusweep.zoo.fingerprint import fingerprint


def work(folder: Path) -> ModelRecord:
    job = JOB.read(folder)
    try:
        content_hash = fingerprint(job.spec.source)
    except Exception as error:
        return ModelRecord(job.spec.name, job.variant, error=cause_of(error))
    with importing_from(job.import_folders):
        record, graph = lower_model(job.spec, job.variant, job.settings, verify=job.verify)
    if graph is not None:
        GRAPH.write(folder, graph)
    return replace(record, fingerprint=content_hash)


if __name__ == "__main__":
    job_folder = Path(sys.argv[1])
    RECORD.write(job_folder, work(job_folder))
