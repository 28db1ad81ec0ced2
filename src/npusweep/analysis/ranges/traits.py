"""Find the properties of a pair that decide how far its figures can be trusted. Names are ignored."""

from collections.abc import Collection
from dataclasses import dataclass, field
from typing import NamedTuple

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.timeline import Timeline, work_ms_of
from npusweep.compiler.timing.work_times import WorkTimes, shares_of
from npusweep.devices.work_kinds import WORK_KINDS
from npusweep.ir.graph.compute_graph import ComputeGraph
from npusweep.ir.operators import kinds
from npusweep.ir.precision import Precision


class RivalPlan(NamedTuple):
    """Another plan that the toolchain may well choose, and its latency as a factor on that of our plan."""

    words: str
    latency_factor: float


@dataclass(frozen=True, slots=True)
class Traits:
    """The properties by which a pair is compared with the networks that its device was checked on."""

    precision: Precision = "int8"
    # Each kind of work's share of the latency, and of the time between two frames.
    shares: WorkTimes = field(default_factory=dict)
    interval_shares: WorkTimes = field(default_factory=dict)
    # A batch may be split into several runs. These three describe one run.
    macs: int = 0
    weight_bytes: int = 0
    batch: int = 1
    has_uncounted_work: bool = False
    rival: RivalPlan | None = None

    @property
    def host_share(self) -> float:
        return self.share_on({"host"})

    def share_on(self, engines: Collection[str]) -> float:
        """Return the share of the latency that is work of the given engines."""
        return sum(share for kind, share in self.shares.items() if WORK_KINDS[kind].engine in engines)


def traits_of(
    plan: Plan, timeline: Timeline, costs: CostModel, *, weight_bytes: int, uncounted: bool
) -> Traits:
    return Traits(
        precision=plan.precisions.main.precision,
        shares=shares_of(timeline.latency_work_ms),
        interval_shares=shares_of(timeline.interval_work_ms),
        macs=sum(layer.macs for layer in timeline.layers) // plan.runs,
        weight_bytes=weight_bytes,
        batch=_batch(plan.graph),
        has_uncounted_work=uncounted,
        rival=_rival(plan, timeline, costs),
    )


def _rival(plan: Plan, timeline: Timeline, costs: CostModel) -> RivalPlan | None:
    if not timeline.latency_ms or (rival := costs.timing.rival_plan(plan)) is None:
        return None
    words, other = rival
    latency_ms, interval_ms = (sum(times.values()) for times in work_ms_of(other, costs))
    slowdown = interval_ms / sum(timeline.interval_work_ms.values())
    change = f"{slowdown:.1f} times lower" if slowdown > 1 else f"{1 / slowdown:.1f} times higher"
    return RivalPlan(
        f"{words}, with a throughput {change}; the range covers both", latency_ms / timeline.latency_ms
    )


def _batch(graph: ComputeGraph) -> int:
    """Return the graph's batch size.

    Recurrent layers state their batch size. Without any, it is the smallest first dimension among the inputs.
    """
    stated = [node.kind.batch for node in graph.nodes if isinstance(node.kind, kinds.Recurrent)]
    shapes = [node.kind.shape for node in graph.nodes if isinstance(node.kind, kinds.Input)]
    return max(1, min(stated or [shape[0] for shape in shapes if len(shape) > 1], default=1))
