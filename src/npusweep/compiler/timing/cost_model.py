"""The costs of a plan's groups and conversions on one device. Both the passes and the timeline use them."""

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.cost_key import CostKey
from npusweep.compiler.plan.plan import Place, Plan
from npusweep.compiler.plan.work import Unit
from npusweep.compiler.reuse import Reuse
from npusweep.compiler.timing.conversions import conversion_cost
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.group_prices import GroupPrices, PricesByLayout
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device


class CostModel:
    """The memo of one device's costs. It serves every plan that is tried while one graph is compiled."""

    def __init__(self, device: Device, *, reused: Reuse | None = None) -> None:
        """Create an empty memo.

        `reused` holds passes' results for another device, to use where the devices agree.
        """
        self.device, self.timing = device, timing_model(device)
        self.reused = Reuse(device, reused)
        self._by_cost_key: dict[tuple[CostKey, float], PricesByLayout] = {}
        self._conversions: dict[tuple[Extent, DataLayout, DataLayout, Place], tuple[Unit, Cost]] = {}

    def prices_of(self, cost_key: CostKey, cached_bytes: float = 0) -> PricesByLayout:
        """Return the prices of a group with this cost key and with `cached_bytes` of weights on chip."""
        if (prices := self._by_cost_key.get(key := (cost_key, cached_bytes))) is None:
            prices = self._by_cost_key[key] = PricesByLayout(cost_key, cached_bytes, self.timing)
        return prices

    def prices_by_layout(self, plan: Plan, position: int) -> PricesByLayout:
        """Return the prices in all layouts of the group at this position.

        The group must be one that takes time.
        """
        cost_key = plan.cost_keys[position]
        assert cost_key, "the group takes no time"
        return self.prices_of(cost_key, plan.cached_weight_bytes.get(position, 0))

    def prices(self, plan: Plan, position: int) -> GroupPrices:
        """Return the prices of the group at this position, in the layouts that the plan gives it."""
        group = plan.groups[position]
        return self.prices_by_layout(plan, position).in_layouts(group.reads, group.writes)

    def conversion(
        self, extent: Extent, source: DataLayout, target: DataLayout, place: Place
    ) -> tuple[Unit, Cost]:
        """Return the unit that converts an activation between two layouts, and the cost of one conversion."""
        if (found := self._conversions.get(key := (extent, source, target, place))) is None:
            found = self._conversions[key] = conversion_cost(*key, self.timing)
        return found
