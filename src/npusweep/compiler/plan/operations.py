"""The operations that a device's compiler issues for a group: often one, sometimes thousands."""

from typing import Literal, NamedTuple

from npusweep.compiler.rounding import round_up

# `product` sums over all input channels with weights or a second activation, and `sum` without either.
EngineKind = Literal["product", "depthwise", "pooling", "sum", "elementwise", "resize", "dma"]
# What the output stage does to each element. `widen` multiplies into 32 bits, and `wide` works on them.
OutputFunction = Literal["add", "multiply", "divide", "widen", "wide", "plain"]
# `tensor` is one of the group's inputs and outputs. `state` lies where the model's inputs do.
Home = Literal["tensor", "scratch", "constant", "state"]

BRICK_CHANNELS = 16


class Box(NamedTuple):
    """A tensor as an engine sees it. Its batch is part of the height."""

    height: int
    width: int
    channels: int

    @property
    def pixels(self) -> int:
        return self.height * self.width

    @property
    def elements(self) -> int:
        return self.height * self.width * self.channels

    def in_bricks(self) -> "Box":
        return Box(self.height, self.width, round_up(self.channels, BRICK_CHANNELS))


class Operand(NamedTuple):
    """What one run of an operation reads or writes."""

    box: Box
    element_bytes: int
    home: Home = "tensor"
    # Among the group's inputs and then its outputs, or among the recipe's scratch buffers.
    slot: int = 0
    # Taken as unblocked whatever the tensor's layout, because the operation sees it in another shape.
    plain: bool = False
    # Its first and last blocks are waited for, but the rest moves while another operation works.
    hidden: bool = False
    # Written in another order than it is computed in.
    scattered: bool = False
    # The traffic of each element, where the vendor's estimate counts less than `element_bytes`.
    counted_bytes: int | None = None

    def viewed(self, box: Box) -> "Operand":
        return self._replace(box=box, plain=True)


class Operation(NamedTuple):
    engine: EngineKind
    reads: tuple[Operand, ...]
    write: Operand
    # Height, width.
    kernel: tuple[int, int] = (1, 1)
    stride: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    # Each input pixel stands for this many along each axis.
    upscale: int = 1
    functions: tuple[OutputFunction, ...] = ()
    # Whether its results pass through a look-up table.
    table: bool = False
    # The part of the group's weights that one run reads.
    weight_share: float = 0
    repeats: int = 1
    # Of its engine over each block, where its elements are wider than the group's.
    passes: int = 1

    def without_slots(self) -> "Operation":
        *reads, write = [one._replace(slot=0) if one.slot else one for one in (*self.reads, self.write)]
        return self._replace(reads=tuple(reads), write=write)

    @property
    def taps(self) -> int:
        return self.kernel[0] * self.kernel[1]

    @property
    def span(self) -> tuple[int, int]:
        """What the dilated kernel covers."""
        return (self.kernel[0] - 1) * self.dilation[0] + 1, (self.kernel[1] - 1) * self.dilation[1] + 1


class Decomposition(NamedTuple):
    operations: tuple[Operation, ...]
    # The sizes of the buffers that hold its intermediate results.
    scratch_bytes: tuple[int, ...] = ()
    # The words for what stands in for an operator that the engines lack. None if the engines have it.
    description: str | None = None
    # Whether the scratch buffers lie where the model's inputs do, whatever room the SRAM has.
    scratch_with_inputs: bool = False
    # Whether its last operations become a cascade when its scratch buffers don't all fit.
    ends_in_cascade: bool = False
