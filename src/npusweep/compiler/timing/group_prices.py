"""The entries of a `CostModel`'s memo: the costs of one group in each of its layouts and schedules."""

from typing import Any

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.layout.layout_graph import LayoutChoice, Layouts
from npusweep.compiler.plan.cost_key import CostKey
from npusweep.compiler.plan.plan import Schedule
from npusweep.compiler.timing.cost import Access, Cost, PlacedGroup
from npusweep.compiler.timing.host import host_cost
from npusweep.compiler.timing.model import TimingModel


class GroupPrices:
    """The costs of one group in fixed layouts, memoised for each schedule that is asked for.

    `unconstrained` is the group's cost with unlimited SRAM. No schedule is faster than that.
    """

    __slots__ = ("_costs", "_timing", "group", "unconstrained")

    def __init__(self, group: PlacedGroup, timing: TimingModel[Any]) -> None:
        self.group, self._timing = group, timing
        whole = self._priced(None, ())
        self.unconstrained = min(whole)
        self._costs: dict[tuple[int | None, tuple[bool, ...]], tuple[Cost, Cost]] = {(None, ()): whole}

    def cost(self, schedule: Schedule | None) -> Cost:
        if schedule is None:
            return self.unconstrained
        return self.costs(schedule.stripe_rows, schedule.spilled)[schedule.staged_bytes > 0]

    def costs(self, stripe_rows: int | None, spilled: tuple[bool, ...]) -> tuple[Cost, Cost]:
        """Return the cost with the weights streamed from off chip, and with them staged in SRAM."""
        if (costs := self._costs.get((stripe_rows, spilled))) is None:
            least = self.unconstrained
            streamed, staged = (
                cost if cost.cycles >= least.cycles else cost._replace(cycles=least.cycles, parts=least.parts)
                for cost in self._priced(stripe_rows, spilled)
            )
            costs = self._costs[stripe_rows, spilled] = streamed, staged
        return costs

    def _priced(self, stripe_rows: int | None, spilled: tuple[bool, ...]) -> tuple[Cost, Cost]:
        group, hardware = self.group, self._timing.hardware
        if spilled:
            accesses = (
                Access(access.bytes, False, True, access.bursts) if is_spilled else access
                for access, is_spilled in zip(group.accesses, spilled, strict=True)
            )
            group = group._replace(accesses=tuple(accesses))
        if not group.on_host:
            streamed, staged = self._timing.group_costs(group, stripe_rows)
            rated = streamed.rated(group.work, hardware)
            return rated, rated if staged is streamed else staged.rated(group.work, hardware)
        sram_bytes = sum([access.bytes for access in group.accesses if access.on_chip])
        moved_bytes = sum([access.bytes for access in group.accesses])
        cost = host_cost(group.work, moved_bytes, hardware, sram_bytes=sram_bytes)
        return cost, cost


class PricesByLayout:
    """The prices of the groups that share one cost key, memoised for each combination of layouts."""

    __slots__ = ("_by_layouts", "_cached_bytes", "_choices", "_cost_key", "_timing")

    def __init__(self, cost_key: CostKey, cached_bytes: float, timing: TimingModel[Any]) -> None:
        self._cost_key, self._cached_bytes, self._timing = cost_key, cached_bytes, timing
        self._by_layouts: dict[Layouts, GroupPrices] = {}
        self._choices: dict[tuple[tuple[LayoutChoice, ...], int], tuple[LayoutChoice, ...]] = {}

    def in_layouts(self, reads: Layouts, writes: Layouts) -> GroupPrices:
        if (prices := self._by_layouts.get(layouts := reads + writes)) is None:
            prices = self._by_layouts[layouts] = GroupPrices(self._placed(layouts), self._timing)
        return prices

    def priced(self, choices: tuple[LayoutChoice, ...], repeats: int) -> tuple[LayoutChoice, ...]:
        """Return the choices of layouts, each priced with the cycles of `repeats` runs in unlimited SRAM."""
        if (priced := self._choices.get((choices, repeats))) is None:
            priced = self._choices[choices, repeats] = tuple(
                [
                    LayoutChoice(
                        reads,
                        writes,
                        self.in_layouts(reads, writes).unconstrained.cycles * repeats,
                        preferred,
                    )
                    for reads, writes, _, preferred in choices
                ]
            )
        return priced

    def _placed(self, chosen: Layouts) -> PlacedGroup:
        cost_key, remaining = self._cost_key, iter(chosen)
        work, decomposition = cost_key.work, cost_key.decomposition
        extents, input_count = cost_key.extents, cost_key.input_count
        layouts = [next(remaining) if has_one else None for has_one in cost_key.has_layout]
        sizes = list(map(Extent.bytes_in, extents, layouts))
        if cost_key.moves:
            # A slice or a look-up reads no more than it writes.
            written_bytes = sum(sizes[input_count:])
            sizes[:input_count] = [min(size, written_bytes) for size in sizes[:input_count]]
        blocked: tuple[bool, ...] = ()
        if decomposition:
            sizes += decomposition.scratch_bytes
            blocked = tuple([layout is not None and layout.blocked for layout in layouts])
        accesses = list(map(Access, sizes, cost_key.on_chip, cost_key.spilled))
        windows = work.products or work.poolings
        if not cost_key.on_host and windows and input_count and layouts[0]:
            read = self._timing.window_read(extents[0], layouts[0], cost_key.on_chip[0], windows[0])
            accesses[0] = read._replace(spilled=cost_key.spilled[0]) if read else accesses[0]
        return PlacedGroup(
            work,
            decomposition,
            cost_key.on_host,
            tuple(accesses),
            blocked,
            input_count,
            len(extents),
            self._cached_bytes,
        )
