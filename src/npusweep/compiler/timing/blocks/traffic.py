"""Count the bytes that an operation reads and writes block by block. The memories' speeds play no part."""

from functools import lru_cache
from typing import NamedTuple

from npusweep.compiler.plan.operations import BRICK_CHANNELS, Box, Operand, Operation
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.compiler.timing.blocks.engines import Blocking, EngineKeys, blocking_of

_LONGEST_PLAIN_WRITE_BYTES = 64


class OperandTraffic(NamedTuple):
    """The memory traffic of one operand of an operation."""

    # The total bytes moved, including the data that is fetched more than once.
    bytes: int
    # The length of each contiguous run of a block in memory.
    run_bytes: int
    block_bytes: int
    writes: bool
    hidden: bool


class Traffic(NamedTuple):
    blocking: Blocking
    # For each read and then the write, a pair: the traffic if the operand is unblocked, and if it is blocked.
    operands: tuple[tuple[OperandTraffic, OperandTraffic], ...]
    # The number of blocks of pixels. Each of them fetches the weights again.
    fetches: int
    # The number of channels whose biases and scales each block of pixels fetches.
    scale_channels: int
    # The number of blocks if the output's layout is blocked, which pads its channels to whole bricks.
    brick_blocks: float


@lru_cache(maxsize=1 << 13)
def traffic_of(operation: Operation, stripe_rows: int | None, engines: EngineKeys) -> Traffic:
    blocking, result = blocking_of(operation, stripe_rows, engines), operation.write.box
    fetches = ceil_div(result.height, blocking.block.height) * ceil_div(result.width, blocking.block.width)
    has_scales = operation.weight_share or operation.engine == "depthwise"
    brick_blocks = blocking.blocks
    if operation.engine == "elementwise":
        brick_blocks = blocking.blocks * result.in_bricks().channels / result.channels
    return Traffic(
        blocking,
        tuple(
            [
                _operand_traffic(operation, at, blocking, fetches, engines)
                for at in range(len(operation.reads) + 1)
            ]
        ),
        fetches,
        round_up(result.channels, blocking.unit_channels) if has_scales else 0,
        brick_blocks,
    )


def _operand_traffic(
    operation: Operation, at: int, blocking: Blocking, fetches: int, engines: EngineKeys
) -> tuple[OperandTraffic, OperandTraffic]:
    writes = at == len(operation.reads)
    operand, block = (
        (operation.write, blocking.block) if writes else (operation.reads[at], blocking.input_block)
    )
    box, result = operand.box, operation.write.box
    block_bytes = Box(*map(min, block, box)).elements * operand.element_bytes
    # A scalar operand is part of the command, so it causes no traffic.
    element_bytes = (operand.counted_bytes or operand.element_bytes) if writes or box.elements != 1 else 0
    if operation.engine == "elementwise" and engines.blocks.rereads_broadcasts:
        box = result
    pixels = box.pixels
    if at == 0 and blocking.mac_cycles:
        side = engines.blocks.kernel_side
        fetches *= ceil_div(operation.kernel[0], side) * ceil_div(operation.kernel[1], side)
        if operation.engine == "product":
            fetches *= ceil_div(result.channels, blocking.block.channels)
        pixels = (
            min(box.height, blocking.input_block.height)
            * min(box.width, blocking.input_block.width)
            * fetches
        )
    plain, blocked = (
        OperandTraffic(
            pixels * channels * element_bytes,
            _run_bytes(operand, block, is_blocked, writes, engines),
            block_bytes,
            writes,
            operand.hidden,
        )
        for is_blocked, channels in ((False, box.channels), (True, round_up(box.channels, BRICK_CHANNELS)))
    )
    return plain, blocked


def _run_bytes(operand: Operand, block: Box, blocked: bool, writes: bool, engines: EngineKeys) -> int:
    """Return the length of an operand's contiguous runs.

    An unblocked output is written one brick at a time.
    """
    if operand.scattered:
        return engines.blocks.transposed_run_bytes
    brick = BRICK_CHANNELS * (engines.cores if writes else 1)
    if blocked:
        return brick * block.width * operand.element_bytes
    channels = round_up(block.channels, engines.array.input_channels or 1)
    if channels == operand.box.channels * operand.element_bytes and not (
        writes and channels > BRICK_CHANNELS
    ):
        return channels * block.width * operand.element_bytes
    if writes:
        return min(min(brick, channels) * operand.element_bytes, _LONGEST_PLAIN_WRITE_BYTES)
    return channels * operand.element_bytes
