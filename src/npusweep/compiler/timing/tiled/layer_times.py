"""Time one layer on the NPU, from its engines' time, its transfers' time, and how far the two overlap.

If `busy` is the time of the engines and the SRAM's port, and `transfer` is the time of off-chip transfers:

    cycles = max(busy, transfer) + (1 − overlap) × min(busy, transfer) + overhead
"""

from collections.abc import Callable
from functools import partial
from math import inf

from npusweep.compiler.plan.work import Tiling, Work
from npusweep.compiler.timing.cost import Access, Bound, Cost, WeightBytes
from npusweep.compiler.timing.tiled.engine_times import Compute, compute_of
from npusweep.compiler.timing.tiled.keys import TiledHardware
from npusweep.compiler.timing.tiled.tiles import tilings
from npusweep.compiler.timing.work_times import Parts, scaled, total

_UNTILED = (Tiling(),)


class LayerTimes:
    """A calculator for the cost of whole layers on one chip."""

    def __init__(self, hardware: TiledHardware, weight_bytes: Callable[[Work], WeightBytes]) -> None:
        self._hardware, self._weight_bytes = hardware, weight_bytes
        self._dram_rate = hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)
        self._weight_rate = hardware.weight_bytes_per_cycle
        self._sram_rate = hardware.sram_bytes_per_cycle or inf
        sram_bytes = hardware.sram_kib * 1024
        # Weights without a buffer of their own take half of the SRAM while a layer runs.
        self._buffer_bytes = sram_bytes if hardware.weight_buffer_kib else sram_bytes / 2
        self._weight_buffer_bytes = (hardware.weight_buffer_kib or hardware.sram_kib / 2) * 1024

    def cost(
        self,
        work: Work,
        reads: tuple[Access, ...],
        writes: tuple[Access, ...],
        cached_bytes: float = 0,
        tiling: Tiling | None = None,
    ) -> Cost:
        """Return the cost of one run of a layer, with the given tiling or else with the fastest tiling.

        `cached_bytes` of the layer's weights are on chip already.
        """
        block = self._hardware.tensor_block
        if block and work.image and work.joined_channels and work.joined_channels % block[2] == 0:
            # A tensor is a list of blocks, so joining whole blocks copies nothing.
            reads, writes, work = (), (), work._replace(elements=0)
        compute, stored_bytes = compute_of(work, self._hardware), self._weight_bytes(work).stored
        options = self._tilings(work, reads) if tiling is None else (tiling,)
        return min(
            [self._cost(work, compute, reads, writes, stored_bytes, cached_bytes, one) for one in options]
        )

    def _tilings(self, work: Work, reads: tuple[Access, ...]) -> tuple[Tiling, ...]:
        if not (work.products and reads):
            return _UNTILED
        weight_bytes = work.raw_weight_bytes
        if work.category == "recurrent":
            # Weights that the buffer can't hold are fetched again for every step.
            return _UNTILED if weight_bytes <= self._weight_buffer_bytes else (Tiling(1, work.steps),)
        if not work.weights and len(reads) > 1:
            # In a product of two activations, the second activation takes the role of the weights.
            weight_bytes = reads[1].bytes
        if reads[0].on_chip:
            return _UNTILED
        return tilings(
            work.products[-1], reads[0].bytes, weight_bytes, self._buffer_bytes, self._weight_buffer_bytes
        )

    def _cost(
        self,
        work: Work,
        compute: Compute,
        reads: tuple[Access, ...],
        writes: tuple[Access, ...],
        stored_bytes: int,
        cached_bytes: float,
        tiling: Tiling,
    ) -> Cost:
        hardware, streamed_bytes = self._hardware, stored_bytes - cached_bytes
        # The number of times that each tensor is fetched or stored.
        repeats = [1.0] * (len(reads) + len(writes))
        if work.products and reads:
            repeats[0] = tiling.input_reads
            if not work.weights and len(reads) > 1:
                repeats[1] = tiling.weight_reads
        rate = partial(hardware.work_rate, precision=work.precision)
        on_chip_bytes = off_chip_bytes = sram_cycles = staged_bytes = 0.0
        # The cycles of the tensors that always lie off chip, and of those that were spilled.
        moving = [0.0, 0.0]
        for access, times in zip((*reads, *writes), repeats, strict=True):
            # Data from off chip also passes through the SRAM's port on its way to the engines.
            sram_cycles += max(access.bytes / self._sram_rate, access.bursts * hardware.sram_burst_cycles)
            if access.on_chip:
                on_chip_bytes += access.bytes
            else:
                staged_bytes += access.bytes
                coded_bytes = access.bytes / hardware.activation_compression
                moves = times * hardware.spilled_share if access.spilled else times
                off_chip_bytes += coded_bytes * moves
                moving[access.spilled] += (
                    max(coded_bytes / self._dram_rate, access.bursts * hardware.dram_burst_cycles) * moves
                )
        weight_bytes = streamed_bytes * tiling.weight_reads + work.operand_bytes
        weight_cycles = weight_bytes / self._weight_rate / rate("weights")
        tensor_cycles, spill_cycles = moving[0] / rate("activations"), moving[1] / rate("spills")
        activation_cycles = tensor_cycles + spill_cycles
        sram_cycles /= rate("sram")

        engine_cycles = compute.cycles + compute.table_cycles
        busy = max(engine_cycles, compute.parameter_cycles, sram_cycles)
        parts = compute.parts
        if busy > engine_cycles:
            parts = (("sram" if busy == sram_cycles else "weights", busy),)
        transfer = weight_cycles + activation_cycles
        # The shorter of computing and transferring is hidden behind the longer, except for its exposed share.
        of_weights, of_activations = 1 - hardware.weight_overlap, 1 - hardware.activation_overlap
        if transfer > busy:
            exposed = weight_cycles * of_weights + activation_cycles * of_activations
            parts, of_weights, of_activations = scaled(parts, exposed / transfer), 1, 1
        overheads = self._overheads(work)
        parts += (
            ("weights", weight_cycles * of_weights),
            ("activations", tensor_cycles * of_activations),
            ("spills", spill_cycles * of_activations),
            *overheads,
        )
        cycles, overhead = total(parts), total(overheads)

        bounds: list[tuple[float, Bound]] = [
            (engine_cycles, "compute"),
            (max(weight_cycles, compute.parameter_cycles), "weights"),
            (max(activation_cycles, sram_cycles), "activations"),
            (overhead, "overhead"),
        ]
        if not hardware.weight_buffer_kib:
            staged_bytes += min(streamed_bytes, self._weight_buffer_bytes)
        dram_bytes = weight_bytes + off_chip_bytes
        sram_traffic_bytes = on_chip_bytes + stored_bytes + dram_bytes + off_chip_bytes
        return Cost(
            cycles,
            compute.cycles,
            dram_bytes,
            sram_traffic_bytes,
            staged_bytes,
            max(bounds)[1],
            tiling,
            parts,
        )

    def _overheads(self, work: Work) -> Parts:
        hardware = self._hardware
        parts: Parts = (("layer-overhead", hardware.layer_overhead_cycles * work.steps),)
        if work.category == "softmax":
            parts += (("softmax", hardware.softmax_overhead_cycles),)
        elif work.category == "matmul":
            parts += (("product-overhead", hardware.matmul_overhead_cycles),)
        elif work.category == "recurrent":
            parts = (("recurrent", total(parts) + hardware.step_overhead_cycles * work.steps),)
        return tuple([(kind, cycles / hardware.work_rate(kind, work.precision)) for kind, cycles in parts])
