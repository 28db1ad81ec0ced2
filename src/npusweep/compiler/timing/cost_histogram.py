"""Count a plan's identical steps together, so that the plan can be timed quickly on many similar devices."""

from collections import Counter

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Place, Plan, Schedule
from npusweep.compiler.timing.cost import PlacedGroup
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.compiler.timing.group_prices import GroupPrices
from npusweep.compiler.timing.host import Crossing, crossing_of
from npusweep.compiler.timing.work_times import Parts, WorkTimes, work_times
from npusweep.devices.data_layout import DataLayout


class CostHistogram:
    """The number of times that each distinct layer, conversion and hand-over runs in a plan.

    `work_ms` equals the timeline's `latency_work_ms` on any device that runs its layers one after another.
    """

    def __init__(self, plan: Plan, costs: CostModel) -> None:
        self._precision, self._runs = plan.precisions.main.precision, plan.runs
        self._groups: Counter[tuple[PlacedGroup, Schedule | None]] = Counter()
        self._conversions: Counter[tuple[Extent, DataLayout, DataLayout, Place]] = Counter()
        self._handovers: Counter[Crossing] = Counter()
        for position, group in enumerate(plan.groups):
            for tensor, source, target, repeats in group.layout_changes:
                place = Place.of(plan.buffer_of[tensor])
                self._conversions[plan.extents[tensor], source, target, place] += repeats
            if group.handover:
                self._handovers[crossing_of(plan, group)] += group.main.repeats
            if group.unit is not None:
                placed = costs.prices(plan, position).group
                self._groups[placed, group.schedule] += group.main.repeats

    def work_ms(self, costs: CostModel) -> WorkTimes:
        """Return the milliseconds of each kind of work in the latency."""
        hardware = costs.device.hardware
        runs = (
            *(
                (GroupPrices(placed, costs.timing).cost(how), count)
                for (placed, how), count in self._groups.items()
            ),
            *((costs.conversion(*change)[1], count) for change, count in self._conversions.items()),
            *((crossing.cost(hardware), count) for crossing, count in self._handovers.items()),
        )
        overhead: Parts = (("inference-overhead", hardware.cycles_in(hardware.overhead_us(self._precision))),)
        cycle_ms = hardware.milliseconds(self._runs)
        return work_times([*((cost.parts, count * cycle_ms) for cost, count in runs), (overhead, cycle_ms)])
