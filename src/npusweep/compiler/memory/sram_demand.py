"""What each stretch of steps needs of the SRAM, and the cascades with which a plan needs least.

No price plays a part, so all of this holds for a device that is only faster or slower.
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
    """Those of a stretch that could go off chip, which the rolling ones inside it can't."""

    # Those that it starts, the largest first, and the earlier ones that it uses or ends.
    born: Sequence[LiveRange]
    carried: Sequence[LiveRange]
    dying: frozenset[LiveRange]


NO_SPILL_CANDIDATES = SpillCandidates((), (), frozenset())


class SramDemand:
    def __init__(
        self,
        layers: Sequence[ScheduledLayer],
        live_ranges: Sequence[LiveRange],
        in_place: Mapping[int, tuple[LiveRange, LiveRange]],
    ) -> None:
        """Of the `drafts`, only those count that would lie in SRAM if there were room."""
        self.layers, self.live_ranges, self.in_place = layers, live_ranges, in_place
        positions = [layer.position for layer in layers]
        # By step: the buffers that start there, and those that end there.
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
        # Up to each step: what starts there, less what a cascade would shrink to a rolling buffer.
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
        """Of the buffers that are live at any time in a stretch, but for those inside a cascade.

        It includes the `spilled` ones, which only can't be overwritten in place.
        """
        if first < last:
            return self._live_bytes[first] + self._added_bytes[last] - self._added_bytes[first]
        pair = self.in_place.get(self.layers[first].position)
        overwrites = pair and not pair[1].off_chip_reason and spilled.isdisjoint(pair)
        return self._live_bytes[first] - (pair[1].bytes if pair and overwrites else 0)

    def smallest(self) -> list[Segment]:
        """With nothing off chip, the lowest peak; and under that peak, the least at every step."""
        # By last step: the first, the stripes, and the bytes.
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
