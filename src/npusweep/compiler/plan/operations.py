"""The hardware operations that a toolchain issues for one group: often one, and sometimes thousands."""

from typing import Literal, NamedTuple

from npusweep.compiler.rounding import round_up

# The engine that runs an operation. `product` multiplies by weights or by a second activation and sums over
# all input channels. `sum` sums over the channels without multiplying.
EngineKind = Literal["product", "depthwise", "pooling", "sum", "elementwise", "resize", "dma"]
# The function that the NPU's output stage applies to each element. `widen` is a multiplication with a 32-bit
# result, and `wide` is any arithmetic on 32-bit values.
OutputFunction = Literal["add", "multiply", "divide", "widen", "wide", "plain"]
# Where an operand is stored. `tensor` is one of the group's inputs or outputs. `state` is a recurrent layer's
# state, which is in the same memory as the model's inputs.
Home = Literal["tensor", "scratch", "constant", "state"]

# A brick is the unit in which a blocked layout stores channels, as on an Ethos-U.
BRICK_CHANNELS = 16


class Box(NamedTuple):
    """The three dimensions that an engine sees of a tensor. The batch is folded into the height."""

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
    """A tensor, or a part of one, that one run of an operation reads or writes."""

    box: Box
    element_bytes: int
    home: Home = "tensor"
    # The operand's index in the group's inputs followed by its outputs, or in the group's scratch buffers.
    slot: int = 0
    # Whether the operand counts as unblocked whatever its tensor's layout, because the operation sees the
    # tensor in another shape.
    plain: bool = False
    # Whether the operand's transfer overlaps with another operation, so that only its first and last blocks
    # are waited for.
    hidden: bool = False
    # Whether the elements are written in a different order from the order in which they are computed.
    scattered: bool = False
    # The bytes of traffic per element, if the vendor's estimate counts fewer than `element_bytes`.
    counted_bytes: int | None = None

    def viewed(self, box: Box) -> "Operand":
        """Return the same operand seen in another shape, which makes it unblocked."""
        return self._replace(box=box, plain=True)


class Operation(NamedTuple):
    """One command to one of the NPU's engines, which runs `repeats` times."""

    engine: EngineKind
    reads: tuple[Operand, ...]
    write: Operand
    # The kernel, the stride and the dilation are each given as (height, width).
    kernel: tuple[int, int] = (1, 1)
    stride: tuple[int, int] = (1, 1)
    dilation: tuple[int, int] = (1, 1)
    # The engine enlarges its input by this factor along both axes as it reads.
    upscale: int = 1
    functions: tuple[OutputFunction, ...] = ()
    # Whether the results pass through a look-up table.
    table: bool = False
    # The share of the group's weights that one run of the operation reads.
    weight_share: float = 0
    repeats: int = 1
    # The number of passes that the engine makes over each block. It is more than 1 if the operation's
    # elements are wider than the group's.
    passes: int = 1

    def without_slots(self) -> "Operation":
        *reads, write = [one._replace(slot=0) if one.slot else one for one in (*self.reads, self.write)]
        return self._replace(reads=tuple(reads), write=write)

    @property
    def taps(self) -> int:
        return self.kernel[0] * self.kernel[1]

    @property
    def span(self) -> tuple[int, int]:
        """The height and width of the input area that the dilated kernel covers."""
        return (self.kernel[0] - 1) * self.dilation[0] + 1, (self.kernel[1] - 1) * self.dilation[1] + 1


class Decomposition(NamedTuple):
    """The hardware operations that a toolchain issues for one group, in running order."""

    operations: tuple[Operation, ...]
    # The sizes of the scratch buffers that hold the operations' intermediate results.
    scratch_bytes: tuple[int, ...] = ()
    # A phrase for users that says what replaces an operator which the engines lack, such as "smaller
    # kernels". It is None if an engine runs the operator directly.
    description: str | None = None
    # Whether the scratch buffers are in the same memory as the model's inputs, however much SRAM is free.
    scratch_with_inputs: bool = False
    # Whether the last operations run as a cascade when the scratch buffers don't all fit in SRAM.
    ends_in_cascade: bool = False
