"""Data-dependent sizes that the user pinned, or that were measured by running the model on a sample."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Sizes:
    """A set of data-dependent sizes.

    `shapes` has tensor shapes by tensor name. `passes` has each Loop's iteration count (`LOOP/passes` in the
    user's `sizes`), by the name of its body's counter input.
    """

    shapes: Mapping[str, tuple[int, ...]] = field(default_factory=dict)
    passes: Mapping[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class KnownSizes:
    """The data-dependent sizes that are known.

    A pinned size is preferred to a measured size, and a measured size to an upper bound.
    """

    pinned: Sizes = Sizes()
    measured: Sizes = Sizes()
    # A description of the input on which the sizes were measured. Notes put it after "measured on".
    sample: str = "the sample"
