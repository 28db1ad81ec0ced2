"""Submit a sweep's tasks and collect their results.

A job is one model under one variant. Each gets a task that prepares it, after a download if it needs one,
and then a task for each device. Work that the cache holds is not submitted again.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

from prefect.futures import PrefectFuture, PrefectWrappedFuture

from npusweep.cache.result_cache import CacheLookup, ResultCache, open_cache
from npusweep.config.model_sources import HubFile
from npusweep.config.resolved_sweep import Sweep
from npusweep.config.sweep_operation import Execution
from npusweep.devices.device import Device
from npusweep.jobs.job_files import ModelJob, PreparedModel
from npusweep.jobs.model_process import SERVERS, PreparationError
from npusweep.jobs.progress import Progress, announce
from npusweep.jobs.workspace import Workspace, open_workspace
from npusweep.results.records import ModelRecord, PairRecord, cause_of
from npusweep.simulation.result import Simulation
from npusweep.tasks.sweep_tasks import download_model, prepare_model, quoted, reuse_result, simulate_pair

_POLL_S = 0.05


@dataclass(frozen=True)
class SweepRecords:
    """A record for every model and variant, and for every pair, in the sweep's order."""

    models: tuple[ModelRecord, ...]
    pairs: tuple[PairRecord, ...]
    task_runs: int


def run_pairs(sweep: Sweep, devices: Sequence[Device], out: Path, verify: bool) -> SweepRecords:
    """Call it inside a flow, whose task runner does the work."""
    jobs = [
        ModelJob(spec, variant, settings, verify, sweep.import_folders)
        for spec in sweep.models
        for variant, settings in sweep.variants.items()
    ]
    with closing(SERVERS), open_workspace(out) as workspace, open_cache(sweep.cache, out) as cache:
        return _FanOut(jobs, devices, workspace, cache, sweep.execution).run()


class _FanOut:
    """The tasks of one flow run. The flow's own thread collects and caches results as they arrive."""

    def __init__(
        self,
        jobs: Sequence[ModelJob],
        devices: Sequence[Device],
        workspace: Workspace,
        cache: ResultCache,
        limits: Execution,
    ) -> None:
        self._jobs = list(jobs)
        self._devices = devices
        self._workspace = workspace
        self._cache = cache
        self._limits = limits
        self._several_variants = len({job.variant for job in jobs}) > 1
        self._pending: list[tuple[Any, Callable[[], object]]] = []
        self._models: dict[int, ModelRecord] = {}
        self._pairs: dict[tuple[int, int], PairRecord] = {}
        self._task_runs = 0

    def run(self) -> SweepRecords:
        self._announce()
        waiting: dict[HubFile, list[int]] = {}
        for job_index, job in enumerate(self._jobs):
            if job.spec.hub is None:
                self._start_job(job_index)
                self._collect_finished()
            else:
                waiting.setdefault(job.spec.hub, []).append(job_index)
        for source, job_indices in waiting.items():
            future = download_model.submit(self._jobs[job_indices[0]].spec.name, source, self._workspace)
            self._when_done(future, partial(self._collect_download, job_indices, future))
        while self._pending:
            time.sleep(_POLL_S)
            self._collect_finished()
        return SweepRecords(
            tuple(self._models[job_index] for job_index in sorted(self._models)),
            tuple(self._pairs[indices] for indices in sorted(self._pairs)),
            self._task_runs,
        )

    def _when_done(self, future: PrefectFuture[Any], collect: Callable[[], object]) -> None:
        # The futures of threads and of Dask both answer `done()` without asking a server.
        assert isinstance(future, PrefectWrappedFuture)
        self._task_runs += 1
        self._pending.append((future.wrapped_future, collect))

    def _collect_finished(self) -> None:
        pending, self._pending = self._pending, []
        for future, collect in pending:
            if future.done():
                collect()
                self._announce()
            else:
                self._pending.append((future, collect))

    def _announce(self) -> None:
        announce(Progress(len(self._models) + len(self._pairs), len(self._jobs) * (1 + len(self._devices))))

    def _start_job(self, job_index: int) -> None:
        job = self._jobs[job_index]
        cached = self._cache.look_up(job, self._devices, self._workspace)
        if cached.record is None:
            future = prepare_model.submit(
                self._label(job), quoted(job), self._workspace, quoted(self._limits)
            )
            self._when_done(future, partial(self._collect_model, job_index, cached, future))
        else:
            self._record_reuse(f"prepare {self._label(job)}")
            self._start_pairs(job_index, cached, cached.record, cached.folder)

    def _record_reuse(self, label: str) -> None:
        future = reuse_result.submit(label)
        self._when_done(future, future.wait)

    def _collect_download(self, job_indices: Sequence[int], future: PrefectFuture[str]) -> None:
        for job_index in job_indices:
            job = self._jobs[job_index]
            try:
                path = future.result()
            except Exception as error:
                self._fail_job(job_index, ModelRecord(job.spec.name, job.variant, error=cause_of(error)))
            else:
                self._jobs[job_index] = replace(job, spec=job.spec.downloaded_to(path))
                self._start_job(job_index)

    def _collect_model(
        self, job_index: int, cached: CacheLookup, future: PrefectFuture[PreparedModel]
    ) -> None:
        job = self._jobs[job_index]
        try:
            prepared = future.result()
        except PreparationError as error:
            self._fail_job(job_index, error.record)
        except Exception as error:
            self._fail_job(job_index, ModelRecord(job.spec.name, job.variant, error=cause_of(error)))
        else:
            self._start_pairs(
                job_index, self._cache.keep_model(job, cached, prepared), prepared.record, prepared.folder
            )

    def _start_pairs(
        self, job_index: int, cached: CacheLookup, record: ModelRecord, folder: Path | None
    ) -> None:
        job = self._jobs[job_index]
        self._models[job_index] = record
        for device_index, device in enumerate(self._devices):
            label = f"{self._label(job)} on {device.name}"
            if (simulation := cached.simulations.get(device.name)) is not None:
                self._pairs[job_index, device_index] = PairRecord(
                    record, device.name, simulation, cached=True
                )
                self._record_reuse(f"simulate {label}")
            else:
                assert folder is not None
                future = simulate_pair.submit(
                    label, job.spec.name, folder, quoted(device), job.settings.optimization.plans_layouts
                )
                self._when_done(future, partial(self._collect_pair, job_index, device_index, cached, future))

    def _fail_job(self, job_index: int, record: ModelRecord) -> None:
        self._models[job_index] = record
        for device_index, device in enumerate(self._devices):
            self._pairs[job_index, device_index] = PairRecord(record, device.name, error=record.error)

    def _collect_pair(
        self, job_index: int, device_index: int, cached: CacheLookup, future: PrefectFuture[Simulation]
    ) -> None:
        model, device = self._models[job_index], self._devices[device_index]
        try:
            simulation = future.result()
        except Exception as error:
            self._pairs[job_index, device_index] = PairRecord(model, device.name, error=cause_of(error))
        else:
            self._cache.keep_pair(cached, device, simulation)
            self._pairs[job_index, device_index] = PairRecord(model, device.name, simulation)

    def _label(self, job: ModelJob) -> str:
        return f"{job.spec.name} ({job.variant})" if self._several_variants else job.spec.name
