"""On a dataflow chip, each of the NPU's groups is a stage of a pipeline, and contexts hold the stages."""

from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

StageKind = Literal[
    # A product, a window or a reduction.
    "layer",
    # A softmax or a normalisation, which is built from several simple stages.
    "normalization",
    # Elementwise work on several streams that is not fused into a product.
    "join",
    # It moves every element, as a Transpose does.
    "reordering",
    # It only deals a stream out.
    "split",
    # Its neighbours do it as they read or write.
    "passing",
]


class Stage(NamedTuple):
    """What a group takes of the chip. None of this depends on the rates that calibration fits."""

    position: int
    kind: StageKind
    # Without those that its memory takes.
    controllers: float
    weight_bytes: int
    # For each of its inputs: the rows under its window, and those that wait for a slower branch.
    buffer_bytes: tuple[int, ...]
    # The larger of its first input and its output.
    stream_bytes: int
    stream_elements: int
    # What it adds to the longest wait for a first row of output, in frames.
    lag_frames: float

    @property
    def memory_bytes(self) -> int:
        return self.weight_bytes + sum(self.buffer_bytes)


class Context(NamedTuple):
    """Stages that are on the chip together."""

    stages: tuple[Stage, ...]
    # With those that their memory takes.
    controllers: float
    # What it reads from earlier contexts and writes for later ones, off chip, in each frame.
    read_bytes: int = 0
    written_bytes: int = 0
    # A stage that is too large for the chip is alone, and is cut into parts that are each a context.
    parts: int = 1
    # More than 1 if a loop's body is cut, so that each pass loads it again.
    loads: int = 1
    # Why the stages after it are in another context. None for the last.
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
    """They count from 1, and one in parts has a number for each."""
    first = 1
    for context in contexts:
        last = first + context.parts - 1
        yield f"context {first}" if first == last else f"contexts {first}-{last}", context
        first = last + 1
