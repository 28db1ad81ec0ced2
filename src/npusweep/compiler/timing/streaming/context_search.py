"""On a dataflow chip, keep the network in one context if it fits, and otherwise find the fastest cuts.

A context is a run of stages in running order, so the best cuts are a shortest path over the places between
stages. The controllers limit a context's length, which keeps the search linear in the size of the network.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from math import ceil, inf

import numpy as np

from npusweep.compiler.plan.contexts import Context, Stage
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.streaming.context_buffers import with_context_buffers
from npusweep.compiler.timing.streaming.context_times import context_cycles
from npusweep.compiler.timing.streaming.keys import Pipeline, StreamingHardware
from npusweep.compiler.timing.streaming.stage_graph import StageGraph, Stream, stage_graph
from npusweep.compiler.timing.streaming.stage_times import FloatArray, stage_cycles

# Sums of shares of a controller are not exact, and a context that is just full must fit.
_ROUNDING = 1e-9


def cut_into_contexts(plan: Plan, hardware: StreamingHardware) -> Plan:
    graph = stage_graph(plan, hardware)
    stages = graph.stages
    # Whether more SRAM would keep every activation on chip.
    could_be_one = not any(graph.barriers) and not _lacks_controllers(stages, hardware.pipeline)
    memory_bytes = sum(stage.memory_bytes for stage in stages)
    if could_be_one and memory_bytes <= hardware.sram_bytes:
        boundaries = [0, len(stages)] if stages else []
    else:
        boundaries = _fastest_boundaries(graph, plan, hardware)
    contexts = tuple(contexts_between(boundaries, graph, plan, hardware))
    plan = replace(plan, contexts=contexts, min_sram_bytes=memory_bytes if could_be_one else None)
    return with_context_buffers(plan)


def controllers_of(stages: Sequence[Stage], pipeline: Pipeline) -> float:
    """With those that their memory takes."""
    bytes_each = (pipeline.kib_per_controller or inf) * 1024
    return sum(stage.controllers + stage.memory_bytes / bytes_each for stage in stages)


def contexts_between(
    boundaries: Sequence[int], graph: StageGraph, plan: Plan, hardware: StreamingHardware
) -> Iterator[Context]:
    """`edges` are the first stage of each context, and then the number of stages."""
    spans = list(pairwise(boundaries))
    read = [
        {stream for streams in graph.reads[start:end] for stream in streams if stream.producer < start}
        for start, end in spans
    ]
    written_bytes = [0] * len(graph.stages)
    for stream in set().union(*read):
        written_bytes[stream.producer] += stream.bytes
    passes = _passes_across(graph.stages, plan)
    for at, (start, end) in enumerate(spans):
        stages = graph.stages[start:end]
        is_last = at + 1 == len(spans)
        yield Context(
            tuple(stages),
            controllers_of(stages, hardware.pipeline),
            sum(stream.bytes for stream in read[at]),
            sum(written_bytes[start:end]),
            _parts(stages[0], hardware),
            max(passes[start], passes[end]),
            None if is_last else _cut_reason(graph, start, boundaries[at + 2], plan, hardware),
        )


def _lacks_controllers(stages: Sequence[Stage], pipeline: Pipeline) -> bool:
    return controllers_of(stages, pipeline) > pipeline.controllers + _ROUNDING


def _parts(stage: Stage, hardware: StreamingHardware) -> int:
    """A stage that is too large for the chip is cut along its output channels."""
    by_controllers = ceil(
        controllers_of([stage], hardware.pipeline) / (hardware.pipeline.controllers + _ROUNDING)
    )
    return max(1, by_controllers, -(-stage.memory_bytes // max(1, hardware.sram_bytes)))


def _passes_across(stages: Sequence[Stage], plan: Plan) -> list[int]:
    """For each place between stages, and both ends: how often a frame crosses it. That is 1 outside loops."""
    repeats = [1, *(plan.groups[stage.position].main.repeats for stage in stages), 1]
    return [max(1, min(pair)) for pair in pairwise(repeats)]


def _cut_reason(graph: StageGraph, start: int, end: int, plan: Plan, hardware: StreamingHardware) -> str:
    """Why the stages of two neighbouring contexts are not in one."""
    stages = graph.stages[start:end]
    for stage, barrier in zip(stages, graph.barriers[start:end], strict=True):
        if barrier and barrier.stage >= start:
            name = plan.groups[stage.position].main.name
            return f"'{name}' waits for '{barrier.host_group}', which is on the host"
    if (memory_bytes := sum(stage.memory_bytes for stage in stages)) > hardware.sram_bytes:
        return (
            f"with the next it would take {memory_bytes / 1024:,.0f} KiB of a {hardware.sram_kib:,g} KiB SRAM"
        )
    if _lacks_controllers(stages, hardware.pipeline):
        needed = controllers_of(stages, hardware.pipeline)
        return f"with the next it would take {needed:,.1f} of {hardware.pipeline.controllers:,g} controllers"
    return "two short pipelines pass a frame sooner than one long one"


class _ContextTraffic:
    """As a context's end moves on: the bytes that it reads and writes off chip, for each possible start."""

    def __init__(self, reads: Sequence[Sequence[Stream]]) -> None:
        self._reads = reads
        self._last_consumers = {stream: at for at, streams in enumerate(reads) for stream in streams}
        self._earlier_consumers: dict[Stream, int] = {}
        self._read_bytes = np.zeros(len(reads))
        # By its writer, what a stage beyond the end has still to read.
        self._awaited_bytes = np.zeros(len(reads))
        for stream in self._last_consumers:
            self._awaited_bytes[stream.producer] += float(stream.bytes)

    def extended(self, earliest: int, end: int) -> FloatArray:
        """Call it for each `end` in turn. The result is for the starts from `earliest` on."""
        for stream in self._reads[end - 1]:
            # A context that also holds its writer or an earlier reader has it already.
            first = max(earliest, self._earlier_consumers.get(stream, stream.producer) + 1)
            self._read_bytes[first:end] += float(stream.bytes)
            self._earlier_consumers[stream] = end - 1
            if self._last_consumers[stream] == end - 1:
                self._awaited_bytes[stream.producer] -= float(stream.bytes)
        return np.stack((self._read_bytes[earliest:end], _suffix_sums(self._awaited_bytes[earliest:end])))


def _suffix_sums(values: FloatArray) -> FloatArray:
    """The sum from each entry to the last."""
    return values[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _earliest_starts(graph: StageGraph, hardware: StreamingHardware) -> Iterator[int]:
    """For each stage, the first stage of the longest context that could end with it."""
    stages = graph.stages
    needs = [controllers_of([stage], hardware.pipeline) for stage in stages]
    start, memory_bytes, controllers = 0, 0, 0.0
    for at, (stage, barrier) in enumerate(zip(stages, graph.barriers, strict=True)):
        memory_bytes += stage.memory_bytes
        controllers += needs[at]
        while start < at and (
            memory_bytes > hardware.sram_bytes
            or controllers > hardware.pipeline.controllers + _ROUNDING
            or (barrier and start <= barrier.stage)
        ):
            memory_bytes -= stages[start].memory_bytes
            controllers -= needs[start]
            start += 1
        yield start


def _fastest_boundaries(graph: StageGraph, plan: Plan, hardware: StreamingHardware) -> list[int]:
    """Return the first stage of each context in the fastest cut, followed by the number of stages."""
    stages = graph.stages
    cycles = stage_cycles(stages, plan, hardware)
    fill_frames = np.array([stage.lag_frames for stage in stages]) * hardware.pipeline.fill_share
    summed = np.stack((cycles.shared, cycles.weights + cycles.setup, fill_frames))
    passes = np.array(_passes_across(stages, plan), float)
    traffic = _ContextTraffic(graph.reads)
    # For each end: the least time up to there, and where its last context then starts.
    best_cycles, starts = np.zeros(len(stages) + 1), [0]
    for end, earliest in enumerate(_earliest_starts(graph, hardware), 1):
        window = slice(earliest, end)
        # A stage in several parts is alone in its window.
        parts = float(_parts(stages[end - 1], hardware))
        shared, load, fill = _suffix_sums(summed[:, window])
        read_bytes, written_bytes = traffic.extended(earliest, end)
        totals = context_cycles(
            hardware,
            shared=shared,
            slowest_stage=np.maximum.accumulate(cycles.least[window][::-1])[::-1],
            fill_frames=fill,
            stage_loading=load,
            parts=parts,
            loads=np.maximum(passes[window], passes[end]),
            read_bytes=read_bytes,
            written_bytes=written_bytes,
        ).first_frame_end(best_cycles[window])
        choice = int(totals.argmin())
        best_cycles[end] = totals[choice]
        starts.append(earliest + choice)
    boundaries = [len(stages)]
    while boundaries[-1]:
        boundaries.append(starts[boundaries[-1]])
    return boundaries[::-1]
