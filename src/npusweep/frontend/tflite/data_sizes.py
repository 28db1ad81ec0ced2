"""What is known of the sizes that depend on the data, before a conversion and after it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from npusweep.frontend.tflite.contents import Shape, TfliteTensor

# None stands for a size that is not known.
PartialShape = Sequence[int | None]


class ShapeBasis(Enum):
    """What the shape of a result rests on."""

    PINNED = auto()
    MEASURED = auto()
    BOUND = auto()
    DECLARED = auto()
    OPEN = auto()


@dataclass(frozen=True)
class GivenSizes:
    """Shapes in the file's order of axes. A pinned one is preferred to a measured one."""

    pinned: Mapping[str, Shape] = field(default_factory=dict)
    measured: Mapping[TfliteTensor, Shape] = field(default_factory=dict)


class DataSize(NamedTuple):
    """The shape that was taken for a result. It is None if not even its rank is known."""

    name: str
    producer_kind: str
    basis: ShapeBasis
    shape: PartialShape | None


class KeptOperator(NamedTuple):
    """An operator that has no ONNX spelling, and those of its results whose sizes had to be settled."""

    kind: str
    name: str
    reason: str
    sizes: tuple[DataSize, ...]
