"""The stages and contexts of a plan for a dataflow chip.

Each group on the NPU is one stage of a pipeline. A context is a set of stages that are on the chip together.
"""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

StageKind = Literal[
    # A convolution, a matrix product, a pooling or a reduction.
    "layer",
    # A softmax or a normalisation, which is built from several simple stages.
    "normalization",
    # An elementwise operator with several input tensors that is not fused into a convolution or a matrix
    # product.
    "join",
    # An operator that moves every element, such as a Transpose.
    "reordering",
    # A Split or a Slice, which only routes parts of its input to other stages.
    "split",
    # An operator that the neighbouring stages apply as they read or write, such as a Concat or an activation.
    "passing",
]


class Stage(NamedTuple):
    """The resources that one group needs on a dataflow chip.

    No field depends on the rates that calibration fits.
    """

    # The position of the stage's group in the plan.
    position: int
    kind: StageKind
    # The controllers that the stage needs, not counting the further controllers for its memory.
    controllers: float
    weight_bytes: int
    # The size of each input's buffer, which holds the rows under the stage's kernel and the rows that wait
    # for a slower branch of the network.
    buffer_bytes: tuple[int, ...]
    # The size of the stage's first input or of its output, whichever is larger.
    stream_bytes: int
    stream_elements: int
    # The delay that the stage adds before the pipeline's first row of output, as a share of a frame's time.
    lag_frames: float

    @property
    def memory_bytes(self) -> int:
        return self.weight_bytes + sum(self.buffer_bytes)


class Context(NamedTuple):
    """A set of stages that are loaded onto the chip together."""

    stages: tuple[Stage, ...]
    # The controllers that the stages need, including the further controllers for their memory.
    controllers: float
    # The off-chip traffic per frame: bytes read from earlier contexts, and bytes written for later contexts.
    read_bytes: int = 0
    written_bytes: int = 0
    # More than 1 if the context is a single stage that is too large for the chip. The stage is then split
    # into this many parts, which are loaded one after another.
    parts: int = 1
    # The number of times that the context is loaded per frame. It is more than 1 if a loop's body is split
    # over several contexts, since each iteration then loads them again.
    loads: int = 1
    # Why the following stages are in another context. It is None for the last context.
    cut_reason: str | None = None

    @property
    def memory_bytes(self) -> int:
        return sum(stage.memory_bytes for stage in self.stages)

    @property
    def first_group(self) -> int:
        return self.stages[0].position

    @property
    def last_group(self) -> int:
        return self.stages[-1].position


def with_names(contexts: Iterable[Context]) -> Iterator[tuple[str, Context]]:
    """Yield each context with its name, such as "context 1", or "contexts 2-4" if it has three parts."""
    first = 1
    for context in contexts:
        last = first + context.parts - 1
        yield f"context {first}" if first == last else f"contexts {first}-{last}", context
        first = last + 1
