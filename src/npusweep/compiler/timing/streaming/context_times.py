"""Time the contexts of a dataflow chip: the latency of one frame, and the interval between frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from npusweep.compiler.plan.contexts import Context, with_names
from npusweep.compiler.plan.plan import Group, Handover, LayoutChange, Plan
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.model import Event, PlanTimes, Transfer
from npusweep.compiler.timing.streaming.keys import StreamingHardware
from npusweep.compiler.timing.streaming.stage_times import (
    FloatArray,
    StageCycles,
    setup_cycles_in,
    stage_cycles,
)
from npusweep.compiler.timing.work_times import Parts, overlapped, scaled, stretched, total
from npusweep.devices.work_kinds import WorkKind

# A figure of one context, or an array with the figures of the many contexts that the search compares.
Figure = float | FloatArray


class ContextCycles(NamedTuple):
    """The cycles that one frame spends in a context. Each field is a number or an array, like the inputs."""

    # The times to load the context's weights and its settings, multiplied by the number of loads per frame.
    weights: Any
    setup: Any
    # The time that the first frame takes to pass through the pipeline, which starts empty.
    first_pass: Any
    # The time during which weights load while the first frame is already passing.
    hidden: Any
    # The time to read tensors from earlier contexts, and to write tensors for later contexts.
    transfers: Any

    def first_frame_end(self, start_cycles: Figure = 0.0) -> Any:
        """Return the time at which the first frame leaves a context that begins to load at `start_cycles`."""
        return start_cycles + (self.weights + self.setup - self.hidden) + self.first_pass + self.transfers


def context_cycles(
    hardware: StreamingHardware,
    *,
    shared: Figure,
    slowest_stage: Figure,
    fill_frames: Figure,
    weights: Figure,
    setup: Figure,
    parts: float,
    loads: Figure,
    read_bytes: Figure,
    written_bytes: Figure,
) -> ContextCycles:
    """Time a context from sums over its stages. Both the timeline and the search for cuts use this.

    `shared`, `slowest_stage`, `weights` and `setup` are in cycles: the sum of the stages' times on all cores,
    the longest time that no number of cores can shorten, and the times to load the stages.
    """
    first_pass = np.maximum(shared, slowest_stage) * (1 + fill_frames)
    return ContextCycles(
        weights * loads,
        (setup + setup_cycles_in(hardware.pipeline.context_switch_us, hardware) * parts) * loads,
        first_pass,
        hardware.pipeline.load_overlap * np.minimum(weights * loads, first_pass),
        _link_cycles(read_bytes * parts + written_bytes, hardware),
    )


def _link_cycles(size_bytes: Any, hardware: StreamingHardware) -> Any:
    return size_bytes / hardware.bytes_per_cycle(
        hardware.dram_bandwidth_gb_s * hardware.work_rate("context-tensors")
    )


@dataclass(frozen=True, kw_only=True)
class PipelineTimes(PlanTimes):
    """The costs of a plan's stages and transfers, which add up to one frame's time on the chip."""

    plan: Plan
    # How long each frame of a steady stream occupies the chip.
    chip_parts: Parts

    def frame_interval(self, events: Sequence[Event]) -> Parts | None:
        """Return the time between frames, which the busiest resource decides.

        The chip, the host and each direction of the link between them can all work on different frames.
        """
        plan = self.plan
        if not plan.contexts:
            return None
        chip = list(scaled(self.chip_parts, plan.runs))
        host, to_chip, from_chip, stalled = (list[tuple[WorkKind, float]]() for _ in range(4))
        # The chip can't start another frame while it waits for the host in the middle of the current frame.
        between = range(plan.contexts[0].last_group + 1, plan.contexts[-1].first_group + 1)
        for what, position, unit, cost, repeats in events:
            if isinstance(what, Handover) and position is not None:
                resource = to_chip if plan.groups[position].unit == "npu" else from_chip
                stalls = what.waits
            elif unit == "host":
                resource, stalls = host, isinstance(what, Group)
            elif isinstance(what, LayoutChange):
                resource, stalls = chip, False
            else:
                continue
            resource += scaled(cost.parts, repeats)
            if stalls and position in between:
                stalled += scaled(cost.parts, repeats)
        return max(map(tuple, (chip + stalled, host, to_chip, from_chip)), key=total)


def pipeline_times(plan: Plan, hardware: StreamingHardware, frames: int) -> PipelineTimes:
    """Time a plan in which each context processes `frames` frames before the next context is loaded.

    If there is only one context, it is loaded once at start-up, and no frame is charged for that.
    """
    costs: dict[int, Cost] = {}
    before: dict[int, list[Transfer]] = defaultdict(list)
    after: dict[int, list[Transfer]] = defaultdict(list)
    chip_parts: Parts = ()
    for name, context in with_names(plan.contexts):
        stages = stage_cycles(context.stages, plan, hardware)
        period, fill_share = stages.period_parts, hardware.pipeline.fill_share
        if plan.context_count == 1:
            costs, chip_parts = _stage_costs(context, plan, stages, period, fill_share), period
            break
        fill_frames = sum(stage.lag_frames for stage in context.stages) * fill_share
        cycles = context_cycles(
            hardware,
            shared=float(stages.shared.sum()),
            slowest_stage=float(stages.least.max()),
            fill_frames=fill_frames,
            weights=float(stages.weights.sum()),
            setup=float(stages.setup.sum()),
            parts=context.parts,
            loads=context.loads,
            read_bytes=context.read_bytes,
            written_bytes=context.written_bytes,
        )
        # The load and the first pass overlap, so the time of both rests on whichever takes longer.
        pace = overlapped(
            (("context-weights", cycles.weights),),
            scaled(period, 1 + fill_frames),
            hardware.pipeline.load_overlap,
        )
        setup: Parts = (("context-setup", cycles.setup),)
        weight_bytes = sum(stage.weight_bytes for stage in context.stages) * context.loads
        # The weights that arrive during the first pass count as the traffic of the stages.
        late_bytes = float(weight_bytes * cycles.hidden / cycles.weights) if cycles.hidden else 0
        bytes_per_cycle = float(late_bytes / cycles.first_pass) if late_bytes else 0
        costs |= _stage_costs(context, plan, stages, pace, fill_share, bytes_per_cycle)
        waiting_cycles = float(cycles.weights - cycles.hidden)
        load = Cost(
            waiting_cycles + cycles.setup,
            dram_bytes=weight_bytes - late_bytes,
            bound="weights" if waiting_cycles > cycles.setup else "overhead",
            parts=stretched(pace, waiting_cycles) + setup,
        )
        read, write = (
            _transfer_cost(size_bytes, hardware)
            for size_bytes in (context.read_bytes * context.parts, context.written_bytes)
        )
        before[context.first_group].append(Transfer(f"load {name}", "ContextLoad", load))
        before[context.first_group].append(Transfer(f"read into {name}", "ContextRead", read))
        after[context.last_group].append(Transfer(f"write from {name}", "ContextWrite", write))
        # For the frames after the first, the pipeline is full, and reading and writing overlap with its
        # stages.
        first = setup + read.parts + pace + write.parts
        later = overlapped(period, overlapped(read.parts, write.parts))
        chip_parts += scaled(first, 1 / frames) + scaled(later, (frames - 1) / frames)
    return PipelineTimes(costs, before, after, plan.context_count, plan=plan, chip_parts=chip_parts)


def _transfer_cost(size_bytes: int, hardware: StreamingHardware) -> Cost:
    cycles = _link_cycles(size_bytes, hardware)
    return Cost(cycles, dram_bytes=size_bytes, bound="activations", parts=(("context-tensors", cycles),))


def _stage_costs(
    context: Context,
    plan: Plan,
    cycles: StageCycles,
    pace: Parts,
    fill_share: float,
    bytes_per_cycle: float = 0,
) -> dict[int, Cost]:
    """Divide a context's time among its stages, and return each stage's cost by its group's position.

    The stages run at the same time, so each is charged for its share of the cores and for the delay that it
    adds to a frame. A stage that can't keep pace is also charged for the time that the cores spend idle.
    All stages keep the context's pace, so their times rest on the work in `pace`.
    """
    period_cycles = max(float(cycles.shared.sum()), float(cycles.least.max()))
    slowest, idle_cycles = int(cycles.least.argmax()), period_cycles - float(cycles.shared.sum())
    costs = {}
    for at, (stage, busy_cycles) in enumerate(zip(context.stages, cycles.shared.tolist(), strict=True)):
        waits_cycles = stage.lag_frames * fill_share * period_cycles
        waits_cycles += idle_cycles if at == slowest else 0
        repeats = max(1, plan.groups[stage.position].main.repeats)
        own_cycles = (busy_cycles + waits_cycles) / repeats
        costs[stage.position] = Cost(
            own_cycles,
            busy_cycles / repeats,
            dram_bytes=own_cycles * bytes_per_cycle,
            sram_traffic_bytes=stage.weight_bytes + 2 * stage.stream_bytes,
            bound="activations" if waits_cycles > busy_cycles else "compute",
            parts=stretched(pace, own_cycles),
        )
    return costs
