"""Keep a network in one context of a dataflow chip if it fits, and otherwise find the fastest split.

A context is a sequence of consecutive stages, so the best split is a shortest path over the boundaries
between stages. The number of controllers limits a context's length, which keeps the search linear in the
network's size.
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

# A tolerance for sums of fractional controllers, so that a context which is exactly full still fits.
_ROUNDING = 1e-9


def cut_into_contexts(plan: Plan, hardware: StreamingHardware) -> Plan:
    graph = stage_graph(plan, hardware)
    stages = graph.stages
    # Whether the network would fit in one context, with every activation on chip, given enough SRAM.
    could_be_one = not any(graph.barriers) and not _lacks_controllers(stages, hardware.pipeline)
    memory_bytes = sum(stage.memory_bytes for stage in stages)
    if could_be_one and memory_bytes <= hardware.sram_bytes:
        boundaries = [0, len(stages)] if stages else []
    else:
        boundaries = fastest_boundaries(graph, plan, hardware)
    contexts = tuple(contexts_between(boundaries, graph, plan, hardware))
    plan = replace(plan, contexts=contexts, min_sram_bytes=memory_bytes if could_be_one else None)
    return with_context_buffers(plan)


def controllers_of(stages: Sequence[Stage], pipeline: Pipeline) -> float:
    """Return the controllers that the stages need, including the further controllers for their memory."""
    bytes_each = (pipeline.kib_per_controller or inf) * 1024
    return sum(stage.controllers + stage.memory_bytes / bytes_each for stage in stages)


def contexts_between(
    boundaries: Sequence[int], graph: StageGraph, plan: Plan, hardware: StreamingHardware
) -> Iterator[Context]:
    """Yield the contexts of one split.

    `boundaries` has each context's first stage, and then the number of stages.
    """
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
    """Return the number of parts into which a stage's output channels must be split to fit on the chip."""
    by_controllers = ceil(
        controllers_of([stage], hardware.pipeline) / (hardware.pipeline.controllers + _ROUNDING)
    )
    return max(1, by_controllers, -(-stage.memory_bytes // max(1, hardware.sram_bytes)))


def _passes_across(stages: Sequence[Stage], plan: Plan) -> list[int]:
    """Return how often a frame crosses each boundary between stages, including both ends.

    It is 1 outside loops.
    """
    repeats = [1, *(plan.groups[stage.position].main.repeats for stage in stages), 1]
    return [max(1, min(pair)) for pair in pairwise(repeats)]


def _cut_reason(graph: StageGraph, start: int, end: int, plan: Plan, hardware: StreamingHardware) -> str:
    """Return why two neighbouring contexts, which span the stages from `start` to `end`, are not merged."""
    stages = graph.stages[start:end]
    for stage, barrier in zip(stages, graph.barriers[start:end], strict=True):
        if barrier and barrier.stage >= start:
            name = plan.groups[stage.position].main.name
            return f"'{name}' waits for '{barrier.host_group}', which is on the host"
    if (memory_bytes := sum(stage.memory_bytes for stage in stages)) > hardware.sram_bytes:
        return (
            f"it and the next context together need {memory_bytes / 1024:,.0f} KiB "
            f"of a {hardware.sram_kib:,g} KiB SRAM"
        )
    if _lacks_controllers(stages, hardware.pipeline):
        needed = controllers_of(stages, hardware.pipeline)
        return (
            f"it and the next context together need {needed:,.1f} "
            f"of {hardware.pipeline.controllers:,g} controllers"
        )
    return "a frame passes through two short pipelines sooner than through one long pipeline"


class _ContextTraffic:
    """The off-chip traffic of every possible context, updated as the context's end advances."""

    def __init__(self, reads: Sequence[Sequence[Stream]]) -> None:
        self._reads = reads
        self._last_consumers = {stream: at for at, streams in enumerate(reads) for stream in streams}
        self._earlier_consumers: dict[Stream, int] = {}
        self._read_bytes = np.zeros(len(reads))
        # For each stage, the bytes of its outputs that a stage after the current end has yet to read.
        self._awaited_bytes = np.zeros(len(reads))
        for stream in self._last_consumers:
            self._awaited_bytes[stream.producer] += float(stream.bytes)

    def extended(self, earliest: int, end: int) -> FloatArray:
        """Advance the end to `end`, and return the bytes read and written for each start from `earliest` on.

        This must be called once for each `end`, in rising order.
        """
        for stream in self._reads[end - 1]:
            # A context that also holds the stream's producer or an earlier consumer doesn't read the stream
            # again.
            first = max(earliest, self._earlier_consumers.get(stream, stream.producer) + 1)
            self._read_bytes[first:end] += float(stream.bytes)
            self._earlier_consumers[stream] = end - 1
            if self._last_consumers[stream] == end - 1:
                self._awaited_bytes[stream.producer] -= float(stream.bytes)
        return np.stack((self._read_bytes[earliest:end], _suffix_sums(self._awaited_bytes[earliest:end])))


def _suffix_sums(values: FloatArray) -> FloatArray:
    """Return the sum from each entry to the last entry, along the last axis."""
    return values[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _earliest_starts(graph: StageGraph, hardware: StreamingHardware) -> Iterator[int]:
    """Yield, for each stage, the first stage of the longest context that could end with that stage."""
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


def fastest_boundaries(graph: StageGraph, plan: Plan, hardware: StreamingHardware) -> list[int]:
    """Return the first stage of each context in the fastest split, followed by the number of stages."""
    stages = graph.stages
    cycles = stage_cycles(stages, plan, hardware)
    fill_frames = np.array([stage.lag_frames for stage in stages]) * hardware.pipeline.fill_share
    summed = np.stack((cycles.shared, cycles.weights, cycles.setup, fill_frames))
    passes = np.array(_passes_across(stages, plan), float)
    traffic = _ContextTraffic(graph.reads)
    # For each boundary: the least time for the stages before it, and where the last context before it then
    # starts.
    best_cycles, starts = np.zeros(len(stages) + 1), [0]
    for end, earliest in enumerate(_earliest_starts(graph, hardware), 1):
        window = slice(earliest, end)
        # A stage that is split into parts always has a context to itself, so only the last stage's parts
        # matter.
        parts = float(_parts(stages[end - 1], hardware))
        shared, weights, setup, fill = _suffix_sums(summed[:, window])
        read_bytes, written_bytes = traffic.extended(earliest, end)
        totals = context_cycles(
            hardware,
            shared=shared,
            slowest_stage=np.maximum.accumulate(cycles.least[window][::-1])[::-1],
            fill_frames=fill,
            weights=weights,
            setup=setup,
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
