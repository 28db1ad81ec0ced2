"""Time one operation on an NPU that works in blocks.

The NPU's engines, its SRAM port and its off-chip port work in parallel, and the slowest of them sets the
time.
"""

from collections.abc import Sequence
from math import inf
from typing import NamedTuple, TypeAlias

from npusweep.compiler.plan.operations import Operation
from npusweep.compiler.timing.blocks.engines import engines_of
from npusweep.compiler.timing.blocks.keys import BlockHardware, Blocks, Port
from npusweep.compiler.timing.blocks.traffic import traffic_of
from npusweep.compiler.timing.cost import Bound, Cost
from npusweep.ir.precision import Precision

# The NPU issues commands this many blocks ahead, which hides part of the memory's latency.
_BLOCKS_AHEAD = 4
# The output stage fetches biases and scales in pieces of this size, and waits for each.
_SCALE_FETCH_BYTES = 256


# A pair of flags for an operand: whether it is on chip, and whether its layout is blocked.
OperandPlace: TypeAlias = tuple[bool, bool]


class WeightRead(NamedTuple):
    """The weights that one run of an operation reads."""

    coded_bytes: float = 0
    # The part of `coded_bytes` that is already in SRAM when the run starts.
    ready_bytes: float = 0


class _PortRates(NamedTuple):
    """The latencies of one memory port, and its rates in bytes per cycle for each kind of transfer."""

    burst_bytes: int
    read_latency_cycles: float
    write_latency_cycles: float
    rate: float
    activation_rate: float
    weight_rate: float
    scale_rate: float
    write_rate: float


class OperationTimes:
    """A calculator for the cost of single operations on one chip."""

    def __init__(self, hardware: BlockHardware) -> None:
        blocks = hardware.blocks
        self._engines = engines_of(hardware)
        self._speeds = {precision: rate * hardware.efficiency for precision, rate in hardware.rates.items()}
        self._compression, self._parameter_bytes = (
            hardware.activation_compression,
            hardware.channel_parameter_bytes,
        )
        self._overhead_cycles = hardware.layer_overhead_cycles
        self._weight_overlap, self._activation_overlap = hardware.weight_overlap, hardware.activation_overlap
        dram_rate = hardware.bytes_per_cycle(hardware.dram_bandwidth_gb_s)
        weight_rate = hardware.weight_bytes_per_cycle
        sram_rate = hardware.sram_bytes_per_cycle or inf
        # This pair is indexed by `on_chip`: the off-chip port comes first, and the SRAM's port second.
        self._memories = (
            _port_rates(blocks.off_chip, dram_rate, blocks),
            _port_rates(blocks.sram, sram_rate, blocks),
        )
        self._weight_memory = _port_rates(blocks.off_chip, weight_rate, blocks)

    def costs(
        self,
        operation: Operation,
        places: Sequence[OperandPlace],
        weights: WeightRead,
        stripe_rows: int | None,
        precision: Precision,
    ) -> tuple[Cost, Cost]:
        """Return the cost of one run with its weights fetched for each block, and with them staged in SRAM.

        Staged weights are copied into SRAM once. `places` has an entry for each read, and then one for the
        write.
        """
        traffic = traffic_of(operation, stripe_rows, self._engines)
        blocking, fetches, speed = traffic.blocking, traffic.fetches, self._speeds[precision]
        blocks = traffic.brick_blocks if places[-1][1] else blocking.blocks
        off_chip, sram = memories = self._memories
        # Each list is indexed by `on_chip`. They hold the bytes moved, and the cycles of the whole port, of
        # its reads and of its writes.
        moved_bytes, port_cycles, read_cycles, write_cycles = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]
        first_block_cycles = last_block_cycles = 0.0
        shortest_wait = inf
        for by_layout, (on_chip, blocked) in zip(traffic.operands, places, strict=True):
            operand, port = by_layout[blocked], memories[on_chip]
            size_bytes = operand.bytes if on_chip else operand.bytes / self._compression
            burst_factor = port.burst_bytes / operand.run_bytes if port.burst_bytes > operand.run_bytes else 1
            moved_bytes[on_chip] += size_bytes
            port_bytes = 0 if operand.hidden else size_bytes * burst_factor
            port_cycles[on_chip] += port_bytes / port.rate
            wait = port.write_latency_cycles if operand.writes else port.read_latency_cycles
            block_cycles = wait + operand.block_bytes * burst_factor / port.rate
            if operand.writes:
                write_cycles[on_chip] += port_bytes / port.write_rate
                last_block_cycles = block_cycles
            else:
                read_cycles[on_chip] += port_bytes / port.activation_rate
                first_block_cycles = max(first_block_cycles, block_cycles)
            shortest_wait = min(shortest_wait, wait)
        activation_cycles = max(*port_cycles, *read_cycles, *write_cycles)

        source, overhead = self._weight_memory, self._overhead_cycles
        coded_bytes, ready_bytes = weights
        decoded_bytes, waiting_bytes = coded_bytes * fetches, max(0.0, coded_bytes - ready_bytes)
        scale_bytes = traffic.scale_channels * self._parameter_bytes * fetches
        mac_cycles, output_cycles = blocking.mac_cycles, blocking.output_cycles
        engine_cycles = max(mac_cycles, output_cycles) * blocks / speed
        overlap = self._weight_overlap if coded_bytes else self._activation_overlap
        other_bounds: tuple[tuple[float, Bound], ...] = (
            (engine_cycles, "compute"),
            (activation_cycles, "activations"),
            (overhead + (first_block_cycles + last_block_cycles if mac_cycles else 0), "overhead"),
        )

        costs = []
        for staged in (False, True) if coded_bytes else (False,):
            fetched_bytes = waiting_bytes if staged else waiting_bytes * fetches
            fetch_cycles = (fetched_bytes + scale_bytes) / source.rate
            weight_cycles = max(
                fetched_bytes / (source.activation_rate if staged else source.weight_rate),
                scale_bytes / source.scale_rate,
                fetch_cycles,
                decoded_bytes / sram.weight_rate if staged else 0,
            )
            staged_bytes = decoded_bytes + fetched_bytes if staged else 0
            scale_latency = (sram if staged else off_chip).read_latency_cycles if scale_bytes else 0
            scale_wait = scale_latency * blocking.block.channels * self._parameter_bytes / _SCALE_FETCH_BYTES
            macs, outputs = mac_cycles / speed, max(output_cycles / speed, scale_wait)
            busy = max(
                _pipeline_cycles(blocks, macs, outputs, first_block_cycles, last_block_cycles, shortest_wait),
                port_cycles[True] + staged_bytes / sram.rate,
                read_cycles[True],
                write_cycles[True],
            )
            transfer = max(
                port_cycles[False] + fetch_cycles, read_cycles[False], write_cycles[False], weight_cycles
            )
            cycles = max(busy, transfer) + (1 - overlap) * min(busy, transfer) + overhead
            weight_bound: tuple[float, Bound] = max(weight_cycles, scale_wait * blocks), "weights"
            _, bound = max(weight_bound, *other_bounds)
            dram_bytes = moved_bytes[False] + fetched_bytes + scale_bytes
            costs.append(Cost(cycles, engine_cycles, dram_bytes, moved_bytes[True] + staged_bytes, 0, bound))
        return costs[0], costs[-1]

    def within_bandwidths(self, total: Cost) -> Cost:
        """Return the total cost of overlapping operations, raised to at least the time of their traffic.

        Traffic that is hidden behind another operation still has to pass through a port.
        """
        off_chip, sram = self._memories
        port_cycles = max(total.dram_bytes / off_chip.rate, total.sram_traffic_bytes / sram.rate)
        if total.cycles >= port_cycles:
            return total
        return total._replace(cycles=port_cycles, bound="activations")


def _port_rates(port: Port, rate: float, blocks: Blocks) -> _PortRates:
    def capped(latency_cycles: float, *in_flight_bytes: float | None) -> float:
        return min([rate, *(size / latency_cycles for size in in_flight_bytes if size and latency_cycles)])

    streams = blocks.streams
    activations, weights, scales = (
        capped(port.read_latency_cycles, port.read_bytes_in_flight, stream)
        for stream in (streams.activations, streams.weights, streams.scales)
    )
    writes = capped(port.write_latency_cycles, port.write_bytes_in_flight)
    return _PortRates(
        port.burst_bytes,
        port.read_latency_cycles,
        port.write_latency_cycles,
        rate,
        activations,
        weights,
        scales,
        writes,
    )


def _pipeline_cycles(
    blocks: float, macs: float, outputs: float, load: float, store: float, shared_wait: float
) -> float:
    """Return the cycles for all blocks to pass through loading, the MACs, the output stage and storing.

    These four steps overlap, each working on a different block.
    """
    if not macs:
        return max(outputs, (max(load, store) + outputs) / _BLOCKS_AHEAD) * blocks
    issue = ((max(load, store) - shared_wait if blocks > 1 else 0) + macs + outputs) / _BLOCKS_AHEAD
    slower, faster = (macs, outputs) if macs > outputs else (outputs, macs)
    return load + max(slower, issue) * blocks + max(faster, issue) + store
