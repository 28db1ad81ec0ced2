"""The advice for which a model is frozen again, and the search for a remedy.

A change is tried by editing the model's entry and taking the usual steps, so pasting it gives that figure.
A sweep calls this in a process of its own; `npusweep inspect` calls it directly.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from math import isclose
from typing import Any

from npusweep.analysis.advice.device_changes import DeviceChange, device_changes
from npusweep.analysis.advice.model_changes import (
    FREE_ENDS,
    ModelChange,
    advice_of,
    keys_to_paste,
    relabelled,
)
from npusweep.analysis.advice.model_search import Changes, shortfalls
from npusweep.analysis.advice.remedy import Trials, find_remedy
from npusweep.analysis.advice.rows import Attempt, Findings, sorted_out
from npusweep.analysis.advice.targets import AdviceTarget
from npusweep.analysis.advice.trials import precisions_to_try
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import OptimizerEntry
from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.result import Simulation
from npusweep.analysis.simulate import simulate
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.errors import ModelError, cause_of
from npusweep.ir.graph.compute_graph import ComputeGraph

# A search simulates about this many nodes at most, and never fewer sets than `_FEWEST_SETS`.
_SEARCHED_NODES = 150_000
_FEWEST_SETS = 8
_SIZES_NEARBY = 3


class Adviser:
    """For one model under one variant. Each changed graph is made once, for all devices."""

    def __init__(self, job: ModelJob, record: ModelRecord, graph: ComputeGraph | None = None) -> None:
        self._job, self._record = job, record
        self._plan_layouts = job.settings.optimization.plans_layouts
        self._optimization = _own_optimization(job)
        # A text stands for a change that can't be made, and is its cause.
        self._graphs: dict[Changes, ComputeGraph | str] = {} if graph is None else {(): graph}

    def findings_on(self, target: AdviceTarget) -> Findings:
        """Raises `ModelError` if the model no longer gives the figure that the advice would be about."""
        known: dict[Changes, Simulation | str] = {}

        def outcome(changes: Changes) -> Simulation | str:
            if changes not in known:
                known[changes] = self._simulate(changes, target.device)
            return known[changes]

        found = outcome(())
        if isinstance(found, str) or not isclose(found.latency_ms, target.latency_ms):
            raise ModelError(found if isinstance(found, str) else "the model changed during the run")
        tried, failed = [], []
        for group in self._options:
            # Of sizes, only the first step. A smaller one always saves more, and is no better advice for it.
            results = {one: outcome((one,)) for one in (group[:1] if group[0].input_share < 1 else group)}
            advice = [
                advice_of([change], found.latency_ms - after.latency_ms, self._optimization)
                for change, after in results.items()
                if not isinstance(after, str)
            ]
            if advice:
                tried.append(max(advice, key=lambda one: one.saving_ms))
            else:
                failed.append(Attempt(group[0].action, f"can't be made: {results[group[0]]}"))
        findings = sorted_out(tried, found.latency_ms)
        findings = replace(findings, attempts=(*findings.attempts, *failed))
        if not shortfalls(found, target.limits):
            return findings

        graph = self._graph(())
        assert isinstance(graph, ComputeGraph)

        def simulated(changes: Changes, device: Device) -> Simulation | None:
            after = outcome(changes) if device is target.device else self._simulate(changes, device)
            return None if isinstance(after, str) else after

        def listed_changes() -> Iterator[DeviceChange]:
            costs = CostModel(target.device)
            plan = compile_graph(graph, costs, plan_layouts=self._plan_layouts)
            return device_changes(plan, costs, found.layers)

        trials = Trials(
            self._groups(graph, found, target),
            max(_FEWEST_SETS, _SEARCHED_NODES // len(graph.nodes)),
            simulated,
            listed_changes,
            lambda changes, saving_ms: advice_of(changes, saving_ms, self._optimization),
        )
        remedy = find_remedy(found, target.limits, target.device, trials)
        mending = {one.action for one in remedy.advice}
        others = (one for one in findings.advice if one.action not in mending)
        return Findings((*remedy.advice, *others), findings.attempts, remedy.remedy)

    @cached_property
    def _options(self) -> list[Changes]:
        """A size that the model refuses gives way to a larger one nearby, as its stride may be 64."""
        groups = []
        for group in self._record.options.groups:
            if group[0].input_share < 1:
                valid = {one.action: one for one in map(self._nearest_valid, group) if one}
                groups.append(tuple(valid.values()) or group[:1])
            else:
                groups.append(group)
        return groups

    def _nearest_valid(self, change: ModelChange) -> ModelChange | None:
        sizes = (change, *change.milder)
        for at, size in enumerate(sizes[:_SIZES_NEARBY]):
            if not isinstance(self._graph((size,)), str):
                return replace(size, milder=sizes[at + 1 :])
        return None

    def _groups(self, graph: ComputeGraph, found: Simulation, target: AdviceTarget) -> list[Changes]:
        groups = list(self._options)
        if "precision" not in self._job.fixed_keys:
            groups.append(precisions_to_try(graph, found, target.device))
        if self._plan_layouts and not graph.free_io_layouts:
            groups.append((FREE_ENDS,))
        return groups

    def _simulate(self, changes: Changes, device: Device) -> Simulation | str:
        graph = self._graph(tuple(change for change in changes if change.needs_freezing))
        if isinstance(graph, str):
            return graph
        try:
            return simulate(relabelled(graph, changes), device, plan_layouts=self._plan_layouts)
        except Exception as error:
            return cause_of(error)

    def _graph(self, changes: Changes) -> ComputeGraph | str:
        if changes not in self._graphs:
            self._graphs[changes] = self._lower(changes)
        return self._graphs[changes]

    def _lower(self, changes: tuple[ModelChange, ...]) -> ComputeGraph | str:
        job = self._job
        entry = keys_to_paste(changes, {})
        added = entry.pop("optimization", {}).get("custom_optimizers", ())
        # They follow the entry's own, and so come before a variant's.
        at, optimizers = len(self._optimization.get("custom_optimizers", ())), job.settings.custom_optimizers
        optimizers = (*optimizers[:at], *map(OptimizerEntry.model_validate, added), *optimizers[at:])
        record, graph = lower_model(
            ModelSpec.model_validate(job.spec.model_dump() | entry),
            job.variant,
            job.settings.model_copy(update={"custom_optimizers": optimizers}),
            # Verifying is slow, and changes the graph only where it rolls a pass back.
            verify=job.verify and bool(self._record.rolled_back),
            list_options=False,
        )
        if graph is None:
            return (record.error or "").removeprefix(f"{job.spec.source}: ")
        if (
            isinstance(whole := self._graphs.get(()), ComputeGraph)
            and graph.guessed_shapes > whole.guessed_shapes
        ):
            return "some of the model's shapes don't follow from that size"
        reports = record.passes[len(record.passes) - len(optimizers) :][at : at + len(added)]
        if any(report.status == "unchanged" for report in reports):
            return "the variant's own custom optimisers bring that in, and they run last"
        return next((step for step in record.rolled_back if step not in self._record.rolled_back), graph)


def _own_optimization(job: ModelJob) -> dict[str, Any]:
    """The `optimization` of the model's entry, with the sweep's custom optimisers if it has taken those."""
    optimization = dict(job.spec.optimization)
    if job.settings.custom_optimizers and "custom_optimizers" not in job.fixed_keys:
        optimization["custom_optimizers"] = [
            entry.model_dump(mode="json", exclude_defaults=True) for entry in job.settings.custom_optimizers
        ]
    return optimization
