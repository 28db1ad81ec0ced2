"""Prepare measured networks so that they can be timed quickly under many different device parameters."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from math import fsum
from pathlib import Path
from typing import NamedTuple

from npusweep.analysis.calibration.measurements import GraphKind, Measurement
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.capacity import check_capacity
from npusweep.analysis.compile_verdict import compile_error_of
from npusweep.analysis.notes.counted_work import uncounted_operators
from npusweep.analysis.ranges.traits import Traits, traits_of
from npusweep.compiler.compile import compile_graph
from npusweep.compiler.memory.weight_memory import place_weights
from npusweep.compiler.passes.refusals import refusals_of
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_histogram import CostHistogram
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.model import timing_model
from npusweep.compiler.timing.timeline import layer_work_ms, time_plan, work_ms_of
from npusweep.compiler.timing.work_times import WorkTimes, work_times
from npusweep.devices.device import Device
from npusweep.formats.typed_names import suggestion
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.operators import kinds
from npusweep.ir.precision import Precision


class MeasuredTotal(NamedTuple):
    """A measured time that work rates are fitted to: a network's total, or else the sum of its layers."""

    # The positions of the measurements that add up to the time.
    positions: tuple[int, ...]
    variant: Hashable
    measured_ms: float
    graph: GraphKind
    harness: str | None


class MeasuredGraph:
    """A network at one batch size and precision, with its measurements.

    The graph is compiled once, for the device as it is at the start of the fit. Quick predictions reuse that
    plan's fusion, layouts and buffers.
    """

    def __init__(self, graph: ComputeGraph, measurements: Sequence[Measurement], device: Device) -> None:
        self.graph, self.measurements = graph, measurements
        costs = CostModel(device)
        self._plan = compile_graph(graph, costs)
        # The network was measured, so it compiled. If the device's rules refuse it, it is timed regardless.
        self.compile_error = compile_error_of(refusals_of(self._plan))
        self.precision = self._plan.precisions.main.precision
        self.totals = _totals(measurements, costs.timing.overlaps_frames)
        layers = time_plan(self._plan, costs).layers
        if not any(layer.latency_ms for layer in layers):
            raise measurements[0].row.error(f"{graph.name} has no operator that takes any time.")
        names = [layer.layer for layer in layers]
        fused_into = {name: layer.layer for layer in layers for name in layer.fused}
        for one in measurements:
            if one.layer in fused_into:
                raise one.row.error(
                    f"layer: '{one.layer}' is fused into '{fused_into[one.layer]}'; add it to that row."
                )
            if one.layer and not any(_matches(name, one.layer) for name in names):
                raise one.row.error(
                    f"layer: {one.network} has no layer '{one.layer}'.{suggestion(one.layer, names)}"
                )
        needs_timeline = (
            costs.timing.overlaps_frames
            or device.hardware.weight_cache_kib
            or any(one.layer for one in measurements)
        )
        self._histogram = None if needs_timeline else CostHistogram(self._plan, costs)

    def quick_predictions_ms(self, costs: CostModel) -> list[float]:
        """Return a prediction for each measurement, by timing the starting device's plan with `costs`."""
        return [fsum(times.values()) for times in self._quick_work_ms(costs)]

    def quick_totals_ms(self, costs: CostModel) -> list[WorkTimes]:
        """Return the time of each kind of work in each of `totals`, from the starting device's plan."""
        times = self._quick_work_ms(costs)
        return [_added((times[at], 1) for at in total.positions) for total in self.totals]

    def predictions_ms(self, device: Device) -> tuple[list[float], Traits]:
        """Return a prediction for each measurement, and the traits, from a plan that is compiled afresh."""
        costs = CostModel(device)
        plan = compile_graph(self.graph, costs)
        traits = traits_of(
            plan,
            time_plan(plan, costs),
            costs,
            weight_bytes=check_capacity(plan, device.hardware).weight_bytes,
            uncounted=bool(uncounted_operators(plan)),
        )
        return [fsum(times.values()) for times in self._work_ms(plan, costs)], traits

    def _quick_work_ms(self, costs: CostModel) -> list[WorkTimes]:
        if self._histogram:
            return [self._histogram.work_ms(costs)] * len(self.measurements)
        # The placement of weights affects timing only through the weight cache, so it is redone only if the
        # device has one.
        plan = place_weights(self._plan, costs) if costs.device.hardware.weight_cache_kib else self._plan
        return self._work_ms(plan, costs)

    def _work_ms(self, plan: Plan, costs: CostModel) -> list[WorkTimes]:
        # A dataflow chip runs a batch as that many consecutive frames.
        frames = (self.measurements[0].batch or 1) if costs.timing.IS_PIPELINE else 1
        latency, interval = work_ms_of(plan, costs, frames)
        layers = layer_work_ms(plan, costs) if any(one.layer for one in self.measurements) else []

        def work_ms(one: Measurement) -> WorkTimes:
            if one.layer:
                return _added((times, 1) for name, times in layers if _matches(name, one.layer))
            if one.is_rate or (frames > 1 and plan.context_count != 1):
                return _added([(interval, frames)])
            return _added([(latency, 1), (interval, frames - 1)])

        return list(map(work_ms, self.measurements))


def _added(terms: Iterable[tuple[WorkTimes, float]]) -> WorkTimes:
    return work_times((tuple(times.items()), factor) for times, factor in terms)


def _totals(measurements: Sequence[Measurement], overlaps_frames: bool) -> list[MeasuredTotal]:
    groups: list[tuple[int, ...]] = [(at,) for at, one in enumerate(measurements) if not one.layer]
    return [
        MeasuredTotal(
            positions,
            (first.precision, first.batch or 1, first.is_rate and overlaps_frames),
            fsum(measurements[at].latency_ms for at in positions),
            first.graph,
            first.harness,
        )
        for positions in groups or [tuple(range(len(measurements)))]
        for first in [measurements[positions[0]]]
    ]


@dataclass(frozen=True)
class Network:
    """All the measurements of one model, at any batch size and precision. They are left out together."""

    name: str
    graphs: tuple[MeasuredGraph, ...]
    family: str | None = None

    @property
    def is_probe(self) -> bool:
        return all(one.graph == "probe" for graph in self.graphs for one in graph.measurements)


def measured_ratios(device: Device, networks: Sequence[Network]) -> list[float]:
    """Return each measured total as a factor on the device's quick prediction, unless that is zero."""
    costs = CostModel(device)
    return [
        total.measured_ms / predicted_ms
        for network in networks
        for graph in network.graphs
        for total, times in zip(graph.totals, graph.quick_totals_ms(costs), strict=True)
        if (predicted_ms := sum(times.values()))
    ]


def load_networks(
    measurements: Sequence[Measurement],
    files: ModelFiles,
    device: Device,
    on_progress: Callable[[int, int], None] = lambda *_: None,
) -> list[Network]:
    """Return the measured networks in the order of their file names, or raise `ConfigError`."""
    by_file: dict[Path, list[Measurement]] = defaultdict(list)
    for one in measurements:
        if one.precision and one.precision not in device.hardware.rates:
            raise one.row.error(
                f"precision: {device.name} has no {one.precision}; add it to the device's `precision_rates`."
            )
        by_file[files.path_of(one)].append(one)
        if one.rate_ms and timing_model(device).overlaps_frames and not one.layer:
            by_file[files.path_of(one)].append(replace(one, latency_ms=one.rate_ms, is_rate=True))
    networks = []
    for done, path in enumerate(sorted(by_file, key=lambda path: path.name)):
        on_progress(done, len(by_file))
        runs: dict[tuple[int | None, Precision | None], list[Measurement]] = defaultdict(list)
        for one in by_file[path]:
            runs[one.batch, one.precision].append(one)
        graphs = tuple(MeasuredGraph(_graph(rows, files, device), rows, device) for rows in runs.values())
        networks.append(Network(path.stem, graphs, _family(by_file[path])))
    return networks


def _family(measurements: Sequence[Measurement]) -> str | None:
    given = [one for one in measurements if one.family]
    for one in given:
        if one.family != given[0].family:
            raise one.row.error(f"family: {one.network} is '{given[0].family}' on line {given[0].row.line}.")
    return given[0].family if given else None


def _graph(measurements: Sequence[Measurement], files: ModelFiles, device: Device) -> ComputeGraph:
    first = measurements[0]
    shares = {one.zero_weights for one in measurements if one.zero_weights is not None}
    if len(shares) > 1:
        raise first.row.error(f"zero_weights: {first.network} is given several values.")
    graph = files.graph_of(first, None if timing_model(device).IS_PIPELINE else first.batch)
    _check_rates_are_clear(graph, measurements)
    return replace(
        graph.with_zero_weights(shares.pop() if shares else None),
        free_io_layouts=any(one.free_io_layouts for one in measurements),
        precision=first.precision,
    )


def _check_rates_are_clear(graph: ComputeGraph, measurements: Sequence[Measurement]) -> None:
    """Raise `ConfigError` if a row gives only `fps`, and no batch, for a model that may have a batch.

    An input's first dimension may be a batch or a sequence, so `fps` alone doesn't give the time of one run.
    """
    shapes = (node.kind.shape for node in graph.nodes if isinstance(node.kind, kinds.Input))
    size = next((shape[0] for shape in shapes if shape), 1)
    for one in measurements:
        if size > 1 and one.is_rate and not one.batch:
            raise one.row.error(
                f"fps: {one.network} seems to have a batch of {size}; give batch or latency_ms."
            )


def _matches(name: str, pattern: str) -> bool:
    return name == pattern or ("*" in pattern and fnmatchcase(name, pattern))
