"""A plan is groups of nodes in running order, and the buffers that they read and write."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import accumulate
from typing import Literal, NamedTuple

from npusweep.compiler.layout.channel_axes import ChannelAxes
from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.layout.layout_graph import Conversion, LayoutGraph, LayoutOperator
from npusweep.compiler.layout.solver import Solution
from npusweep.compiler.plan.contexts import Context
from npusweep.compiler.plan.cost_key import CostKey
from npusweep.compiler.plan.operations import Decomposition
from npusweep.compiler.plan.plan_text import plan_text
from npusweep.compiler.plan.precisions import Precisions
from npusweep.compiler.plan.tensor_index import TensorIndex
from npusweep.compiler.plan.work import Tiling, Unit, Work
from npusweep.devices.data_layout import DataLayout
from npusweep.ir.graph.compute_graph import Alternative, ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.table import plain_operator

# Whatever is off chip counts as DRAM, but for weights on a device that gives the size of its flash.
Memory = Literal["sram", "dram", "flash"]
# A quantised file has these between any two operators, but on the device they are no step at all.
_QUANTISING_STEPS = ("QuantizeLinear", "DequantizeLinear")


class LayoutChange(NamedTuple):
    """A tensor is copied into another layout, once for each time that it is written."""

    tensor: str
    source: DataLayout
    target: DataLayout
    repeats: int


class Handover(NamedTuple):
    """Tensors that cross between the host and the NPU, and whether one unit must wait for the other."""

    tensors: tuple[str, ...]
    waits: bool


class Schedule(NamedTuple):
    """How a group makes do with the SRAM that there is."""

    # In a cascade, the rows of output that it makes at a time.
    stripe_rows: int | None = None
    # The room for its weights in SRAM. Without any, each block fetches them from off chip again.
    staged_bytes: int = 0
    # Which of its inputs, outputs and scratch buffers are off chip for lack of room. Empty if none is.
    spilled: tuple[bool, ...] = ()


class Group(NamedTuple):
    """Nodes that run as one layer: a main node, and those fused after it."""

    nodes: tuple[ComputeNode, ...]
    # None if it only renames memory, as a Reshape does, and so takes no time.
    unit: Unit | None
    work: Work
    # Activations only. Weights are in `work`.
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    # Why the NPU refused it.
    fallback_reason: str | None = None
    # Why it is a layer of its own, if it is a Pad or a Concat, or with a producer makes a fusion's pattern.
    unfused_reason: str | None = None
    # A layout for each input and output that has one.
    reads: tuple[DataLayout, ...] = ()
    writes: tuple[DataLayout, ...] = ()
    # The fastest, where it is cut into tiles.
    tiling: Tiling | None = None
    # These two happen just before it runs.
    layout_changes: tuple[LayoutChange, ...] = ()
    handover: Handover | None = None
    decomposition: Decomposition | None = None
    # These two are set on a device with cascades. A cascade is the positions of its first and last group.
    schedule: Schedule | None = None
    cascade: tuple[int, int] | None = None

    @property
    def main(self) -> ComputeNode:
        return self.nodes[0]

    @property
    def is_model_io(self) -> bool:
        """Whether it stands for an input or an output of the model."""
        return isinstance(self.main.kind, kinds.Input | kinds.Output)

    @property
    def scratch(self) -> tuple[tuple[str, int], ...]:
        """The name and the size in bytes of each buffer for its intermediate results."""
        if not (self.decomposition and self.decomposition.scratch_bytes):
            return ()
        return tuple(
            (f"{self.outputs[0].name}/scratch {at}", size)
            for at, size in enumerate(self.decomposition.scratch_bytes, 1)
        )

    @property
    def is_quantising_step(self) -> bool:
        return self.unit is None and plain_operator(self.main.op) in _QUANTISING_STEPS and bool(self.inputs)

    @property
    def layout(self) -> DataLayout | None:
        """The one that it writes or, if its output has none, the one that it reads."""
        return next(iter(self.writes or self.reads), None)


class Buffer(NamedTuple):
    """The memory of an activation with its views and parts, or of one group's weights."""

    tensors: tuple[str, ...]
    # Weights count as stored, after any coding. Activations count with a blocked layout's padding.
    bytes: int
    bits: int
    memory: Memory
    # Its lifetime, as positions in the plan's groups. That of weights spans the groups that read them.
    first_group: int
    last_group: int
    # The units that touch it.
    on_npu: bool
    on_host: bool
    # The one that its first tensor is written in. Weights are arranged ahead of time, and have none.
    layout: DataLayout | None = None
    # Why an activation is not in SRAM.
    off_chip_reason: str | None = None
    # The part of the weights that stays in the weight cache between inferences.
    cached_bytes: float = 0
    # Its address, if it is in SRAM.
    offset: int | None = None
    # Inside a cascade, the rows of the tensor that it holds at a time.
    rolling_rows: int | None = None


class RefusedAlternative(NamedTuple):
    alternative: Alternative
    reason: str


class Place(NamedTuple):
    """Whether a tensor lies in SRAM, and which units read or write it."""

    on_chip: bool = False
    on_npu: bool = True
    on_host: bool = False

    @classmethod
    def of(cls, buffer: Buffer) -> Place:
        return cls(buffer.memory == "sram", buffer.on_npu, buffer.on_host)


class Convertible(NamedTuple):
    """Everything that the cost of converting one activation between layouts depends on."""

    extent: Extent
    place: Place
    # How often the activation is written. Each time, it has to be converted again.
    repeats: int


class LayoutSearch(NamedTuple):
    """The choices that a plan's layouts were picked from, and what was picked."""

    # There is one operator for each group, and each of its choices is costed in cycles.
    operators: Sequence[LayoutOperator]
    tensors: Mapping[Hashable, Convertible]
    solution: Solution
    conversions: Sequence[Conversion]


_NO_LAYOUT_SEARCH = LayoutSearch((), {}, Solution([], proven=False, cost=0, greedy_cost=0), ())


@dataclass(frozen=True)
class Plan:
    """How one device runs one graph. Each pass returns a fuller copy."""

    device_name: str = field(compare=False)
    # With the device's rewrites in place, and only the branch of each If that is timed.
    graph: ComputeGraph
    precisions: Precisions = field(repr=False)
    alternatives: tuple[Alternative, ...] = ()
    refused_alternatives: tuple[RefusedAlternative, ...] = ()
    # An inference is this many runs of the graph, each on an equal part of the model's batch.
    runs: int = 1
    axes: ChannelAxes = field(default_factory=ChannelAxes)
    groups: tuple[Group, ...] = ()
    # Each activation's size on this device, by its name.
    extents: Mapping[str, Extent] = field(default_factory=dict)
    activations: tuple[Buffer, ...] = ()
    weights: tuple[Buffer, ...] = ()
    # The plans through the other branches of Ifs. They are not timed, but the device must hold them too.
    other_paths: tuple[Plan, ...] = field(default=(), repr=False)
    # By a group's position, for the groups that find weights in the cache.
    cached_weight_bytes: Mapping[int, float] = field(default_factory=dict)
    # The room in SRAM for weights that are in use. One group's may lie in several pieces.
    staging: tuple[Buffer, ...] = ()
    # The SRAM up to the highest address in use, and the least that could hold every activation.
    arena_bytes: int = 0
    min_sram_bytes: int | None = None
    # Whether a plan with cascades had to give up anything that it would do with ample SRAM.
    short_of_sram: bool = False
    # On a dataflow chip, in the order in which they are loaded.
    contexts: tuple[Context, ...] = ()
    # These two have an entry for each group: the layouts that it could take, not yet priced, and what its
    # price depends on, if it takes time.
    layout_options: LayoutGraph = field(default_factory=LayoutGraph, repr=False)
    cost_keys: tuple[CostKey | None, ...] = field(default=(), repr=False)
    layout_search: LayoutSearch = field(default=_NO_LAYOUT_SEARCH, compare=False, repr=False)

    @property
    def paths(self) -> tuple[Plan, ...]:
        """This plan and its other paths, which together take every branch of every If."""
        return (self, *self.other_paths)

    @cached_property
    def index(self) -> TensorIndex:
        """Which group produces each activation, and which groups consume it."""
        return TensorIndex(self.groups)

    @cached_property
    def buffer_of(self) -> Mapping[str, Buffer]:
        """By an activation's name."""
        return {name: buffer for buffer in self.activations for name in buffer.tensors}

    @cached_property
    def context_count(self) -> int:
        return sum(context.parts for context in self.contexts)

    def handover_bytes(self, handover: Handover) -> int:
        return sum(self.extents[name].bytes_in(None) for name in handover.tensors)

    def live_bytes(self, memory: Memory) -> list[int]:
        """The size of the activations and staged weights that lie in this memory, while each group runs."""
        changes = [0] * (len(self.groups) + 1)
        for buffer in (*self.activations, *self.staging):
            if buffer.memory == memory:
                changes[buffer.first_group] += buffer.bytes
                changes[buffer.last_group + 1] -= buffer.bytes
        return list(accumulate(changes[:-1]))

    def __str__(self) -> str:
        return plan_text(self)
