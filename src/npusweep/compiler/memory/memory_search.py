"""Split the layers into segments, and choose which buffers spill off chip, so that the total time is least.

This is a shortest-path search over the boundaries between layers. The state at a boundary is the set of live
buffers that are off chip there. The set is stored as an integer with one bit per buffer, because thousands of
buffers may be live.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations
from math import inf
from typing import NamedTuple

from npusweep.compiler.memory.cascades import MAX_CASCADE_GROUPS, Stripes
from npusweep.compiler.memory.lifetimes import LiveRange
from npusweep.compiler.memory.segments import PricedLayer, Segment, cascade_schedule, single_layer_schedule
from npusweep.compiler.memory.sram_demand import NO_SPILL_CANDIDATES, NONE_SPILLED, SramDemand

# The most states that are kept at one boundary. With up to five live buffers, that covers every placement.
_MOST_STATES = 32
# If a segment starts no more buffers than this, every subset of them is tried for spilling.
_MOST_COMBINED = 3


class _PartialSchedule(NamedTuple):
    """A schedule of the layers up to one boundary, as a linked list that starts at its last segment."""

    cycles: float
    # The total size of the buffers that are off chip and still live at the end of this schedule.
    spilled_bytes: int = 0
    segment: Segment | None = None
    before: "_PartialSchedule | None" = None


class _CandidateSegment(NamedTuple):
    """A range of layers that could form a segment, and the SRAM that it may use."""

    first: int
    last: int
    stripes: Sequence[Stripes]
    budget_bytes: int
    # The limit for the activations alone. It exceeds `budget_bytes` only if the layers can't fit in the
    # budget.
    allowed_bytes: int


class MemorySearch:
    """The search for one plan's fastest segments. `unconstrained` holds the segments for unlimited SRAM."""

    def __init__(self, demand: SramDemand, priced: Sequence[PricedLayer], ends_off_chip: bool) -> None:
        self.demand, self.priced, self._ends_off_chip = demand, priced, ends_off_chip
        self.unconstrained = [
            Segment(
                at,
                at,
                schedule := single_layer_schedule(layer, (), inf),
                NONE_SPILLED,
                demand.whole_bytes(at, at) + schedule.extra_bytes,
            )
            for at, layer in enumerate(priced)
        ]
        self._unconstrained_cycles = [
            0.0,
            *accumulate(segment.schedule.cycles for segment in self.unconstrained),
        ]
        self._reserved_bytes = [layer.reserved_bytes for layer in priced]
        self._bits = {
            live_range: at
            for at, live_range in enumerate(one for live_ranges in demand.born for one in live_ranges)
        }

    def fastest(
        self, budget_bytes: int, *, may_spill: bool, needed_bytes: Sequence[int] | None = None
    ) -> list[Segment] | None:
        """Return the fastest segments that fit in `budget_bytes`, or None if there are none.

        A layer may exceed the budget up to its entry in `needed_bytes`, but it then stages no weights.
        """
        if all(
            one.sram_bytes + max(0, layer.reserved_bytes - one.schedule.extra_bytes) <= budget_bytes
            for one, layer in zip(self.unconstrained, self.priced, strict=True)
        ):
            return self.unconstrained
        cuts: dict[int, dict[int, _PartialSchedule]] = {0: {0: _PartialSchedule(0)}}
        for last in range(len(self.priced)):
            paths: dict[int, _PartialSchedule] = {}
            for first, stripes in [(last, []), *self.demand.cascades_ending_at(last)]:
                allowed_bytes = (
                    max(budget_bytes, min(needed_bytes[first : last + 1])) if needed_bytes else budget_bytes
                )
                span = _CandidateSegment(first, last, stripes, budget_bytes, allowed_bytes)
                self._extend(paths, cuts[first], span, may_spill)
            cuts[last + 1] = _pruned(paths)
            cuts.pop(last - MAX_CASCADE_GROUPS, None)
        segments, end = [], cuts[len(self.priced)].get(0)
        while end and end.segment:
            segments.append(end.segment)
            end = end.before
        return segments[::-1] or None

    def _extend(
        self,
        paths: dict[int, _PartialSchedule],
        earlier_paths: dict[int, _PartialSchedule],
        span: _CandidateSegment,
        may_spill: bool,
    ) -> None:
        """Extend each of `earlier_paths` by this segment, and keep each state's fastest result in `paths`."""
        least_cycles = self._unconstrained_cycles[span.last + 1] - self._unconstrained_cycles[span.first]
        born, carried, dying = (
            self.demand.spill_candidates(span.first, span.last) if may_spill else NO_SPILL_CANDIDATES
        )
        carried_bits = self._bits_of(carried)
        # The key is the bit set of the segment's earlier buffers that are off chip. The value holds those
        # buffers, and the bit set and total size of the ones among them that die in the segment.
        found: dict[int, tuple[frozenset[LiveRange], int, int]] = {0: (NONE_SPILLED, 0, 0)}
        starts = []
        for earlier, path in earlier_paths.items():
            if (bits := earlier & carried_bits) not in found:
                live_ranges = frozenset(
                    [live_range for live_range in carried if bits >> self._bits[live_range] & 1]
                )
                found[bits] = live_ranges, self._bits_of(live_ranges & dying), _bytes_of(live_ranges & dying)
            live_ranges, freed_bits, freed_bytes = found[bits]
            starts.append((earlier ^ freed_bits if freed_bits else earlier, live_ranges, freed_bytes, path))
        for newly in _subsets(born):
            lasting = [live_range for live_range in newly if live_range not in dying]
            lasting_bits, lasting_bytes = self._bits_of(lasting), _bytes_of(lasting)
            # Segments are memoised, because many paths differ only in buffers that this segment doesn't use.
            segments: dict[tuple[frozenset[LiveRange], int], Segment | None] = {}
            for kept_bits, live_ranges, freed_bytes, path in starts:
                state = kept_bits | lasting_bits if lasting_bits else kept_bits
                to_beat = rival.cycles - path.cycles if (rival := paths.get(state)) else inf
                if least_cycles >= to_beat * (1 - 1e-12) - 1e-6:
                    continue
                if (key := (live_ranges, path.spilled_bytes)) not in segments:
                    spilled_bytes = path.spilled_bytes + _bytes_of(newly)
                    segments[key] = self._segment(span, live_ranges.union(newly), spilled_bytes)
                if (segment := segments[key]) and segment.schedule.cycles < to_beat:
                    spilled_bytes = path.spilled_bytes - freed_bytes + lasting_bytes
                    paths[state] = _PartialSchedule(
                        path.cycles + segment.schedule.cycles, spilled_bytes, segment, path
                    )

    def _segment(
        self, span: _CandidateSegment, spilled: frozenset[LiveRange], spilled_bytes: int
    ) -> Segment | None:
        """Return the fastest segment with the `spilled` buffers off chip, or None if it doesn't fit.

        `spilled_bytes` is the size of all live buffers that are off chip, including those that the segment
        doesn't use.
        """
        first, last, stripes, budget_bytes, allowed_bytes = span
        whole_bytes = self.demand.whole_bytes(first, last, spilled) - spilled_bytes
        reserved_bytes = max(self._reserved_bytes[first : last + 1]) if whole_bytes else 0
        if whole_bytes + reserved_bytes > allowed_bytes or not self._has_ends_in_place(first, last, spilled):
            return None
        room_bytes = budget_bytes - whole_bytes
        if first == last:
            schedule = single_layer_schedule(
                self.priced[first], self.priced[first].spills(spilled), room_bytes
            )
        elif fitting := [one for one in stripes if whole_bytes + one.rolling_bytes <= allowed_bytes]:
            schedule = cascade_schedule(self.priced[first : last + 1], fitting, spilled, room_bytes)
        else:
            return None
        return Segment(first, last, schedule, spilled, whole_bytes + schedule.extra_bytes)

    def _bits_of(self, live_ranges: Iterable[LiveRange]) -> int:
        bits = 0
        for live_range in live_ranges:
            bits |= 1 << self._bits[live_range]
        return bits

    def _has_ends_in_place(self, first: int, last: int, spilled: frozenset[LiveRange]) -> bool:
        """Return whether a cascade's input and output are off chip, if `cascade_ends_off_chip` needs that."""
        if not self._ends_off_chip:
            return True
        layer = self.demand.layers[last]
        inputs, outputs = len(layer.group.inputs), len(layer.group.outputs)
        ends = layer.buffers[inputs : inputs + outputs]
        if last > first:
            ends += self.demand.layers[first].buffers[:1]
        elif not (
            layer.group.decomposition
            and layer.group.decomposition.ends_in_cascade
            and not spilled.isdisjoint(layer.buffers[inputs + outputs :])
        ):
            return True
        return all(end in spilled or end not in self._bits for end in ends)


def _bytes_of(live_ranges: Iterable[LiveRange]) -> int:
    return sum([live_range.bytes for live_range in live_ranges])


def _subsets(live_ranges: Sequence[LiveRange]) -> Iterator[Sequence[LiveRange]]:
    """Yield the sets of buffers to try spilling. The buffers are given largest first.

    A few buffers give every subset. Many buffers give only some prefixes, which hold the largest buffers.
    """
    if len(live_ranges) <= _MOST_COMBINED:
        return (some for count in range(len(live_ranges) + 1) for some in combinations(live_ranges, count))
    return (
        live_ranges[:count] for count in {*range(_MOST_COMBINED), len(live_ranges) // 2, len(live_ranges)}
    )


def _pruned(paths: dict[int, _PartialSchedule]) -> dict[int, _PartialSchedule]:
    """Cut the states down to about `_MOST_STATES`.

    Half of those kept are the fastest. The rest are spread evenly by spilled bytes, starting with the state
    that frees the most SRAM.
    """
    if len(paths) <= _MOST_STATES:
        return paths
    half = _MOST_STATES // 2
    ranked = sorted(paths.items(), key=lambda item: item[1].cycles)
    by_room = sorted(ranked, key=lambda item: -item[1].spilled_bytes)
    return dict((*ranked[:half], *by_room[:: len(by_room) // half]))
