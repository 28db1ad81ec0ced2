"""What an operation in blocks reads and writes, whatever the speed of the memories."""

from functools import lru_cache
from typing import NamedTuple

from npusweep.compiler.plan.operations import BRICK_CHANNELS, Box, Operand, Operation
from npusweep.compiler.plan.work import ceil_div, round_up
from npusweep.compiler.timing.blocks.engines import Cut, Engines, cut_of

_LONGEST_PLAIN_WRITE_BYTES = 64


class Move(NamedTuple):
    """One operand's traffic."""

    # Counting what is fetched again.
    bytes: int
    # How much of a block lies side by side in memory.
    run_bytes: int
    block_bytes: int
    writes: bool
    hidden: bool


class Traffic(NamedTuple):
    cut: Cut
    # For the reads and then the write: if it is unblocked, and if it is blocked.
    moves: tuple[tuple[Move, Move], ...]
    # The blocks of pixels, each of which needs the weights, and the biases and scales of so many channels.
    fetches: int
    scale_channels: int
    # The count of blocks if the output is blocked.
    brick_blocks: float


@lru_cache(maxsize=1 << 13)
def traffic_of(operation: Operation, stripe_rows: int | None, engines: Engines) -> Traffic:
    cut, result = cut_of(operation, stripe_rows, engines), operation.write.box
    fetches = ceil_div(result.height, cut.block.height) * ceil_div(result.width, cut.block.width)
    has_scales = operation.weight_share or operation.engine == "depthwise"
    brick_blocks = cut.blocks
    if operation.engine == "elementwise":
        brick_blocks = cut.blocks * result.in_bricks().channels / result.channels
    return Traffic(
        cut,
        tuple([_moves(operation, at, cut, fetches, engines) for at in range(len(operation.reads) + 1)]),
        fetches,
        round_up(result.channels, cut.unit_channels) if has_scales else 0,
        brick_blocks,
    )


def _moves(operation: Operation, at: int, cut: Cut, fetches: int, engines: Engines) -> tuple[Move, Move]:
    writes = at == len(operation.reads)
    operand, block = (operation.write, cut.block) if writes else (operation.reads[at], cut.input_block)
    box, result = operand.box, operation.write.box
    block_bytes = Box(*map(min, block, box)).elements * operand.element_bytes
    # A scalar is part of the command.
    element_bytes = (operand.counted_bytes or operand.element_bytes) if writes or box.elements != 1 else 0
    if operation.engine == "elementwise" and engines.blocks.rereads_broadcasts:
        box = result
    pixels = box.pixels
    if at == 0 and cut.mac_cycles:
        side = engines.blocks.kernel_side
        fetches *= ceil_div(operation.kernel[0], side) * ceil_div(operation.kernel[1], side)
        if operation.engine == "product":
            fetches *= ceil_div(result.channels, cut.block.channels)
        pixels = min(box.height, cut.input_block.height) * min(box.width, cut.input_block.width) * fetches
    plain, blocked = (
        Move(
            pixels * channels * element_bytes,
            _run_bytes(operand, block, is_blocked, writes, engines),
            block_bytes,
            writes,
            operand.hidden,
        )
        for is_blocked, channels in ((False, box.channels), (True, round_up(box.channels, BRICK_CHANNELS)))
    )
    return plain, blocked


def _run_bytes(operand: Operand, block: Box, blocked: bool, writes: bool, engines: Engines) -> int:
    """Unblocked, it is written a brick at a time."""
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
