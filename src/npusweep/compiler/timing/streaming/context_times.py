"""Time the contexts of a dataflow chip: one frame's way through them, and the time between frames."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from npusweep.compiler.plan.contexts import Context, named
from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.streaming.keys import Pipeline
from npusweep.compiler.timing.streaming.stage_times import StageCycles, stage_cycles
from npusweep.devices.device import Device


class Transfer(NamedTuple):
    """A row that belongs to a context, and to none of its stages."""

    name: str
    op: str
    cost: Cost


class PipelineTimes(NamedTuple):
    """The mappings go by a group's position. Their costs add up to one frame's time on the chip."""

    # For one run. A stage in a loop has several.
    stages: Mapping[int, Cost]
    before: Mapping[int, Sequence[Transfer]]
    after: Mapping[int, Sequence[Transfer]]
    # How long the chip is taken up by each frame of a steady stream.
    interval_cycles: float


def pipeline_times(plan: Plan, device: Device, pipeline: Pipeline, frames: int) -> PipelineTimes:
    """`frames` pass through each context before the next is loaded. A lone context is loaded only once."""
    costs: dict[int, Cost] = {}
    before: dict[int, list[Transfer]] = defaultdict(list)
    after: dict[int, list[Transfer]] = defaultdict(list)
    link_rate = device.bytes_per_cycle(device.dram_bandwidth_gb_s)
    interval_cycles = 0.0
    for name, context in named(plan.contexts):
        cycles = stage_cycles(context.stages, plan, device, pipeline)
        period_cycles = float(max(cycles.shared.sum(), cycles.least.max()))
        costs |= _stage_costs(context, plan, cycles, period_cycles, pipeline)
        if plan.context_count == 1:
            return PipelineTimes(costs, before, after, period_cycles)
        load = _load_cost(context, cycles, device, pipeline)
        read, write = (
            Cost(size_bytes / link_rate, dram_bytes=size_bytes, bound="activations")
            for size_bytes in (context.read_bytes * context.parts, context.written_bytes)
        )
        before[context.first_group].append(Transfer(f"load {name}", "ContextLoad", load))
        before[context.first_group].append(Transfer(f"read into {name}", "ContextRead", read))
        after[context.last_group].append(Transfer(f"write from {name}", "ContextWrite", write))
        fill_frames = sum(stage.lag_frames for stage in context.stages) * pipeline.fill_share
        first_cycles = load.cycles + read.cycles + period_cycles * (1 + fill_frames) + write.cycles
        # For later frames, reading and writing are two more stages of a pipeline that is full.
        later_cycles = max(read.cycles, period_cycles, write.cycles)
        interval_cycles += (first_cycles + (frames - 1) * later_cycles) / frames
    return PipelineTimes(costs, before, after, interval_cycles)


def _stage_costs(
    context: Context, plan: Plan, cycles: StageCycles, period_cycles: float, pipeline: Pipeline
) -> dict[int, Cost]:
    """Stages run at once, so each is charged its share of the cores, and the delay that it adds to a frame.

    A stage that can't keep pace is also charged the time for which the cores wait.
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


def _load_cost(context: Context, cycles: StageCycles, device: Device, pipeline: Pipeline) -> Cost:
    switch_cycles = device.cycles_in(pipeline.context_switch_us) * context.parts + float(cycles.setup.sum())
    transfer_cycles = float(cycles.weights.sum())
    return Cost(
        (switch_cycles + transfer_cycles) * context.loads,
        dram_bytes=sum(stage.weight_bytes for stage in context.stages) * context.loads,
        bound="weights" if transfer_cycles > switch_cycles else "overhead",
    )
