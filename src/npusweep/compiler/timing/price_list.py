"""What workloads and conversions cost on one device, remembered across plans, graphs and simulations."""

from collections import OrderedDict
from threading import Lock

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.layout.wiring import Choice, Layouts
from npusweep.compiler.plan.work import Unit
from npusweep.compiler.plan.workloads import Workload
from npusweep.compiler.timing.conversions import Place, block_read, conversion_cost
from npusweep.compiler.timing.cost import Access, Cost
from npusweep.compiler.timing.group_prices import GroupPrices, Processors, Setting
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device

# Between simulations, a process keeps this many prices in all. Each takes about 1.5 kB.
MOST_PRICES = 40_000
_MOST_DEVICES = 128


class WorkloadPrices:
    """In each of its layouts."""

    __slots__ = ("_by_layouts", "_cached_bytes", "_choices", "_processors", "_workload")

    def __init__(self, workload: Workload, cached_bytes: float, processors: Processors) -> None:
        self._workload, self._cached_bytes, self._processors = workload, cached_bytes, processors
        self._by_layouts: dict[Layouts, GroupPrices] = {}
        self._choices: dict[tuple[tuple[Choice, ...], int], tuple[Choice, ...]] = {}

    def in_layouts(self, reads: Layouts, writes: Layouts) -> GroupPrices:
        if (prices := self._by_layouts.get(layouts := reads + writes)) is None:
            prices = self._by_layouts[layouts] = GroupPrices(self._setting(layouts), self._processors)
        return prices

    def priced(self, choices: tuple[Choice, ...], repeats: int) -> tuple[Choice, ...]:
        """With the cycles of that many runs in ample SRAM."""
        if (priced := self._choices.get((choices, repeats))) is None:
            priced = self._choices[choices, repeats] = tuple(
                [
                    Choice(reads, writes, self.in_layouts(reads, writes).ample.cycles * repeats, preferred)
                    for reads, writes, _, preferred in choices
                ]
            )
        return priced

    def _setting(self, chosen: Layouts) -> Setting:
        work, recipe, on_host, moves, input_count, extents, has_layout, on_chip = self._workload
        device, remaining = self._processors.npu.device, iter(chosen)
        layouts = [next(remaining) if has_one else None for has_one in has_layout]
        sizes = list(map(Extent.bytes_in, extents, layouts))
        if moves:
            # A slice or a look-up reads no more than it writes.
            written_bytes = sum(sizes[input_count:])
            sizes[:input_count] = [min(size, written_bytes) for size in sizes[:input_count]]
        blocked: tuple[bool, ...] = ()
        if recipe:
            sizes += recipe.scratch_bytes
            blocked = tuple([layout is not None and layout.blocked for layout in layouts])
        accesses = list(map(Access, sizes, on_chip))
        windows = work.products or work.poolings
        minds_bursts = not on_host and (device.dram_burst_cycles or device.sram_burst_cycles)
        if minds_bursts and windows and input_count and layouts[0]:
            accesses[0] = block_read(extents[0], layouts[0], on_chip[0], windows[0], device)
        return Setting(
            work, recipe, on_host, tuple(accesses), blocked, input_count, len(extents), self._cached_bytes
        )


class PriceList:
    def __init__(self, device: Device) -> None:
        self.processors = Processors(device)
        self._workloads: dict[tuple[Workload, float], WorkloadPrices] = {}
        self._conversions: dict[tuple[Extent, DataLayout, DataLayout, Place], tuple[Unit, Cost]] = {}

    @property
    def price_count(self) -> int:
        return self.processors.price_count + len(self._conversions)

    def of(self, workload: Workload, cached_bytes: float) -> WorkloadPrices:
        """`cached_bytes` of its weights are on chip already."""
        if (prices := self._workloads.get(key := (workload, cached_bytes))) is None:
            prices = self._workloads[key] = WorkloadPrices(workload, cached_bytes, self.processors)
        return prices

    def conversion(
        self, extent: Extent, source: DataLayout, target: DataLayout, place: Place
    ) -> tuple[Unit, Cost]:
        """The unit that converts an activation between these layouts, and what that costs once."""
        if (found := self._conversions.get(key := (extent, source, target, place))) is None:
            found = self._conversions[key] = conversion_cost(*key, self.processors.npu)
        return found


# By the whole of the device's content, the last used last.
_shared: OrderedDict[str, PriceList] = OrderedDict()
_lock = Lock()


def shared_price_list(device: Device) -> PriceList:
    """The one that this process last used for an equal device, unless that has had to make room."""
    key = device.model_dump_json(warnings=False)
    with _lock:
        count = sum(prices.price_count for prices in _shared.values())
        while _shared and (count > MOST_PRICES or len(_shared) > _MOST_DEVICES):
            count -= _shared.popitem(last=False)[1].price_count
        if key not in _shared:
            # A copy, because the caller can still change the mappings in its own.
            mappings = {name: dict(value) for name, value in vars(device).items() if isinstance(value, dict)}
            _shared[key] = PriceList(device.model_copy(update=mappings))
        _shared.move_to_end(key)
        return _shared[key]
