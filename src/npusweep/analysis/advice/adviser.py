"""Try the changes that need a model to be frozen again, and search for a remedy if the pair needs one.

A change is tried by editing the model's entry and preparing the model in the usual way, so a user who pastes
the change gets the same figure. A sweep runs this code in a child process; `npusweep inspect` calls it
directly.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cached_property
from math import isclose
from typing import Any

from npusweep.analysis.advice.compile_remedy import CompileRemedy
from npusweep.analysis.advice.compiling_parts import largest_parts
from npusweep.analysis.advice.device_changes import DeviceChange, device_changes
from npusweep.analysis.advice.graph_changes import precisions_to_try
from npusweep.analysis.advice.model_changes import (
    FREE_IO_LAYOUTS,
    ModelChange,
    advice_of,
    keys_to_paste,
    with_graph_changes,
)
from npusweep.analysis.advice.model_search import Changes, attempt_of, shortfalls
from npusweep.analysis.advice.outcome import AdviceOutcome, split_by_saving
from npusweep.analysis.advice.remedy import RemedyOptions, find_remedy
from npusweep.analysis.advice.targets import AdviceTarget
from npusweep.analysis.compile_verdict import as_change_to
from npusweep.analysis.preparation.model_job import ModelJob
from npusweep.analysis.preparation.model_record import ModelRecord
from npusweep.analysis.preparation.model_spec import ModelSpec
from npusweep.analysis.preparation.settings import OptimizerEntry
from npusweep.analysis.preparation.steps import lower_model
from npusweep.analysis.result import Estimate
from npusweep.analysis.simulate import estimate
from npusweep.analysis.vendors.verdict import VendorVerdict
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.errors import ModelError, cause_of
from npusweep.frontend.freezing.settings import Level
from npusweep.ir.graph.compute_graph import ComputeGraph

# A search for a remedy tries as many sets of changes as it can within about `_SEARCHED_NODES` simulated
# nodes, but may always try `_FEWEST_SETS`.
_SEARCHED_NODES = 150_000
_FEWEST_SETS = 8
# How many input sizes are tried, going upwards, to find one that the model accepts.
_SIZES_NEARBY = 3


class Adviser:
    """The adviser for one model under one variant. It builds each changed graph once, for all devices."""

    def __init__(self, job: ModelJob, record: ModelRecord, graph: ComputeGraph | None = None) -> None:
        self._job, self._record = job, record
        self._plan_layouts = job.settings.optimization.plans_layouts
        self._optimization = _own_optimization(job)
        # The graph for each set of changes. If the changes can't be made, the value is the reason.
        self._graphs: dict[Changes, ComputeGraph | str] = {} if graph is None else {(): graph}

    def advise(self, target: AdviceTarget) -> AdviceOutcome:
        """Return the advice for the model on one device.

        Raises `ModelError` if the unchanged model doesn't reproduce the target's latency, as when its file
        was edited during the run.
        """
        found = self._simulate((), target.device, target.vendor)
        if isinstance(found, str) or not _reproduces(found, target):
            raise ModelError(found if isinstance(found, str) else "the model changed during the run")
        graph = self._graph(())
        assert isinstance(graph, ComputeGraph)
        known: dict[Changes, Estimate | str] = {(): found}
        most_sets = max(_FEWEST_SETS, _SEARCHED_NODES // len(graph.nodes))

        def trial(changes: Changes, device: Device) -> Estimate | str:
            after = self._simulate(changes, device)
            return after if isinstance(after, str) else as_change_to(found, after)

        def outcome(changes: Changes) -> Estimate | str:
            if changes not in known:
                known[changes] = trial(changes, target.device)
            return known[changes]

        if found.is_refused:
            can_cut = self._job.settings.optimization.resolved_level is not Level.DISABLED
            return CompileRemedy(
                found,
                target.limits,
                self._choices(graph, found, target),
                largest_parts(graph, found.refusals, self._record.options.inner_tensors) if can_cut else None,
                most_sets,
                outcome,
                lambda changes: advice_of(changes, None, self._optimization),
            ).best()
        by_saving = self._by_saving(found, outcome)
        if not shortfalls(found, target.limits):
            return by_saving

        def simulated(changes: Changes, device: Device) -> Estimate | None:
            after = outcome(changes) if device is target.device else trial(changes, device)
            return None if isinstance(after, str) or after.is_refused else after

        def listed_changes() -> Iterator[DeviceChange]:
            costs = CostModel(target.device)
            plan = compile_graph(graph, costs, plan_layouts=self._plan_layouts)
            return device_changes(plan, costs, found)

        options = RemedyOptions(
            self._choices(graph, found, target),
            most_sets,
            simulated,
            listed_changes,
            lambda changes, saving_ms: advice_of(changes, saving_ms, self._optimization),
        )
        remedy = find_remedy(found, target.limits, target.device, options)
        fixing_actions = {one.action for one in remedy.advice}
        others = (one for one in by_saving.advice if one.action not in fixing_actions)
        return AdviceOutcome((*remedy.advice, *others), by_saving.attempts, remedy.remedy)

    def _by_saving(self, found: Estimate, outcome: Callable[[Changes], Estimate | str]) -> AdviceOutcome:
        """Try each change alone. A change with which the model would be refused is never advised."""
        tried, failed = [], []
        for choice in self._options:
            # Only the largest of the smaller inputs is advised. An even smaller input always saves more time,
            # but that doesn't make it better advice.
            results = {one: outcome((one,)) for one in (choice[:1] if choice[0].input_share < 1 else choice)}
            advice = [
                advice_of([change], found.latency_ms - after.latency_ms, self._optimization)
                for change, after in results.items()
                if not isinstance(after, str) and not after.is_refused
            ]
            if advice:
                tried.append(max(advice, key=lambda one: one.saving_ms or 0))
            else:
                failed.append(attempt_of(choice[:1], results[choice[0]], found))
        by_saving = split_by_saving(tried, found.latency_ms)
        return replace(by_saving, attempts=(*by_saving.attempts, *failed))

    @cached_property
    def _options(self) -> list[Changes]:
        """Return the changes to choose from. An input size that the model refuses becomes a larger one.

        The proposed sizes allow for a total stride of 32, so a model with a stride of 64 refuses some of
        them.
        """
        choices = []
        for choice in self._record.options.choices:
            if choice[0].input_share < 1:
                valid = {one.action: one for one in map(self._nearest_valid, choice) if one}
                choices.append(tuple(valid.values()) or choice[:1])
            else:
                choices.append(choice)
        return choices

    def _nearest_valid(self, change: ModelChange) -> ModelChange | None:
        sizes = (change, *change.larger_inputs)
        for at, size in enumerate(sizes[:_SIZES_NEARBY]):
            if not isinstance(self._graph((size,)), str):
                return replace(size, larger_inputs=sizes[at + 1 :])
        return None

    def _choices(self, graph: ComputeGraph, found: Estimate, target: AdviceTarget) -> list[Changes]:
        """Return every choice of changes that the search for a remedy may combine."""
        choices = list(self._options)
        if "precision" not in self._job.fixed_keys:
            choices.append(precisions_to_try(graph, found, target.device))
        if self._plan_layouts and not graph.free_io_layouts:
            choices.append((FREE_IO_LAYOUTS,))
        return choices

    def _simulate(
        self, changes: Changes, device: Device, vendor: VendorVerdict | None = None
    ) -> Estimate | str:
        """Return the simulation of the changed model, or the reason why the changes can't be made."""
        graph = self._graph(tuple(change for change in changes if change.needs_freezing))
        if isinstance(graph, str):
            return graph
        try:
            return estimate(
                with_graph_changes(graph, changes), device, plan_layouts=self._plan_layouts, vendor=vendor
            )
        except Exception as error:
            return cause_of(error)

    def _graph(self, changes: Changes) -> ComputeGraph | str:
        if changes not in self._graphs:
            self._graphs[changes] = self._lower(changes)
        return self._graphs[changes]

    def _lower(self, changes: tuple[ModelChange, ...]) -> ComputeGraph | str:
        """Prepare the model again with the changes. Return its graph, or the reason why that failed."""
        job = self._job
        entry = keys_to_paste(changes, {})
        added = entry.pop("optimization", {}).get("custom_optimizers", ())
        # The added plug-ins run after the model's own and before the variant's, as they would once pasted.
        at, optimizers = len(self._optimization.get("custom_optimizers", ())), job.settings.custom_optimizers
        optimizers = (*optimizers[:at], *map(OptimizerEntry.model_validate, added), *optimizers[at:])
        record, graph = lower_model(
            ModelSpec.model_validate(job.spec.model_dump() | entry),
            job.variant,
            job.settings.model_copy(update={"custom_optimizers": optimizers}),
            # Verification is slow, and affects the graph only if it rolls a pass back, so it is repeated only
            # for a model that had a pass rolled back.
            verify=job.verify and bool(self._record.rolled_back),
            list_options=False,
        )
        if graph is None:
            return (record.error or "").removeprefix(f"{job.spec.source}: ")
        if (
            isinstance(whole := self._graphs.get(()), ComputeGraph)
            and graph.guessed_shapes > whole.guessed_shapes
        ):
            return "some of the model's shapes can't be inferred at that input size"
        reports = record.passes[len(record.passes) - len(optimizers) :][at : at + len(added)]
        if any(report.status == "unchanged" for report in reports):
            return "the operators to change come from the variant's plug-ins, which run after the model's"
        return next((step for step in record.rolled_back if step not in self._record.rolled_back), graph)


def _reproduces(found: Estimate, target: AdviceTarget) -> bool:
    if target.latency_ms is None:
        return found.is_refused
    return not found.is_refused and isclose(found.latency_ms, target.latency_ms)


def _own_optimization(job: ModelJob) -> dict[str, Any]:
    """Return the `optimization` section of the model's entry, with any plug-ins that it inherits."""
    optimization = dict(job.spec.optimization)
    if job.settings.custom_optimizers and "custom_optimizers" not in job.fixed_keys:
        optimization["custom_optimizers"] = [
            entry.model_dump(mode="json", exclude_defaults=True) for entry in job.settings.custom_optimizers
        ]
    return optimization
