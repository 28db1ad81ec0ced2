"""Time the single stages of a dataflow chip."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npusweep.compiler.plan.contexts import Stage, StageKind
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.mac_arrays.array_cycles import array_cycles, window_cycles
from npusweep.compiler.timing.mac_arrays.keys import VectorRates
from npusweep.compiler.timing.streaming.keys import StreamingHardware
from npusweep.compiler.timing.work_times import (
    Parts,
    overlapped,
    product_kind,
    scaled,
    total,
    vector_kind,
    work_times,
)
from npusweep.devices.work_kinds import WorkKind

FloatArray: TypeAlias = NDArray[np.float64]


class StageCycles(NamedTuple):
    """The cycles that one frame takes in each stage. Each array has one entry per stage."""

    # The kinds of work that make up each entry of `shared` and of `least`.
    shared_parts: list[Parts]
    least_parts: list[Parts]
    # The time if the stage had all cores to itself. Each stage is given cores in proportion to this time, so
    # that all stages keep pace.
    shared: FloatArray
    # A lower bound on the stage's time, which no number of cores can reduce.
    least: FloatArray
    # The time to load the stage's weights, and to set up its controllers, each time that its context is
    # loaded.
    weights: FloatArray
    setup: FloatArray

    @property
    def period_parts(self) -> Parts:
        """The time between frames if these stages are one context, set by the cores or the slowest stage."""
        on_cores = work_times((parts, 1) for parts in self.shared_parts)
        return overlapped(tuple(on_cores.items()), self.least_parts[int(self.least.argmax())])


def stage_cycles(stages: Sequence[Stage], plan: Plan, hardware: StreamingHardware) -> StageCycles:
    # The times are memoised, because networks repeat their layers.
    known: dict[tuple[Work, StageKind, int], Parts] = {}
    shared, least = [], []
    for stage in stages:
        group = plan.groups[stage.position]
        if (key := (group.work, stage.kind, stage.stream_elements)) not in known:
            known[key] = shared_parts(*key, hardware)
        shared.append(scaled(known[key], group.main.repeats))
        least.append(scaled(_least_parts(stage, group.work, hardware), group.main.repeats))
    precision = plan.precisions.main.precision
    weight_rate = hardware.weight_bytes_per_cycle * hardware.work_rate("context-weights", precision)
    weights = [stage.weight_bytes / weight_rate for stage in stages]
    setup_cycles = setup_cycles_in(hardware.pipeline.controller_setup_us, hardware)
    setup = [stage.controllers * setup_cycles for stage in stages]
    totals = (list(map(total, shared)), list(map(total, least)), weights, setup)
    return StageCycles(shared, least, *(np.array(values, float) for values in totals))


def setup_cycles_in(time_us: float, hardware: StreamingHardware) -> float:
    return hardware.cycles_in(time_us) / hardware.work_rate("context-setup")


def shared_parts(work: Work, kind: StageKind, stream_elements: int, hardware: StreamingHardware) -> Parts:
    """Return the time of one run of a stage that has all of the chip's cores to itself."""
    speed = hardware.cores * hardware.rates[work.precision] * hardware.efficiency / work.steps
    return tuple(
        [
            (name, cycles / (speed * hardware.work_rate(name, work.precision)))
            for name, cycles in _core_cycles(work, kind, stream_elements, hardware)
        ]
    )


def _core_cycles(
    work: Work, kind: StageKind, stream_elements: int, hardware: StreamingHardware
) -> Iterator[tuple[WorkKind, float]]:
    """Yield a stage's cycles on one core, which runs products, poolings and elementwise work in sequence."""
    if kind in ("split", "passing"):
        return
    rates = hardware.elements_per_cycle
    yield vector_kind(work), work.elements / _elements_per_cycle(kind, work, rates)
    for loops in work.products:
        engine = hardware.depthwise if loops.depthwise and work.category == "convolution" else None
        cycles = window_cycles(loops, engine, 1) if engine else array_cycles(loops, hardware.array, 1)
        yield product_kind(loops, work), cycles
    for loops in work.poolings:
        engine = hardware.pooling
        yield "pooling", window_cycles(loops, engine, 1) if engine else stream_elements / rates.elementwise


def _elements_per_cycle(kind: StageKind, work: Work, rates: VectorRates) -> float:
    # A join is not fused into a convolution or a matrix product, so it runs at the rate of data movement.
    category = "movement" if kind == "join" else work.category
    case = "fused" if work.products else work.case
    return rates.first_of(case, category)


def _least_parts(stage: Stage, work: Work, hardware: StreamingHardware) -> Parts:
    pipeline = hardware.pipeline
    stream_rate = (pipeline.stage_bytes_per_cycle or inf) * hardware.work_rate("stream", work.precision)
    stream: Parts = (("stream", stage.stream_bytes / stream_rate),)
    kind, limit = vector_kind(work), None
    if stage.kind == "normalization":
        limit = pipeline.normalization_elements_per_cycle
    elif kind == "pixel-shuffle":
        limit = pipeline.shuffle_elements_per_cycle
    if limit is None:
        return stream
    return overlapped(
        stream, ((kind, stage.stream_elements / (limit * hardware.work_rate(kind, work.precision))),)
    )
