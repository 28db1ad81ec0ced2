"""Sizes that depend on the data, as the user pinned them or as a run on a sample showed them."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sizes:
    """Tensors' shapes by name, and each Loop's passes by the name of its body's counter."""

    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    passes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class KnownSizes:
    """A pinned size is preferred to a measured one, and a measured one to a bound."""

    pinned: Sizes = Sizes()
    measured: Sizes = Sizes()
    # What the measured sizes come from, in words that follow "measured on".
    sample: str = "the sample"
