"""The values that cost models take and give."""

from collections.abc import Sequence
from math import fsum
from typing import Literal, NamedTuple

from npusweep.compiler.plan.operations import Decomposition, Operand, Operation
from npusweep.compiler.plan.work import Tiling, Work

Bound = Literal["compute", "weights", "activations", "overhead"]


class Access(NamedTuple):
    """A tensor that a layer reads or writes, as it lies in memory."""

    bytes: int
    on_chip: bool = False
    # Separate short reads, where the layout doesn't let one burst follow on from the last.
    bursts: int = 0


class Cost(NamedTuple):
    """One run of a layer. Cycles are the NPU clock's, on the host too."""

    cycles: float
    compute_cycles: float = 0
    dram_bytes: float = 0
    sram_traffic_bytes: float = 0
    # On-chip room for the tiles of what lives off chip.
    buffer_bytes: float = 0
    bound: Bound = "overhead"
    tiling: Tiling = Tiling()

    def then(self, other: "Cost") -> "Cost":
        """One after the other, with the bound of the longer."""
        return Cost(
            self.cycles + other.cycles,
            self.compute_cycles + other.compute_cycles,
            self.dram_bytes + other.dram_bytes,
            self.sram_traffic_bytes + other.sram_traffic_bytes,
            max(self.buffer_bytes, other.buffer_bytes),
            max(self, other).bound,
        )


FREE = Cost(0)


class WeightBytes(NamedTuple):
    """The size of a layer's weights on a device."""

    # The weights alone, after any compression.
    coded: float
    # The weights together with each output channel's bias and scale.
    stored: int


class PlacedGroup(NamedTuple):
    """A group with its layouts chosen: everything that its cost depends on, apart from its stripes."""

    work: Work
    decomposition: Decomposition | None
    on_host: bool
    # These are the group's inputs, then its outputs, then its scratch buffers.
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

    def is_on_chip(self, operand: Operand, io_on_chip: bool) -> bool:
        """Return whether an operand of one of the group's operations lies in SRAM."""
        if operand.home == "tensor":
            return self.accesses[operand.slot].on_chip
        if operand.home == "scratch":
            return self.accesses[self.tensor_count + operand.slot].on_chip
        return operand.home == "state" and io_on_chip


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
    )
