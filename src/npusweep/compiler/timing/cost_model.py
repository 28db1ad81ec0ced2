"""What a plan's groups and conversions cost on a device. The compiler asks this, and so does the timeline."""

from npusweep.compiler.plan.plan import Plan
from npusweep.compiler.plan.work import Unit
from npusweep.compiler.reuse import Reuse
from npusweep.compiler.timing.conversions import Place
from npusweep.compiler.timing.cost import Cost
from npusweep.compiler.timing.group_prices import GroupPrices
from npusweep.compiler.timing.price_list import PriceList, WorkloadPrices, shared_price_list
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device


class CostModel:
    """Answers are remembered, so one model serves every plan that is tried for its device."""

    def __init__(self, device: Device, *, shared: bool = False, like: "CostModel | None" = None) -> None:
        """`shared` prices outlive the model, for later ones of an equal device.

        What was compiled with `like` is reused, as far as the differences between the two devices allow.
        """
        self.device = device
        self.price_list = shared_price_list(device) if shared else PriceList(device)
        self.npu = self.price_list.processors.npu
        self.reused: Reuse = Reuse(device, like.reused if like else None)

    def workload_prices(self, plan: Plan, position: int) -> WorkloadPrices:
        workload = plan.workloads[position]
        assert workload, "the group takes no time"
        return self.price_list.of(workload, plan.cached_weight_bytes.get(position, 0))

    def prices(self, plan: Plan, position: int) -> GroupPrices:
        """Of a group that takes time, in the layouts that it has."""
        group = plan.groups[position]
        return self.workload_prices(plan, position).in_layouts(group.reads, group.writes)

    def conversion_cost(
        self, plan: Plan, tensor: str, source: DataLayout, target: DataLayout
    ) -> tuple[Unit, Cost]:
        """The unit that converts an activation between these layouts, and what that costs once."""
        return self.price_list.conversion(
            plan.extents[tensor], source, target, Place.of(plan.buffer_of[tensor])
        )
