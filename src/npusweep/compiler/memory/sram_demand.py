"""What each stretch of steps needs of the SRAM, and the cascades with which a plan needs least.

No price plays a part, so all of this holds for a device that is only faster or slower.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Mapping, Sequence
from itertools import accumulate
from math import inf
from typing import NamedTuple

from npusweep.compiler.memory.cascades import Step, Stripes, cascades_ending_at
from npusweep.compiler.memory.lifetimes import Draft
from npusweep.compiler.memory.stretches import Stretch, unpriced

NONE_SPILLED: frozenset[Draft] = frozenset()


class Buffers(NamedTuple):
    """Those of a stretch that could go off chip, which the rolling ones inside it can't."""

    # Those that it starts, the largest first, and the earlier ones that it uses or ends.
    born: Sequence[Draft]
    carried: Sequence[Draft]
    dying: frozenset[Draft]


NO_BUFFERS = Buffers((), (), frozenset())


class SramDemand:
    def __init__(
        self, steps: Sequence[Step], drafts: Sequence[Draft], in_place: Mapping[int, tuple[Draft, Draft]]
    ) -> None:
        """Of the `drafts`, only those count that would lie in SRAM if there were room."""
        self.steps, self.drafts, self.in_place = steps, drafts, in_place
        positions = [step.position for step in steps]
        # By step: the buffers that start there, and those that end there.
        self.born: list[list[Draft]] = [[] for _ in steps]
        self._dying: list[list[Draft]] = [[] for _ in steps]
        born_bytes, changes = [0] * len(steps), [0] * (len(steps) + 1)
        for draft in drafts:
            if steps and not draft.off_chip_reason:
                first = min(bisect_left(positions, draft.first_group), len(steps) - 1)
                last = max(first, bisect_right(positions, draft.last_group) - 1)
                self.born[first].append(draft)
                self._dying[last].append(draft)
                born_bytes[first] += draft.bytes
                changes[first] += draft.bytes
                changes[last + 1] -= draft.bytes
        self._live_bytes = list(accumulate(changes))
        # Up to each step: what starts there, less what a cascade would shrink to a rolling buffer.
        self._added_bytes = list(
            accumulate(
                size - (step.link.bytes if step.link else 0)
                for size, step in zip(born_bytes, steps, strict=True)
            )
        )
        self._cascades: dict[int, list[tuple[int, list[Stripes]]]] = {}
        self._buffers: dict[tuple[int, int], Buffers] = {}

    def cascades_ending_at(self, last: int) -> list[tuple[int, list[Stripes]]]:
        if last not in self._cascades:
            self._cascades[last] = list(cascades_ending_at(self.steps, last))
        return self._cascades[last]

    def buffers_of(self, first: int, last: int) -> Buffers:
        if (first, last) not in self._buffers:
            steps = slice(first, last + 1)
            links = {step.link for step in self.steps[first + 1 : last + 1]}
            born = [draft for drafts in self.born[steps] for draft in drafts if draft not in links]
            dying = {draft for drafts in self._dying[steps] for draft in drafts if draft not in links}
            used = {
                draft for step in self.steps[steps] for draft in step.buffers if not draft.off_chip_reason
            }
            born.sort(key=lambda draft: -draft.bytes)
            self._buffers[first, last] = Buffers(
                born, list((used | dying).difference(born, links)), frozenset(dying)
            )
        return self._buffers[first, last]

    def whole_bytes(self, first: int, last: int, spilled: frozenset[Draft] = NONE_SPILLED) -> int:
        """Of the buffers that are live at any time in a stretch, but for those inside a cascade.

        It includes the `spilled` ones, which only can't be overwritten in place.
        """
        if first < last:
            return self._live_bytes[first] + self._added_bytes[last] - self._added_bytes[first]
        pair = self.in_place.get(self.steps[first].position)
        overwrites = pair and not pair[1].off_chip_reason and spilled.isdisjoint(pair)
        return self._live_bytes[first] - (pair[1].bytes if pair and overwrites else 0)

    def smallest(self) -> list[Stretch]:
        """With nothing off chip, the lowest peak; and under that peak, the least at every step."""
        # By last step: the first, the stripes, and the bytes.
        options: list[list[tuple[int, Stripes | None, int]]] = []
        peaks = [0]
        for last in range(len(self.steps)):
            options.append([(last, None, self.whole_bytes(last, last))])
            for first, [stripes] in cascades_ending_at(self.steps, last, thinnest_only=True):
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
        stretches: list[Stretch] = []
        last = len(self.steps) - 1
        while last >= 0:
            first, thinnest, size = picks[last]
            stretches.append(Stretch(first, last, unpriced(thinnest), NONE_SPILLED, size))
            last = first - 1
        return stretches[::-1]
