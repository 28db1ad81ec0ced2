"""Cut the steps into stretches, and choose what goes off chip: for the least SRAM, or for the least time.

Both are shortest paths over the cuts between steps. For time, a cut also knows what is off chip there.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, chain, combinations
from math import inf
from typing import NamedTuple

from npusweep.compiler.cascades import Run, Step, Stripes, alone, cascades_ending_at, in_stripes
from npusweep.compiler.lifetimes import Draft
from npusweep.plan.plan import Schedule

_NONE: frozenset[Draft] = frozenset()
# With up to five buffers live at a cut, every way to place them is kept.
_MOST_STATES = 32
_MOST_COMBINED = 3


class Stretch(NamedTuple):
    first: int
    last: int
    run: Run
    # The buffers that are off chip for lack of room while it runs.
    spilled: frozenset[Draft]
    sram_bytes: int


class _Path(NamedTuple):
    cycles: float
    stretch: Stretch | None = None
    before: "_Path | None" = None


class MemorySearch:
    def __init__(
        self,
        steps: Sequence[Step],
        drafts: Sequence[Draft],
        in_place: Mapping[int, tuple[Draft, Draft]],
        ends_off_chip: bool,
    ) -> None:
        """`drafts` are the buffers that would lie in SRAM if there were room."""
        self.steps, self._ends_off_chip = steps, ends_off_chip
        self._in_place = [in_place.get(step.position) for step in steps]
        positions = [step.position for step in steps]
        self._born: list[list[Draft]] = [[] for _ in steps]
        self._last_step: dict[Draft, int] = {}
        changes = [0] * (len(steps) + 1)
        for draft in drafts:
            first = min(bisect_left(positions, draft.first_group), len(steps) - 1)
            self._last_step[draft] = last = max(first, bisect_right(positions, draft.last_group) - 1)
            self._born[first].append(draft)
            changes[first] += draft.bytes
            changes[last + 1] -= draft.bytes
        self._live_bytes = list(accumulate(changes))
        self.ample = [
            Stretch(
                at,
                at,
                run := alone(step, _NONE, inf),
                _NONE,
                self._whole_bytes(at, at, _NONE) + run.extra_bytes,
            )
            for at, step in enumerate(steps)
        ]
        self._ample_cycles = [0.0, *accumulate(stretch.run.cycles for stretch in self.ample)]

    def smallest(self) -> list[Stretch]:
        """With nothing off chip, the lowest peak; and under that peak, the least at every step."""
        # By last step: the first, the stripes, and the bytes.
        options: list[list[tuple[int, Stripes | None, int]]] = []
        peaks = [0]
        for last in range(len(self.steps)):
            options.append([(last, None, self._whole_bytes(last, last, _NONE))])
            for first, [stripes] in cascades_ending_at(self.steps, last, thinnest_only=True):
                options[last].append(
                    (first, stripes, self._whole_bytes(first, last, _NONE) + stripes.rolling_bytes)
                )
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
            stretches.append(Stretch(first, last, _unpriced(thinnest), _NONE, size))
            last = first - 1
        return stretches[::-1]

    def fastest(
        self, budget_bytes: int, *, may_spill: bool, needed_bytes: Sequence[int] | None = None
    ) -> list[Stretch] | None:
        """None if nothing fits. A step may pass the budget by what it needs, but then stages no weights."""
        pairs = zip(self.ample, self.steps, strict=True)
        if all(
            one.sram_bytes + max(0, step.reserved_bytes - one.run.extra_bytes) <= budget_bytes
            for one, step in pairs
        ):
            return self.ample
        cuts: list[dict[frozenset[Draft], _Path]] = [{_NONE: _Path(0)}]
        for last in range(len(self.steps)):
            paths: dict[frozenset[Draft], _Path] = {}
            for first, stripes in chain([(last, [])], cascades_ending_at(self.steps, last)):
                allowed_bytes = (
                    max(budget_bytes, min(needed_bytes[first : last + 1])) if needed_bytes else budget_bytes
                )
                least_cycles = self._ample_cycles[last + 1] - self._ample_cycles[first]
                for newly in self._spills(first, last) if may_spill else [_NONE]:
                    for earlier, path in cuts[first].items():
                        spilled = earlier | newly
                        state = frozenset(draft for draft in spilled if self._last_step[draft] > last)
                        to_beat = paths[state].cycles - path.cycles if state in paths else inf
                        if least_cycles < to_beat * (1 - 1e-12) - 1e-6:
                            stretch = self._stretch(
                                first, last, stripes, spilled, budget_bytes, allowed_bytes
                            )
                            if stretch and stretch.run.cycles < to_beat:
                                paths[state] = _Path(path.cycles + stretch.run.cycles, stretch, path)
            cuts.append(_thinned(paths))
        stretches, end = [], cuts[-1].get(_NONE)
        while end and end.stretch:
            stretches.append(end.stretch)
            end = end.before
        return stretches[::-1] or None

    def _stretch(
        self,
        first: int,
        last: int,
        stripes: Sequence[Stripes],
        spilled: frozenset[Draft],
        budget_bytes: int,
        allowed_bytes: int,
    ) -> Stretch | None:
        whole_bytes = self._whole_bytes(first, last, spilled)
        reserved_bytes = (
            max(step.reserved_bytes for step in self.steps[first : last + 1]) if whole_bytes else 0
        )
        if whole_bytes + reserved_bytes > allowed_bytes or not self._has_ends_in_place(first, last, spilled):
            return None
        room_bytes = budget_bytes - whole_bytes
        if first == last:
            runs = [alone(self.steps[first], spilled, room_bytes)]
        else:
            fitting = (one for one in stripes if whole_bytes + one.rolling_bytes <= allowed_bytes)
            runs = [in_stripes(self.steps[first : last + 1], one, spilled, room_bytes) for one in fitting]
        if not runs:
            return None
        run = min(runs, key=lambda run: run[:2])
        return Stretch(first, last, run, spilled, whole_bytes + run.extra_bytes)

    def _has_ends_in_place(self, first: int, last: int, spilled: frozenset[Draft]) -> bool:
        """Some compilers start and end every cascade off chip."""
        if not self._ends_off_chip:
            return True
        step = self.steps[last]
        inputs, outputs = len(step.group.inputs), len(step.group.outputs)
        ends = step.buffers[inputs : inputs + outputs]
        if last > first:
            ends += self.steps[first].buffers[:1]
        elif not (
            step.group.recipe
            and step.group.recipe.ends_in_cascade
            and not spilled.isdisjoint(step.buffers[inputs + outputs :])
        ):
            return True
        return all(end in spilled or end not in self._last_step for end in ends)

    def _whole_bytes(self, first: int, last: int, spilled: frozenset[Draft]) -> int:
        """Of the buffers that are live at any time in a stretch, but for those inside a cascade."""
        size_bytes = self._live_bytes[first] - sum(draft.bytes for draft in spilled)
        if first == last:
            pair = self._in_place[first]
            return size_bytes - (
                pair[1].bytes if pair and pair[1] in self._last_step and spilled.isdisjoint(pair) else 0
            )
        for at in range(first + 1, last + 1):
            link = self.steps[at].link
            size_bytes += sum(draft.bytes for draft in self._born[at]) - (link.bytes if link else 0)
        return size_bytes

    def _spills(self, first: int, last: int) -> Iterator[frozenset[Draft]]:
        """The choices among the buffers that a stretch starts. Of many, the largest go first."""
        links = {step.link for step in self.steps[first + 1 : last + 1]}
        born = [draft for drafts in self._born[first : last + 1] for draft in drafts if draft not in links]
        born.sort(key=lambda draft: -draft.bytes)
        if len(born) <= _MOST_COMBINED:
            return (frozenset(some) for count in range(len(born) + 1) for some in combinations(born, count))
        return (frozenset(born[:count]) for count in {*range(_MOST_COMBINED), len(born) // 2, len(born)})


def _unpriced(stripes: Stripes | None) -> Run:
    """With no weights staged. Its time is not known."""
    if stripes is None:
        return Run(inf, 0, (Schedule(),))
    return Run(inf, stripes.rolling_bytes, tuple(map(Schedule, stripes.rows)), stripes.rolling_rows)


def _thinned(paths: dict[frozenset[Draft], _Path]) -> dict[frozenset[Draft], _Path]:
    """The fastest half, and an even spread of the others up to the one that frees most SRAM."""
    if len(paths) <= _MOST_STATES:
        return paths
    half = _MOST_STATES // 2
    ranked = sorted(paths, key=lambda state: paths[state].cycles)
    by_room = sorted(ranked, key=lambda state: -sum(draft.bytes for draft in state))
    return {state: paths[state] for state in (*ranked[:half], *by_room[:: len(by_room) // half])}
