"""Time the contexts of a dataflow chip: the latency of one frame, and the interval between frames."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from math import fsum
from typing import Any, NamedTuple

import numpy as np

from npusweep.compiler.plan.contexts import Context, with_names
from npusweep.compiler.plan.plan import Group, Plan
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.host import handover_cost
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.model import PlanTimes, Transfer
from npusweep.compiler.timing.streaming.keys import Pipeline, StreamingHardware
from npusweep.compiler.timing.streaming.stage_times import FloatArray, StageCycles, stage_cycles

# A figure of one context, or an array with the figures of the many contexts that the search compares.
Figure = float | FloatArray


class ContextCycles(NamedTuple):
    """The cycles that one frame spends in a context. Each field is a number or an array, like the inputs."""

    # The time to load the context, multiplied by the number of loads per frame.
    loading: Any
    # The time between frames once the pipeline is full.
    period: Any
    # The time that the first frame takes to pass through the pipeline, which starts empty.
    first_pass: Any
    # The time to read tensors from earlier contexts, and to write tensors for later contexts.
    transfers: Any

    def first_frame_end(self, start_cycles: Figure = 0.0) -> Any:
        """Return the time at which the first frame leaves a context that begins to load at `start_cycles`."""
        return start_cycles + self.loading + self.first_pass + self.transfers


def context_cycles(
    hardware: StreamingHardware,
    *,
    shared: Figure,
    slowest_stage: Figure,
    fill_frames: Figure,
    stage_loading: Figure,
    parts: float,
    loads: Figure,
    read_bytes: Figure,
    written_bytes: Figure,
) -> ContextCycles:
    """Time a context from sums over its stages. Both the timeline and the search for cuts use this.

    `shared`, `slowest_stage` and `stage_loading` are in cycles: the sum of the stages' times on all cores,
    the longest time that no number of cores can shorten, and the time to load all stages' weights and
    settings.
    """
    period = np.maximum(shared, slowest_stage)
    return ContextCycles(
        (stage_loading + hardware.cycles_in(hardware.pipeline.context_switch_us) * parts) * loads,
        period,
        period * (1 + fill_frames),
        _link_cycles(read_bytes * parts + written_bytes, hardware),
    )


def _link_cycles(size_bytes: Any, hardware: StreamingHardware) -> Any:
    return size_bytes / hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)


@dataclass(frozen=True, kw_only=True)
class PipelineTimes(PlanTimes):
    """The costs of a plan's stages and transfers, which add up to one frame's time on the chip."""

    plan: Plan
    hardware: StreamingHardware
    # How long each frame of a steady stream occupies the chip.
    interval_cycles: float

    def frame_interval_ms(self, layers: Sequence[Layer]) -> float:
        """Return the time between frames, which the busiest resource decides.

        The chip, the host and each direction of the link between them can all work on different frames.
        """
        plan, milliseconds = self.plan, self.hardware.milliseconds
        if not plan.contexts:
            return super().frame_interval_ms(layers)
        chip_ms = milliseconds(self.interval_cycles) * plan.runs
        chip_ms += fsum(one.latency_ms for one in layers if one.unit == "npu" and one.role == "conversion")
        host_ms = fsum(one.latency_ms for one in layers if one.unit == "host" and one.role != "handover")
        link_cycles = {True: 0.0, False: 0.0}
        for group in plan.groups:
            link_cycles[group.unit == "npu"] += self._handover_cycles(group) * group.main.repeats * plan.runs
        busiest_ms = max(chip_ms, host_ms, *map(milliseconds, link_cycles.values()))
        # The chip can't start another frame while it waits for the host in the middle of the current frame.
        between = plan.groups[plan.contexts[0].last_group + 1 : plan.contexts[-1].first_group + 1]
        on_host = {group.main.name for group in between if group.unit == "host"}
        stalled_ms = fsum(one.latency_ms for one in layers if one.role == "operator" and one.layer in on_host)
        for group in between:
            if group.handover and group.handover.waits:
                stalled_ms += milliseconds(self._handover_cycles(group)) * group.main.repeats * plan.runs
        return max(busiest_ms, chip_ms + stalled_ms)

    def _handover_cycles(self, group: Group) -> float:
        if (handover := group.handover) is None:
            return 0
        return handover_cost(self.plan.handover_bytes(handover), self.hardware, waits=handover.waits).cycles


def pipeline_times(plan: Plan, hardware: StreamingHardware, frames: int) -> PipelineTimes:
    """Time a plan in which each context processes `frames` frames before the next context is loaded.

    If there is only one context, it is loaded once at start-up, and no frame is charged for that.
    """
    costs: dict[int, Cost] = {}
    before: dict[int, list[Transfer]] = defaultdict(list)
    after: dict[int, list[Transfer]] = defaultdict(list)
    interval_cycles = 0.0
    for name, context in with_names(plan.contexts):
        stages = stage_cycles(context.stages, plan, hardware)
        weight_cycles = float(stages.weights.sum())
        cycles = context_cycles(
            hardware,
            shared=float(stages.shared.sum()),
            slowest_stage=float(stages.least.max()),
            fill_frames=sum(stage.lag_frames for stage in context.stages) * hardware.pipeline.fill_share,
            stage_loading=weight_cycles + float(stages.setup.sum()),
            parts=context.parts,
            loads=context.loads,
            read_bytes=context.read_bytes,
            written_bytes=context.written_bytes,
        )
        period_cycles = float(cycles.period)
        costs |= _stage_costs(context, plan, stages, period_cycles, hardware.pipeline)
        if plan.context_count == 1:
            interval_cycles = period_cycles
            break
        load = Cost(
            cycles.loading,
            dram_bytes=sum(stage.weight_bytes for stage in context.stages) * context.loads,
            bound="weights" if 2 * weight_cycles * context.loads > cycles.loading else "overhead",
        )
        read, write = (
            Cost(_link_cycles(size_bytes, hardware), dram_bytes=size_bytes, bound="activations")
            for size_bytes in (context.read_bytes * context.parts, context.written_bytes)
        )
        before[context.first_group].append(Transfer(f"load {name}", "ContextLoad", load))
        before[context.first_group].append(Transfer(f"read into {name}", "ContextRead", read))
        after[context.last_group].append(Transfer(f"write from {name}", "ContextWrite", write))
        # For the frames after the first, the pipeline is full, and reading and writing overlap with its
        # stages.
        later_cycles = max(read.cycles, period_cycles, write.cycles)
        interval_cycles += (float(cycles.first_frame_end()) + (frames - 1) * later_cycles) / frames
    return PipelineTimes(
        costs,
        before,
        after,
        plan.context_count,
        plan=plan,
        hardware=hardware,
        interval_cycles=interval_cycles,
    )


def _stage_costs(
    context: Context, plan: Plan, cycles: StageCycles, period_cycles: float, pipeline: Pipeline
) -> dict[int, Cost]:
    """Divide a context's time among its stages, and return each stage's cost by its group's position.

    The stages run at the same time, so each is charged for its share of the cores and for the delay that it
    adds to a frame. A stage that can't keep pace is also charged for the time that the cores spend idle.
    """
    slowest, idle_cycles = int(cycles.least.argmax()), period_cycles - float(cycles.shared.sum())
    costs = {}
    for at, (stage, busy_cycles) in enumerate(zip(context.stages, cycles.shared.tolist(), strict=True)):
        waits_cycles = stage.lag_frames * pipeline.fill_share * period_cycles
        waits_cycles += idle_cycles if at == slowest else 0
        repeats = max(1, plan.groups[stage.position].main.repeats)
        costs[stage.position] = Cost(
            (busy_cycles + waits_cycles) / repeats,
            busy_cycles / repeats,
            sram_traffic_bytes=stage.weight_bytes + 2 * stage.stream_bytes,
            bound="activations" if waits_cycles > busy_cycles else "compute",
        )
    return costs
