"""`Model`: what loading returns, and what freezing takes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeAlias

import onnx_ir as ir
from numpy.typing import ArrayLike

from npusweep.errors import ModelError
from npusweep.ir.shapes.known_sizes import KnownSizes

# Real inputs: an .npz file, or arrays by input name.
Samples: TypeAlias = str | Path | Mapping[str, ArrayLike]

# The key in a converted model's `meta` that brings `unread_signatures` to the loader.
UNREAD_SIGNATURES = "npusweep.unread_signatures"
# Likewise for `converted_sizes`.
CONVERTED_SIZES = "npusweep.converted_sizes"


@dataclass(frozen=True)
class ConvertedSizes:
    """Conversion fixes the sizes that depend on the data, so other pins or samples need a new conversion."""

    sizes: Mapping[str, Sequence[int]]
    samples: Samples | None
    # The keys of `sizes` that conversion has dealt with. Any others are for lowering.
    pinned: frozenset[str]
    # What to give, if a size is only a placeholder.
    request: str | None
    # Takes `sizes` and `samples`.
    load_again: Callable[..., "Model"] | None = None


@dataclass(frozen=True)
class Model:
    """An ONNX model with its functions inlined. No step changes one in place."""

    name: str
    onnx: ir.Model
    path: Path | None = None
    # What loading had to assume, such as a batch of 1 where none was pinned. Shown beside the results.
    assumptions: tuple[str, ...] = ()
    # Each input's shape before it was pinned. A free dimension is its name, or None without one.
    declared_shapes: Mapping[str, Sequence[int | str | None]] = field(default_factory=dict, hash=False)
    # Real inputs. Freezing verifies on them, and lowering measures the sizes that depend on the data.
    samples: Samples | None = field(default=None, repr=False, compare=False)
    # Whether `onnx` is npusweep's conversion of a TFLite file.
    is_converted: bool = False
    # The signatures of that file which `onnx` leaves out, so that its figures are not those of the whole.
    unread_signatures: tuple[str, ...] = ()
    # Set by `lower`. A model without them is lowered only on trial, to choose a device's rewrites, so a size
    # that is open or doesn't fit is then no error.
    known_sizes: KnownSizes | None = field(default=None, repr=False, compare=False)
    # Set if the TFLite file has an operator whose results may be pinned or measured.
    converted_sizes: ConvertedSizes | None = field(default=None, repr=False, compare=False)

    def at_sizes(self, sizes: Mapping[str, Sequence[int]]) -> "Model":
        """The model itself, or its file converted for these sizes. Raises `ModelError` if one stays open."""
        if (converted := self.converted_sizes) is None:
            return self
        if converted.load_again and (converted.sizes != sizes or converted.samples is not self.samples):
            return converted.load_again(sizes=sizes, samples=self.samples).at_sizes(sizes)
        if converted.request:
            raise ModelError(f"{self.path}: {converted.request}")
        return self
