"""Work out how much SRAM each segment of layers needs, and which cascades minimise a plan's peak.

Nothing here depends on a cost, so the results also hold for a device that is only faster or slower.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from npusweep.compiler.memory.cascades import ScheduledLayer, Stripes, cascades_ending_at
from npusweep.compiler.memory.lifetimes import LiveRange
from npusweep.compiler.memory.segments import Segment, unpriced_schedule

NONE_SPILLED: frozenset[LiveRange] = frozenset()


class SpillCandidates(NamedTuple):
    """The buffers of a segment that could be spilled. The rolling buffers inside a cascade can't be."""

    # The buffers whose lifetimes start in the segment, largest first.
    born: Sequence[LiveRange]
    # The buffers from before the segment that it uses, or whose lifetimes end in it.
    carried: Sequence[LiveRange]
    # The buffers whose lifetimes end in the segment.
    dying: frozenset[LiveRange]


NO_SPILL_CANDIDATES = SpillCandidates((), (), frozenset())


class SramDemand:
    """The SRAM that the activations need during any range of a plan's layers."""

    def __init__(
        self,
        layers: Sequence[ScheduledLayer],
        live_ranges: Sequence[LiveRange],
        in_place: Mapping[int, tuple[LiveRange, LiveRange]],
    ) -> None:
        """Count only the live ranges that would be in SRAM if it had room.

        `in_place` comes from `overwritable`.
        """
        self.layers, self.live_ranges, self.in_place = layers, live_ranges, in_place
        positions = [layer.position for layer in layers]
        # For each layer, the buffers whose lifetimes start there, and the buffers whose lifetimes end there.
        self.born: list[list[LiveRange]] = [[] for _ in layers]
        self._dying: list[list[LiveRange]] = [[] for _ in layers]
        born_bytes, changes = [0] * len(layers), [0] * (len(layers) + 1)
        for live_range in live_ranges:
            if layers and not live_range.off_chip_reason:
                first = min(bisect_left(positions, live_range.first_group), len(layers) - 1)
                last = max(first, bisect_right(positions, live_range.last_group) - 1)
                self.born[first].append(live_range)
                self._dying[last].append(live_range)
                born_bytes[first] += live_range.bytes
                changes[first] += live_range.bytes
                changes[last + 1] -= live_range.bytes
        self._live_bytes = list(accumulate(changes))
        # A running total over the layers of the bytes that become live, leaving out each buffer that a
        # cascade would shrink to a rolling buffer.
        self._added_bytes = list(
            accumulate(
                size - (layer.link.bytes if layer.link else 0)
                for size, layer in zip(born_bytes, layers, strict=True)
            )
        )
        self._cascades: dict[int, list[tuple[int, list[Stripes]]]] = {}
        self._spill_candidates: dict[tuple[int, int], SpillCandidates] = {}

    def cascades_ending_at(self, last: int) -> list[tuple[int, list[Stripes]]]:
        if last not in self._cascades:
            self._cascades[last] = list(cascades_ending_at(self.layers, last))
        return self._cascades[last]

    def spill_candidates(self, first: int, last: int) -> SpillCandidates:
        if (first, last) not in self._spill_candidates:
            layers = slice(first, last + 1)
            links = {layer.link for layer in self.layers[first + 1 : last + 1]}
            born = [
                live_range
                for live_ranges in self.born[layers]
                for live_range in live_ranges
                if live_range not in links
            ]
            dying = {
                live_range
                for live_ranges in self._dying[layers]
                for live_range in live_ranges
                if live_range not in links
            }
            used = {
                live_range
                for layer in self.layers[layers]
                for live_range in layer.buffers
                if not live_range.off_chip_reason
            }
            born.sort(key=lambda live_range: -live_range.bytes)
            self._spill_candidates[first, last] = SpillCandidates(
                born, list((used | dying).difference(born, links)), frozenset(dying)
            )
        return self._spill_candidates[first, last]

    def whole_bytes(self, first: int, last: int, spilled: frozenset[LiveRange] = NONE_SPILLED) -> int:
        """Return the total size of all buffers that are live during a segment, except its rolling buffers.

        The total includes the `spilled` buffers. They matter here only because a spilled buffer can't be
        overwritten in place.
        """
        if first < last:
            return self._live_bytes[first] + self._added_bytes[last] - self._added_bytes[first]
        pair = self.in_place.get(self.layers[first].position)
        overwrites = pair and not pair[1].off_chip_reason and spilled.isdisjoint(pair)
        return self._live_bytes[first] - (pair[1].bytes if pair and overwrites else 0)

    def smallest(self) -> list[Segment]:
        """Return the segments with the lowest peak of SRAM use when no buffer spills.

        Among the splits with that peak, the one with the least sum of squares of each layer's SRAM use is
        taken.
        """
        # For each layer, the segments that could end with it, as (first layer, stripes, SRAM bytes).
        options: list[list[tuple[int, Stripes | None, int]]] = []
        peaks = [0]
        for last in range(len(self.layers)):
            options.append([(last, None, self.whole_bytes(last, last))])
            for first, [stripes] in cascades_ending_at(self.layers, last, thinnest_only=True):
                options[last].append((first, stripes, self.whole_bytes(first, last) + stripes.rolling_bytes))
            peaks.append(min(max(peaks[first], size) for first, _, size in options[last]))
        totals: list[float] = [0]
        picks = []
        for last, ending in enumerate(options):
            sums = [
                totals[first] + size**2 * (last + 1 - first) if size <= peaks[-1] else inf
                for first, _, size in ending
            ]
            totals.append(min(sums))
            picks.append(ending[sums.index(totals[-1])])
        segments: list[Segment] = []
        last = len(self.layers) - 1
        while last >= 0:
            first, thinnest, size = picks[last]
            segments.append(Segment(first, last, unpriced_schedule(thinnest), NONE_SPILLED, size))
            last = first - 1
        return segments[::-1]
