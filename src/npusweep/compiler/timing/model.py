"""`TimingModel`: all that the rest of npusweep asks of a kind of chip.

To add a kind of chip, make a folder beside this file with two modules. `keys.py` has a subclass of `Hardware`
with the chip's own keys, and `model.py` has a subclass of `TimingModel`. Then add a line to the registry in
`devices/timing_models.py`. Only `layer_cost` has to be written. The defaults of the other methods describe a
chip that runs one layer at a time, with its memory planned by the shared passes.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, ClassVar, Generic, NamedTuple, TypeVar, cast

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.plan import Group, Handover, LayoutChange, Plan
from npusweep.compiler.plan.work import Loops, Unit, Work
from npusweep.compiler.timing.cost import Access, Cost, PlacedGroup, WeightBytes
from npusweep.compiler.timing.layer import Layer
from npusweep.compiler.timing.work_times import Parts
from npusweep.devices.data_layout import DataLayout
from npusweep.devices.device import Device
from npusweep.devices.hardware import Hardware
from npusweep.devices.timing_models import TIMING_MODELS

Keys = TypeVar("Keys", bound=Hardware)


class Transfer(NamedTuple):
    """A row of the timeline that moves data for several layers at once, such as loading a context."""

    name: str
    op: str
    cost: Cost


class Event(NamedTuple):
    """One thing that takes time: a group, a conversion, a hand-over, a transfer or the fixed overhead.

    `position` is that of the group which the event belongs to. For the overhead, `what` and `position` are
    None.
    """

    what: Group | LayoutChange | Handover | Transfer | None
    position: int | None
    unit: Unit
    cost: Cost
    repeats: int = 1


@dataclass(frozen=True)
class PlanTimes:
    """The part of a plan's timing that no single group's cost shows. By default there is no such part.

    The mappings are keyed by a group's position in the plan.
    """

    # The cost of one run of each group that overlaps with others. It replaces the group's own cost.
    group_costs: Mapping[int, Cost] = field(default_factory=dict)
    transfers_before: Mapping[int, Sequence[Transfer]] = field(default_factory=dict)
    transfers_after: Mapping[int, Sequence[Transfer]] = field(default_factory=dict)
    # The number of contexts on a dataflow chip, and None on any other.
    contexts: int | None = None

    def frame_interval(self, events: Sequence[Event]) -> Parts | None:
        """Return the cycles between the frames of a steady stream, or None if they equal the latency."""
        return None


class Resource(NamedTuple):
    """A part of a chip that advice may try doubling."""

    # The resource's name, as it appears in the sentence "Double the ...".
    name: str
    # The dotted device keys that give the resource's size. Keys that the device leaves empty are skipped.
    keys: tuple[str, ...]


OFF_CHIP_BANDWIDTH = Resource("off-chip bandwidth", ("dram_bandwidth_gb_s", "weight_bandwidth_gb_s"))


class TimingModel(ABC, Generic[Keys]):
    """The timing model of one device.

    Creating an instance must be cheap, and must not read any device key before that key is needed.
    """

    # Whether frames flow through the layers as a pipeline, which runs a batch as that many frames.
    IS_PIPELINE: ClassVar[bool] = False
    # Whether `map_onto_chip` decides where activations lie, in place of the shared memory planner.
    PLACES_ACTIVATIONS: ClassVar[bool] = False

    def __init__(self, device: Device) -> None:
        self.device, self.hardware = device, cast(Keys, device.hardware)

    @property
    def overlaps_frames(self) -> bool:
        """Whether several frames are under way at once, so that throughput is not the inverse of latency."""
        return self.IS_PIPELINE or self.hardware.parallel_frames is not None

    @abstractmethod
    def layer_cost(
        self, work: Work, reads: tuple[Access, ...], writes: tuple[Access, ...], cached_bytes: float = 0
    ) -> Cost:
        """Return the cost of one run of a layer. `cached_bytes` of its weights are on chip already."""

    def group_costs(self, group: PlacedGroup, stripe_rows: int | None) -> tuple[Cost, Cost]:
        """Return the cost of a group with its weights streamed from off chip, and with them staged in SRAM.

        In a cascade, the group makes `stripe_rows` rows of output at a time.
        """
        cost = self.layer_cost(group.work, group.reads, group.writes, group.cached_bytes)
        return cost, cost

    def copy_cost(
        self, work: Work, extent: Extent, source: DataLayout, target: DataLayout, on_chip: bool
    ) -> Cost:
        """Return the cost of one pass that copies a tensor into another layout."""
        read, write = (Access(extent.bytes_in(layout), on_chip) for layout in (source, target))
        return self.layer_cost(work, (read,), (write,))

    def window_read(self, extent: Extent, layout: DataLayout, on_chip: bool, loops: Loops) -> Access | None:
        """Return how a convolution or a pooling reads its input, or None if it is one plain read."""
        return None

    def weight_bytes(self, work: Work, on_npu: bool = True) -> WeightBytes:
        """Return the size of a layer's weights as the device stores them."""
        size_bytes = work.raw_weight_bytes + work.scale_bytes
        return WeightBytes(size_bytes, size_bytes)

    def map_onto_chip(self, plan: Plan) -> Plan:
        """Run any pass that only this kind of chip needs. This method is called before layouts are chosen."""
        return plan

    def plan_times(self, plan: Plan, frames: int) -> PlanTimes:
        """Time whatever overlaps in a finished plan, when the runtime submits `frames` frames at a time."""
        return PlanTimes()

    def rival_plan(self, plan: Plan) -> tuple[str, Plan] | None:
        """Return a plan with very different times that the toolchain may choose instead, with the reason."""
        return None

    def resources(self, plan: Plan, npu_layers: Sequence[Layer]) -> Iterator[Resource]:
        """Yield the parts of the chip whose doubling might make this plan faster."""
        if any(layer.dram_bytes for layer in npu_layers):
            yield OFF_CHIP_BANDWIDTH


def timing_model(device: Device) -> TimingModel[Any]:
    """Return the timing model that the device's hardware names."""
    entry = TIMING_MODELS[device.hardware.timing]
    model: TimingModel[Any] = resolve_name(f"{entry.package}.model:{entry.model_class}")(device)
    return model
