"""The values that cost models take and give."""

from typing import Literal, NamedTuple

from npusweep.compiler.plan.work import Tiling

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
