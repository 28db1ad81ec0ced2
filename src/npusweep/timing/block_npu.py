"""The time of one operation on an NPU that works in blocks.

Its engines, its SRAM port and its off-chip port work side by side, and the slowest decides.
"""

from math import inf
from typing import NamedTuple

from npusweep.devices.blocks import Blocks, Port
from npusweep.devices.device import Device
from npusweep.plan.operations import BRICK_CHANNELS, Box, Operand, Operation
from npusweep.plan.work import ceil_div, round_up
from npusweep.timing.block_engines import Cut, cut_of
from npusweep.timing.cost import Bound, Cost

# Commands for blocks are issued this far ahead, which hides that much of a wait for memory.
_BLOCKS_AHEAD = 4
# The output stage fetches biases and scales in pieces of this size, and waits for each.
_SCALE_FETCH_BYTES = 256
_LONGEST_PLAIN_WRITE_BYTES = 64


class Place(NamedTuple):
    on_chip: bool
    blocked: bool


class Weights(NamedTuple):
    """What one run reads. Staged weights are copied to SRAM once, where others are fetched for each block."""

    coded_bytes: float = 0
    staged: bool = False
    # The part that is in SRAM when the run starts.
    ready_bytes: float = 0


class _Memory(NamedTuple):
    """Rates are in bytes per cycle."""

    port: Port
    rate: float
    activation_rate: float
    weight_rate: float
    scale_rate: float
    write_rate: float


class BlockNpu:
    def __init__(self, device: Device, blocks: Blocks) -> None:
        self._device, self._blocks = device, blocks
        dram_rate = device.bytes_per_cycle(device.dram_bandwidth_gb_s)
        weight_rate = device.bytes_per_cycle(device.weight_bandwidth_gb_s or device.dram_bandwidth_gb_s)
        sram_rate = device.sram_bytes_per_cycle or inf
        # By `on_chip`.
        self._memories = (
            _memory(blocks.off_chip, dram_rate, blocks),
            _memory(blocks.sram, sram_rate, blocks),
        )
        self._weight_memory = _memory(blocks.off_chip, weight_rate, blocks)
        self._cuts: dict[tuple[Operation, int | None], Cut] = {}

    def cost(
        self,
        operation: Operation,
        places: tuple[Place, ...],
        weights: Weights,
        stripe_rows: int | None,
        speed: float,
    ) -> Cost:
        """One run. `places` has the reads and then the write; `speed` scales the engines' rates."""
        if (cut := self._cuts.get((operation, stripe_rows))) is None:
            cut = self._cuts[operation, stripe_rows] = cut_of(
                operation, stripe_rows, self._device, self._blocks
            )
        result = operation.write.box
        if places[-1].blocked and operation.engine == "elementwise":
            cut = cut._replace(blocks=cut.blocks * result.in_bricks().channels / result.channels)
        off_chip, sram = self._memories
        # By `on_chip`: the bytes moved, and the cycles of the whole port, of its reads and of its writes.
        moved_bytes, port_cycles, read_cycles, write_cycles = [0.0, 0.0], [0.0, 0.0], [0.0, 0.0], [0.0, 0.0]
        first_block_cycles = last_block_cycles = 0.0
        shortest_wait = inf
        for at, (operand, place) in enumerate(zip((*operation.reads, operation.write), places, strict=True)):
            writes, memory = at == len(operation.reads), self._memories[place.on_chip]
            block = cut.block if writes else cut.input_block
            size_bytes: float = self._elements(operation, at, cut, place.blocked) * operand.element_bytes
            if not place.on_chip:
                size_bytes /= self._device.activation_compression
            stretch = max(1, memory.port.burst_bytes / self._run_bytes(operand, block, place.blocked, writes))
            moved_bytes[place.on_chip] += size_bytes
            if operand.hidden:
                size_bytes = 0
            port_cycles[place.on_chip] += size_bytes * stretch / memory.rate
            block_cycles = (
                Box(*map(min, block, operand.box)).elements * operand.element_bytes * stretch / memory.rate
            )
            if writes:
                write_cycles[place.on_chip] += size_bytes * stretch / memory.write_rate
                wait = memory.port.write_latency_cycles
                last_block_cycles = wait + block_cycles
            else:
                read_cycles[place.on_chip] += size_bytes * stretch / memory.activation_rate
                wait = memory.port.read_latency_cycles
                first_block_cycles = max(first_block_cycles, wait + block_cycles)
            shortest_wait = min(shortest_wait, wait)
        activation_cycles = max(*port_cycles, *read_cycles, *write_cycles)

        source = self._weight_memory
        fetches = ceil_div(result.height, cut.block.height) * ceil_div(result.width, cut.block.width)
        decoded_bytes, scale_bytes = weights.coded_bytes * fetches, 0.0
        if operation.weight_share or operation.engine == "depthwise":
            scale_bytes = (
                round_up(result.channels, cut.unit_channels) * self._device.channel_parameter_bytes * fetches
            )
        waiting_bytes = max(0.0, weights.coded_bytes - weights.ready_bytes)
        fetched_bytes = waiting_bytes * (1 if weights.staged else fetches)
        weight_cycles = max(
            fetched_bytes / (source.activation_rate if weights.staged else source.weight_rate),
            scale_bytes / source.scale_rate,
            (fetched_bytes + scale_bytes) / source.rate,
        )
        port_cycles[False] += (fetched_bytes + scale_bytes) / source.rate
        if weights.staged:
            port_cycles[True] += (decoded_bytes + fetched_bytes) / sram.rate
            weight_cycles = max(weight_cycles, decoded_bytes / sram.weight_rate)

        compute_cycles = (cut.mac_cycles or cut.output_cycles) * cut.blocks / speed
        scale_latency = (sram if weights.staged else off_chip).port.read_latency_cycles if scale_bytes else 0
        scale_wait = (
            scale_latency * cut.block.channels * self._device.channel_parameter_bytes / _SCALE_FETCH_BYTES
        )
        busy = _pipeline_cycles(cut, speed, scale_wait, first_block_cycles, last_block_cycles, shortest_wait)
        busy = max(busy, port_cycles[True], read_cycles[True], write_cycles[True])
        transfer = max(port_cycles[False], read_cycles[False], write_cycles[False], weight_cycles)
        overlap = self._device.weight_overlap if weights.coded_bytes else self._device.activation_overlap
        overhead = self._device.layer_overhead_cycles
        cycles = max(busy, transfer) + (1 - overlap) * min(busy, transfer) + overhead

        engine_cycles = max(compute_cycles, cut.output_cycles * cut.blocks / speed)
        bounds: list[tuple[float, Bound]] = [
            (engine_cycles, "compute"),
            (max(weight_cycles, scale_wait * cut.blocks), "weights"),
            (activation_cycles, "activations"),
            (overhead + (first_block_cycles + last_block_cycles if cut.mac_cycles else 0), "overhead"),
        ]
        sram_traffic_bytes = moved_bytes[True] + (decoded_bytes + fetched_bytes if weights.staged else 0)
        dram_bytes = moved_bytes[False] + fetched_bytes + scale_bytes
        return Cost(cycles, engine_cycles, dram_bytes, sram_traffic_bytes, bound=max(bounds)[1])

    def _elements(self, operation: Operation, at: int, cut: Cut, blocked: bool) -> int:
        """How many of an operand's elements are moved, counting those that are fetched again."""
        result = operation.write.box
        box = operation.reads[at].box if at < len(operation.reads) else result
        if at < len(operation.reads) and box.elements == 1:
            # A scalar is part of the command.
            return 0
        if operation.engine == "elementwise" and self._blocks.rereads_broadcasts:
            box = result
        channels = round_up(box.channels, BRICK_CHANNELS) if blocked else box.channels
        if at or not cut.mac_cycles:
            return box.pixels * channels
        side = self._blocks.kernel_side
        fetches = ceil_div(result.height, cut.block.height) * ceil_div(result.width, cut.block.width)
        fetches *= ceil_div(operation.kernel[0], side) * ceil_div(operation.kernel[1], side)
        if operation.engine == "product":
            fetches *= ceil_div(result.channels, cut.block.channels)
        return (
            min(box.height, cut.input_block.height)
            * min(box.width, cut.input_block.width)
            * channels
            * fetches
        )

    def _run_bytes(self, operand: Operand, block: Box, blocked: bool, writes: bool) -> int:
        """How much of a block lies side by side in memory. Unblocked, it is written a brick at a time."""
        brick = BRICK_CHANNELS * (self._device.cores if writes else 1)
        if blocked and not operand.scattered:
            return brick * block.width * operand.element_bytes
        if operand.scattered:
            return self._blocks.transposed_run_bytes
        channels = round_up(block.channels, self._device.array.input_channels or 1)
        if channels == operand.box.channels * operand.element_bytes and not (
            writes and channels > BRICK_CHANNELS
        ):
            return channels * block.width * operand.element_bytes
        if writes:
            return min(min(brick, channels) * operand.element_bytes, _LONGEST_PLAIN_WRITE_BYTES)
        return channels * operand.element_bytes


def _memory(port: Port, rate: float, blocks: Blocks) -> _Memory:
    def capped(latency_cycles: float, *in_flight_bytes: float | None) -> float:
        return min([rate, *(size / latency_cycles for size in in_flight_bytes if size and latency_cycles)])

    streams = blocks.streams
    activations, weights, scales = (
        capped(port.read_latency_cycles, port.read_bytes_in_flight, stream)
        for stream in (streams.activations, streams.weights, streams.scales)
    )
    writes = capped(port.write_latency_cycles, port.write_bytes_in_flight)
    return _Memory(port, rate, activations, weights, scales, writes)


def _pipeline_cycles(
    cut: Cut, speed: float, scale_wait: float, load: float, store: float, shared_wait: float
) -> float:
    """Blocks pass through loading, the MACs, the output stage and storing, each stage with the next block."""
    macs, outputs = cut.mac_cycles / speed, max(cut.output_cycles / speed, scale_wait)
    if not macs:
        return max(outputs, (max(load, store) + outputs) / _BLOCKS_AHEAD) * cut.blocks
    issue = ((max(load, store) - shared_wait if cut.blocks > 1 else 0) + macs + outputs) / _BLOCKS_AHEAD
    slower, faster = sorted((max(macs, issue), max(outputs, issue)), reverse=True)
    return load + slower * cut.blocks + faster + store
