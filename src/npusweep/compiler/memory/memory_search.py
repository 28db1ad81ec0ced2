"""Cut the steps into stretches, and choose what goes off chip, for the least time.

It is a shortest path over the cuts between steps, in which a cut also knows what is off chip there. That is
a set of buffers, kept as an integer with a bit for each, since thousands may be live.
"""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations
from math import inf
from typing import NamedTuple

from npusweep.compiler.memory.cascades import MAX_CASCADE_GROUPS, Stripes
from npusweep.compiler.memory.lifetimes import Draft
from npusweep.compiler.memory.sram_demand import NO_BUFFERS, NONE_SPILLED, SramDemand
from npusweep.compiler.memory.stretches import PricedStep, Stretch, alone, in_stripes

# With up to five buffers live at a cut, every way to place them is kept.
_MOST_STATES = 32
_MOST_COMBINED = 3


class _Path(NamedTuple):
    cycles: float
    # Of the buffers that are off chip and still live where it ends.
    spilled_bytes: int = 0
    stretch: Stretch | None = None
    before: "_Path | None" = None


class _Span(NamedTuple):
    """A candidate stretch, and the SRAM that it is given."""

    first: int
    last: int
    stripes: Sequence[Stripes]
    budget_bytes: int
    allowed_bytes: int


class MemorySearch:
    def __init__(self, demand: SramDemand, priced: Sequence[PricedStep], ends_off_chip: bool) -> None:
        self.demand, self.priced, self._ends_off_chip = demand, priced, ends_off_chip
        self.ample = [
            Stretch(
                at,
                at,
                run := alone(step, (), inf),
                NONE_SPILLED,
                demand.whole_bytes(at, at) + run.extra_bytes,
            )
            for at, step in enumerate(priced)
        ]
        self._ample_cycles = [0.0, *accumulate(stretch.run.cycles for stretch in self.ample)]
        self._reserved_bytes = [step.reserved_bytes for step in priced]
        self._bits = {draft: at for at, draft in enumerate(one for drafts in demand.born for one in drafts)}

    def fastest(
        self, budget_bytes: int, *, may_spill: bool, needed_bytes: Sequence[int] | None = None
    ) -> list[Stretch] | None:
        """None if nothing fits. A step may pass the budget by what it needs, but then stages no weights."""
        if all(
            one.sram_bytes + max(0, step.reserved_bytes - one.run.extra_bytes) <= budget_bytes
            for one, step in zip(self.ample, self.priced, strict=True)
        ):
            return self.ample
        cuts: dict[int, dict[int, _Path]] = {0: {0: _Path(0)}}
        for last in range(len(self.priced)):
            paths: dict[int, _Path] = {}
            for first, stripes in [(last, []), *self.demand.cascades_ending_at(last)]:
                allowed_bytes = (
                    max(budget_bytes, min(needed_bytes[first : last + 1])) if needed_bytes else budget_bytes
                )
                span = _Span(first, last, stripes, budget_bytes, allowed_bytes)
                self._extend(paths, cuts[first], span, may_spill)
            cuts[last + 1] = _thinned(paths)
            cuts.pop(last - MAX_CASCADE_GROUPS, None)
        stretches, end = [], cuts[len(self.priced)].get(0)
        while end and end.stretch:
            stretches.append(end.stretch)
            end = end.before
        return stretches[::-1] or None

    def _extend(
        self, paths: dict[int, _Path], earlier_paths: dict[int, _Path], span: _Span, may_spill: bool
    ) -> None:
        """Add to `paths` the earlier ones with this stretch after them, wherever that is faster."""
        least_cycles = self._ample_cycles[span.last + 1] - self._ample_cycles[span.first]
        born, carried, dying = self.demand.buffers_of(span.first, span.last) if may_spill else NO_BUFFERS
        carried_bits = self._bits_of(carried)
        # By the bits of those that it finds off chip: the buffers, and the bits and bytes that it frees.
        found: dict[int, tuple[frozenset[Draft], int, int]] = {0: (NONE_SPILLED, 0, 0)}
        starts = []
        for earlier, path in earlier_paths.items():
            if (bits := earlier & carried_bits) not in found:
                drafts = frozenset([draft for draft in carried if bits >> self._bits[draft] & 1])
                found[bits] = drafts, self._bits_of(drafts & dying), _bytes_of(drafts & dying)
            drafts, freed_bits, freed_bytes = found[bits]
            starts.append((earlier ^ freed_bits if freed_bits else earlier, drafts, freed_bytes, path))
        for newly in _subsets(born):
            lasting = [draft for draft in newly if draft not in dying]
            lasting_bits, lasting_bytes = self._bits_of(lasting), _bytes_of(lasting)
            # Many paths differ only in buffers that the stretch doesn't use.
            stretches: dict[tuple[frozenset[Draft], int], Stretch | None] = {}
            for kept_bits, drafts, freed_bytes, path in starts:
                state = kept_bits | lasting_bits if lasting_bits else kept_bits
                to_beat = rival.cycles - path.cycles if (rival := paths.get(state)) else inf
                if least_cycles >= to_beat * (1 - 1e-12) - 1e-6:
                    continue
                if (key := (drafts, path.spilled_bytes)) not in stretches:
                    spilled_bytes = path.spilled_bytes + _bytes_of(newly)
                    stretches[key] = self._stretch(span, drafts.union(newly), spilled_bytes)
                if (stretch := stretches[key]) and stretch.run.cycles < to_beat:
                    spilled_bytes = path.spilled_bytes - freed_bytes + lasting_bytes
                    paths[state] = _Path(path.cycles + stretch.run.cycles, spilled_bytes, stretch, path)

    def _stretch(self, span: _Span, spilled: frozenset[Draft], spilled_bytes: int) -> Stretch | None:
        """`spilled_bytes` also counts the live buffers that are off chip and that it doesn't use."""
        first, last, stripes, budget_bytes, allowed_bytes = span
        whole_bytes = self.demand.whole_bytes(first, last, spilled) - spilled_bytes
        reserved_bytes = max(self._reserved_bytes[first : last + 1]) if whole_bytes else 0
        if whole_bytes + reserved_bytes > allowed_bytes or not self._has_ends_in_place(first, last, spilled):
            return None
        room_bytes = budget_bytes - whole_bytes
        if first == last:
            run = alone(self.priced[first], self.priced[first].spills(spilled), room_bytes)
        elif fitting := [one for one in stripes if whole_bytes + one.rolling_bytes <= allowed_bytes]:
            run = in_stripes(self.priced[first : last + 1], fitting, spilled, room_bytes)
        else:
            return None
        return Stretch(first, last, run, spilled, whole_bytes + run.extra_bytes)

    def _bits_of(self, drafts: Iterable[Draft]) -> int:
        bits = 0
        for draft in drafts:
            bits |= 1 << self._bits[draft]
        return bits

    def _has_ends_in_place(self, first: int, last: int, spilled: frozenset[Draft]) -> bool:
        """Some compilers start and end every cascade off chip."""
        if not self._ends_off_chip:
            return True
        step = self.demand.steps[last]
        inputs, outputs = len(step.group.inputs), len(step.group.outputs)
        ends = step.buffers[inputs : inputs + outputs]
        if last > first:
            ends += self.demand.steps[first].buffers[:1]
        elif not (
            step.group.recipe
            and step.group.recipe.ends_in_cascade
            and not spilled.isdisjoint(step.buffers[inputs + outputs :])
        ):
            return True
        return all(end in spilled or end not in self._bits for end in ends)


def _bytes_of(drafts: Iterable[Draft]) -> int:
    return sum([draft.bytes for draft in drafts])


def _subsets(drafts: Sequence[Draft]) -> Iterator[Sequence[Draft]]:
    """Of many, only some of the largest, which come first."""
    if len(drafts) <= _MOST_COMBINED:
        return (some for count in range(len(drafts) + 1) for some in combinations(drafts, count))
    return (drafts[:count] for count in {*range(_MOST_COMBINED), len(drafts) // 2, len(drafts)})


def _thinned(paths: dict[int, _Path]) -> dict[int, _Path]:
    """The fastest half, and an even spread of the others up to the one that frees most SRAM."""
    if len(paths) <= _MOST_STATES:
        return paths
    half = _MOST_STATES // 2
    ranked = sorted(paths.items(), key=lambda item: item[1].cycles)
    by_room = sorted(ranked, key=lambda item: -item[1].spilled_bytes)
    return dict((*ranked[:half], *by_room[:: len(by_room) // half]))
