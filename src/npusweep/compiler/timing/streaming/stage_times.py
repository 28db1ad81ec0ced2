"""Time the single stages of a dataflow chip."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npusweep.compiler.plan.contexts import Stage, StageKind
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.mac_arrays.array_cycles import array_cycles, window_cycles
from npusweep.compiler.timing.mac_arrays.keys import VectorRates
from npusweep.compiler.timing.streaming.keys import Pipeline, StreamingHardware

FloatArray: TypeAlias = NDArray[np.float64]


class StageCycles(NamedTuple):
    """The cycles that one frame takes in each stage. Each array has one entry per stage."""

    # The time if the stage had all cores to itself. Each stage is given cores in proportion to this time, so
    # that all stages keep pace.
    shared: FloatArray
    # A lower bound on the stage's time, which no number of cores can reduce.
    least: FloatArray
    # The time to load the stage's weights, and to set up its controllers, each time that its context is
    # loaded.
    weights: FloatArray
    setup: FloatArray


def stage_cycles(stages: Sequence[Stage], plan: Plan, hardware: StreamingHardware) -> StageCycles:
    # The times are memoised, because networks repeat their layers.
    known: dict[tuple[Work, StageKind, int], float] = {}
    shared, least = [], []
    for stage in stages:
        group = plan.groups[stage.position]
        if (key := (group.work, stage.kind, stage.stream_elements)) not in known:
            known[key] = shared_cycles(*key, hardware)
        shared.append(known[key] * group.main.repeats)
        least.append(_least_cycles(stage, hardware.pipeline) * group.main.repeats)
    rate = hardware.weight_bytes_per_cycle
    weights = [stage.weight_bytes / rate for stage in stages]
    setup = [
        stage.controllers * hardware.cycles_in(hardware.pipeline.controller_setup_us) for stage in stages
    ]
    return StageCycles(*(np.array(values, float) for values in (shared, least, weights, setup)))


def shared_cycles(work: Work, kind: StageKind, stream_elements: int, hardware: StreamingHardware) -> float:
    """Return the time of one run of a stage that has all of the chip's cores to itself."""
    speed = hardware.cores * hardware.rates[work.precision] * hardware.efficiency
    return _core_cycles(work, kind, stream_elements, hardware) / speed


def _core_cycles(work: Work, kind: StageKind, stream_elements: int, hardware: StreamingHardware) -> float:
    """Return a stage's cycles on one core, which runs products, poolings and elementwise work in sequence."""
    if kind in ("split", "passing"):
        return 0
    rates = hardware.elements_per_cycle
    cycles = work.elements / _elements_per_cycle(kind, work, rates)
    for loops in work.products:
        engine = hardware.depthwise if loops.depthwise and work.category == "convolution" else None
        cycles += window_cycles(loops, engine, 1) if engine else array_cycles(loops, hardware.array, 1)
    for loops in work.poolings:
        engine = hardware.pooling
        cycles += window_cycles(loops, engine, 1) if engine else stream_elements / rates.elementwise
    return cycles * work.steps


def _elements_per_cycle(kind: StageKind, work: Work, rates: VectorRates) -> float:
    # A join is not fused into a convolution or a matrix product, so it runs at the rate of data movement.
    category = "movement" if kind == "join" else work.category
    case = "fused" if work.products else work.case
    return rates.first_of(case, category)


def _least_cycles(stage: Stage, pipeline: Pipeline) -> float:
    cycles = stage.stream_bytes / (pipeline.stage_bytes_per_cycle or inf)
    if stage.kind == "normalization":
        return max(cycles, stage.stream_elements / (pipeline.normalization_elements_per_cycle or inf))
    return cycles
