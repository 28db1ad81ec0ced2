"""The time of a dataflow chip's stages, and of a context of them. The search for cuts uses the same sums."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from npusweep.compiler.plan.contexts import Stage
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Work
from npusweep.compiler.timing.mac_arrays.array_cycles import array_cycles, window_cycles
from npusweep.compiler.timing.mac_arrays.keys import VectorRates
from npusweep.compiler.timing.streaming.keys import Pipeline
from npusweep.devices.device import Device

Values: TypeAlias = NDArray[np.float64]


class StageCycles(NamedTuple):
    """For one frame, with an entry for each stage."""

    # With every core to itself. Each stage is given cores in proportion to this, so that all keep pace.
    shared: Values
    # What no number of cores can shorten.
    least: Values
    # Each time that its context is loaded.
    weights: Values
    setup: Values


def stage_cycles(stages: Sequence[Stage], plan: Plan, device: Device, pipeline: Pipeline) -> StageCycles:
    # Networks repeat their layers.
    known: dict[tuple[Work, str, int], float] = {}
    shared, least = [], []
    for stage in stages:
        group = plan.groups[stage.position]
        if (key := (group.work, stage.kind, stage.stream_elements)) not in known:
            speed = device.cores * device.rates[group.work.precision] * device.efficiency
            known[key] = _core_cycles(stage, group.work, device) / speed
        shared.append(known[key] * group.main.repeats)
        least.append(_least_cycles(stage, pipeline) * group.main.repeats)
    rate = device.weight_bytes_per_cycle
    weights = [stage.weight_bytes / rate for stage in stages]
    setup = [stage.controllers * device.cycles_in(pipeline.controller_setup_us) for stage in stages]
    return StageCycles(*(np.array(values, float) for values in (shared, least, weights, setup)))


def _core_cycles(stage: Stage, work: Work, device: Device) -> float:
    """On one core, which takes products, windows and elementwise work in turn."""
    if stage.kind in ("split", "passing"):
        return 0
    rates = device.elements_per_cycle
    cycles = work.elements / _elements_per_cycle(stage, work, rates)
    for loops in work.products:
        engine = device.depthwise if loops.depthwise and work.category == "convolution" else None
        cycles += window_cycles(loops, engine, 1) if engine else array_cycles(loops, device.array, 1)
    for loops in work.poolings:
        engine = device.pooling
        cycles += window_cycles(loops, engine, 1) if engine else stage.stream_elements / rates.elementwise
    return cycles * work.steps


def _elements_per_cycle(stage: Stage, work: Work, rates: VectorRates) -> float:
    # With no product to ride on, a join is as slow as moving its elements.
    category = "movement" if stage.kind == "join" else work.category
    case = "fused" if work.products else work.case
    return rates.first_of(case, category)


def _least_cycles(stage: Stage, pipeline: Pipeline) -> float:
    cycles = stage.stream_bytes / (pipeline.stage_bytes_per_cycle or inf)
    if stage.kind == "normalization":
        return max(cycles, stage.stream_elements / (pipeline.normalization_elements_per_cycle or inf))
    return cycles
