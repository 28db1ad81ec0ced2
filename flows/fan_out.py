"""Submits a task per model, after its download if it needs one, and then a task per device."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Any

from prefect.futures import PrefectFuture

from npusweep.config.device import Device
from npusweep.config.sweep import Sweep
from npusweep.config.sweep_hub import HubFile
from npusweep.flows.progress import Progress, announce
from npusweep.results.records import ModelRecord, PairRecord, cause_of
from npusweep.simulation.result import Simulation
from npusweep.tasks.arguments import unsearched
from npusweep.tasks.download import download_model
from npusweep.tasks.job import ModelJob
from npusweep.tasks.prepare import PreparationError, PreparedModel, prepare_model
from npusweep.tasks.simulate import simulate_pair
from npusweep.tasks.workspace import Workspace, open_workspace


@dataclass(frozen=True)
class FannedOut:
    """A record for every model and variant, and for every pair, in the sweep's order."""

    models: tuple[ModelRecord, ...]
    pairs: tuple[PairRecord, ...]
    task_runs: int


def run_pairs(sweep: Sweep, devices: Sequence[Device], out: Path, verify: bool) -> FannedOut:
    """Call it inside a flow, whose task runner does the work."""
    jobs = [
        ModelJob(spec, variant, settings, verify, sweep.import_folders)
        for spec in sweep.models
        for variant, settings in sweep.variants.items()
    ]
    fan_out = FanOut(jobs, devices)
    with open_workspace(out) as workspace:
        models, pairs = fan_out.run(workspace, sweep.execution.time_limit_s)
    return FannedOut(models, pairs, fan_out.task_runs)


class FanOut:
    """The tasks of one flow run. Results are collected in the flow's own thread, as they arrive."""

    def __init__(self, jobs: Sequence[ModelJob], devices: Sequence[Device]) -> None:
        self._jobs = jobs
        self._devices = devices
        self._several_variants = len({job.variant for job in jobs}) > 1
        self._arrivals: SimpleQueue[Callable[[], None]] = SimpleQueue()
        self._models: dict[int, ModelRecord] = {}
        self._pairs: dict[tuple[int, int], PairRecord] = {}
        self.task_runs = 0

    def run(
        self, workspace: Workspace, time_limit_s: float
    ) -> tuple[tuple[ModelRecord, ...], tuple[PairRecord, ...]]:
        """Return a record for every job and for every pair, in the order given."""
        total = len(self._jobs) * (1 + len(self._devices))
        announce(Progress(0, total))
        prepare = partial(self._prepare, workspace, time_limit_s)
        waiting: dict[HubFile, list[int]] = {}
        for row, job in enumerate(self._jobs):
            if job.spec.hub is None:
                prepare(row, job)
            else:
                waiting.setdefault(job.spec.hub, []).append(row)
        for source, rows in waiting.items():
            future = download_model.submit(self._jobs[rows[0]].spec.name, source, workspace)
            self._when_done(future, partial(self._collect_download, rows, future, prepare))
        while len(self._models) + len(self._pairs) < total:
            self._arrivals.get()()
            announce(Progress(len(self._models) + len(self._pairs), total))
        return (
            tuple(self._models[row] for row in sorted(self._models)),
            tuple(self._pairs[cell] for cell in sorted(self._pairs)),
        )

    def _when_done(self, future: PrefectFuture[Any], collect: Callable[[], None]) -> None:
        self.task_runs += 1
        future.add_done_callback(lambda _: self._arrivals.put(collect))

    def _prepare(self, workspace: Workspace, time_limit_s: float, row: int, job: ModelJob) -> None:
        future = prepare_model.submit(self._label(job), unsearched(job), workspace, time_limit_s)
        self._when_done(future, partial(self._collect_model, row, future))

    def _collect_download(
        self, rows: Sequence[int], future: PrefectFuture[str], prepare: Callable[[int, ModelJob], None]
    ) -> None:
        for row in rows:
            job = self._jobs[row]
            try:
                path = future.result()
            except Exception as error:
                self._fail_row(row, ModelRecord(job.spec.name, job.variant, error=cause_of(error)))
            else:
                prepare(row, replace(job, spec=job.spec.downloaded_to(path)))

    def _collect_model(self, row: int, future: PrefectFuture[PreparedModel]) -> None:
        job = self._jobs[row]
        try:
            prepared = future.result()
        except PreparationError as error:
            self._fail_row(row, error.record)
        except Exception as error:
            self._fail_row(row, ModelRecord(job.spec.name, job.variant, error=cause_of(error)))
        else:
            self._models[row] = prepared.record
            for column, device in enumerate(self._devices):
                pair = simulate_pair.submit(
                    f"{self._label(job)} on {device.name}",
                    prepared.folder,
                    unsearched(device),
                    job.settings.optimization.plans_layouts,
                )
                self._when_done(pair, partial(self._collect_pair, row, column, pair))

    def _fail_row(self, row: int, record: ModelRecord) -> None:
        self._models[row] = record
        for column, device in enumerate(self._devices):
            self._pairs[row, column] = PairRecord(record, device.name, error=record.error)

    def _collect_pair(self, row: int, column: int, future: PrefectFuture[Simulation]) -> None:
        model, device = self._models[row], self._devices[column].name
        try:
            self._pairs[row, column] = PairRecord(model, device, future.result())
        except Exception as error:
            self._pairs[row, column] = PairRecord(model, device, error=cause_of(error))

    def _label(self, job: ModelJob) -> str:
        return f"{job.spec.name} ({job.variant})" if self._several_variants else job.spec.name
