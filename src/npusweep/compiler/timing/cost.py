"""The types that timing models take and return."""

from collections.abc import Sequence
from math import fsum
from typing import Literal, NamedTuple

from npusweep.compiler.plan.operations import Decomposition, Operand, Operation
from npusweep.compiler.plan.work import Tiling, Work
from npusweep.compiler.timing.work_times import Parts, main_kind, work_times
from npusweep.devices.hardware import Hardware
from npusweep.devices.work_kinds import WorkKind

Bound = Literal["compute", "weights", "activations", "overhead"]
_BOUND_KINDS: dict[Bound, WorkKind] = {
    "weights": "weights",
    "activations": "activations",
    "overhead": "layer-overhead",
}


class Access(NamedTuple):
    """A layer's read or write of one tensor: its size in its layout, and whether it is in SRAM."""

    bytes: int
    on_chip: bool = False
    # Whether the tensor is off chip only for lack of room.
    spilled: bool = False
    # The number of separate short bursts, if the layout prevents one long contiguous read. Otherwise it is 0.
    bursts: int = 0


class Cost(NamedTuple):
    """The cost of one run of a layer. Cycles are those of the NPU's clock, even for a layer on the host."""

    cycles: float
    compute_cycles: float = 0
    dram_bytes: float = 0
    sram_traffic_bytes: float = 0
    # The SRAM needed for the tiles of the tensors and weights that are off chip.
    buffer_bytes: float = 0
    bound: Bound = "overhead"
    tiling: Tiling = Tiling()
    # The kinds of work that `cycles` consists of. Work that is hidden behind other work has no part.
    parts: Parts = ()

    def then(self, other: "Cost") -> "Cost":
        """Return the cost of this run followed by `other`. The bound is that of the longer run."""
        return Cost(
            self.cycles + other.cycles,
            self.compute_cycles + other.compute_cycles,
            self.dram_bytes + other.dram_bytes,
            self.sram_traffic_bytes + other.sram_traffic_bytes,
            max(self.buffer_bytes, other.buffer_bytes),
            max(self, other).bound,
            parts=self.parts + other.parts,
        )

    def rated(self, work: Work, hardware: Hardware) -> "Cost":
        """Apply the device's work rates, unless the timing model has done so and has named the parts.

        The whole layer then counts as the kind of work that bounds it.
        """
        if self.parts or not self.cycles:
            return self
        kind = _BOUND_KINDS.get(self.bound) or main_kind(work)
        cycles = self.cycles / hardware.work_rate(kind, work.precision)
        return Cost(cycles, min(cycles, self.compute_cycles), *self[2:-1], ((kind, cycles),))


FREE = Cost(0)


class WeightBytes(NamedTuple):
    """The size of a layer's weights on a device."""

    # The size of the weights alone, after any compression.
    coded: float
    # The size of the weights together with each output channel's bias and scale.
    stored: int


class PlacedGroup(NamedTuple):
    """A group with its layouts chosen: everything that its cost depends on, apart from its stripes."""

    work: Work
    decomposition: Decomposition | None
    on_host: bool
    # There is one access for each of the group's inputs, then each output, and then each scratch buffer.
    accesses: tuple[Access, ...]
    # For each input and output of a decomposed group, whether its layout is blocked.
    blocked: tuple[bool, ...]
    input_count: int
    # The number of inputs and outputs together.
    tensor_count: int
    # The bytes of the group's weights that are already in the weight cache.
    cached_bytes: float

    @property
    def reads(self) -> tuple[Access, ...]:
        return self.accesses[: self.input_count]

    @property
    def writes(self) -> tuple[Access, ...]:
        return self.accesses[self.input_count : self.tensor_count]

    def access_to(self, operand: Operand, io_on_chip: bool) -> Access:
        """Return the access to the whole buffer that holds an operand of one of the group's operations."""
        if operand.home == "tensor":
            return self.accesses[operand.slot]
        if operand.home == "scratch":
            return self.accesses[self.tensor_count + operand.slot]
        return Access(0, operand.home == "state" and io_on_chip)


def total_cost(costs: Sequence[Cost], operations: Sequence[Operation]) -> Cost:
    """Add up the costs of a group's operations. The bound is that of the operation that takes longest."""
    repeats = [operation.repeats for operation in operations]
    if repeats == [1]:
        return costs[0]
    runs = list(zip(costs, repeats, strict=True))
    longest, _ = max(runs, key=lambda run: run[0].cycles * run[1])
    return Cost(
        fsum(cost.cycles * count for cost, count in runs),
        fsum(cost.compute_cycles * count for cost, count in runs),
        fsum(cost.dram_bytes * count for cost, count in runs),
        fsum(cost.sram_traffic_bytes * count for cost, count in runs),
        max(cost.buffer_bytes for cost in costs),
        longest.bound,
        parts=tuple(work_times((cost.parts, count) for cost, count in runs).items()),
    )
