"""Schedule and time one segment of a plan. A segment is a single layer, or a cascade of layers."""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple

from npusweep.compiler.memory.cascades import ScheduledLayer, Stripes
from npusweep.compiler.memory.lifetimes import LiveRange
from npusweep.compiler.plan.operations import BRICK_CHANNELS
from npusweep.compiler.plan.plan import Plan, Schedule
from npusweep.compiler.rounding import ceil_div
from npusweep.compiler.timing.cost_model import CostModel


class SegmentSchedule(NamedTuple):
    """A way to run a segment: a schedule for each of its layers, and their total time.

    `extra_bytes` is the SRAM for rolling buffers and staged weights, which is needed besides the whole
    tensors.
    """

    cycles: float
    extra_bytes: int
    layer_schedules: tuple[Schedule, ...]
    rolling_rows: tuple[int, ...] = ()


class Segment(NamedTuple):
    """A single layer or a cascade, with its schedule. `first` and `last` index the scheduled layers."""

    first: int
    last: int
    schedule: SegmentSchedule
    # The buffers that are off chip for lack of room, among those that the segment uses, starts or ends.
    spilled: frozenset[LiveRange]
    sram_bytes: int


class PricedLayer:
    """A layer with the sizes of its weights, and a memo of its time under each schedule."""

    def __init__(self, layer: ScheduledLayer, plan: Plan, costs: CostModel) -> None:
        group, work = layer.group, layer.group.work
        self._buffers, self._repeats = layer.buffers, group.main.repeats
        self._prices = costs.prices(plan, layer.position)
        self._cycles: dict[tuple[int | None, tuple[bool, ...]], tuple[float, float]] = {}
        self.weight_bytes = self.slice_bytes = self.reserved_bytes = 0
        if work.products and group.unit == "npu":
            self.weight_bytes = size_bytes = costs.timing.weight_bytes(work).stored
            # Outside a cascade, a layer needs only two slices of its weights at a time: one in use, and one
            # loading.
            slices = ceil_div(work.products[-1].channels, BRICK_CHANNELS)
            self.slice_bytes = min(size_bytes, 2 * ceil_div(size_bytes, max(1, slices)))
            # Activations must leave this much SRAM free for the layer's weights, whether or not those are
            # staged.
            self.reserved_bytes = min(size_bytes, int(costs.device.toolchain.weight_reserve_kib * 1024))

    def cycles(self, rows: int | None, spills: tuple[bool, ...]) -> tuple[float, float]:
        """Return the layer's cycles with its weights fetched for each block, and with them staged in SRAM."""
        if (cycles := self._cycles.get((rows, spills))) is None:
            streamed, staged = self._prices.costs(rows, spills)
            cycles = self._cycles[rows, spills] = (
                streamed.cycles * self._repeats,
                staged.cycles * self._repeats,
            )
        return cycles

    def spills(self, spilled: frozenset[LiveRange]) -> tuple[bool, ...]:
        return () if spilled.isdisjoint(self._buffers) else tuple(map(spilled.__contains__, self._buffers))


def single_layer_schedule(layer: PricedLayer, spills: tuple[bool, ...], room_bytes: float) -> SegmentSchedule:
    """Schedule a layer outside any cascade. Its weights are staged if they fit and that is faster."""
    streamed, staged = layer.cycles(None, spills)
    if 0 < layer.slice_bytes <= room_bytes and staged < streamed:
        return SegmentSchedule(staged, layer.slice_bytes, (Schedule(None, layer.slice_bytes, spills),))
    return SegmentSchedule(streamed, 0, (Schedule(None, 0, spills),))


def cascade_schedule(
    layers: Sequence[PricedLayer],
    options: Sequence[Stripes],
    spilled: frozenset[LiveRange],
    room_bytes: float,
) -> SegmentSchedule:
    """Schedule a cascade with the fastest of the stripe geometries in `options`.

    A layer's weights are read again for each stripe, unless they are staged whole in SRAM. Weights are staged
    in order of the time saved per byte, while there is room.
    """
    spills = [layer.spills(spilled) for layer in layers]
    best: tuple[float, int] | None = None
    for stripes in options:
        cycles, extra_bytes, savings = 0.0, stripes.rolling_bytes, []
        for at, layer in enumerate(layers):
            streamed, staged = layer.cycles(stripes.rows[at], spills[at])
            cycles += streamed
            if staged < streamed and layer.weight_bytes and extra_bytes < room_bytes:
                savings.append(((streamed - staged) / layer.weight_bytes, at, streamed - staged))
        held_bytes = [0] * len(layers)
        # Stopping at the first weights that don't fit ensures that more SRAM never gives a slower schedule.
        for _, at, saving in sorted(savings, reverse=True):
            if extra_bytes + (size_bytes := layers[at].weight_bytes) > room_bytes:
                break
            cycles, extra_bytes, held_bytes[at] = cycles - saving, extra_bytes + size_bytes, size_bytes
        if best is None or (cycles, extra_bytes) < best:
            best, chosen, chosen_bytes = (cycles, extra_bytes), stripes, held_bytes
    assert best, "there is no option"
    return SegmentSchedule(
        *best, tuple(map(Schedule, chosen.rows, chosen_bytes, spills)), chosen.rolling_rows
    )


def unpriced_schedule(stripes: Stripes | None) -> SegmentSchedule:
    """Return a schedule that stages no weights. Its time is not computed, and is given as infinite."""
    if stripes is None:
        return SegmentSchedule(inf, 0, (Schedule(),))
    return SegmentSchedule(
        inf, stripes.rolling_bytes, tuple(map(Schedule, stripes.rows)), stripes.rolling_rows
    )
