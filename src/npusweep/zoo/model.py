"""`Model`: what loading returns, and what freezing takes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import onnx_ir as ir

from npusweep.shapes.known_sizes import KnownSizes
from npusweep.zoo.samples import Samples

# The key in a converted model's `meta` that brings `unread_signatures` to the loader.
UNREAD_SIGNATURES = "npusweep.unread_signatures"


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
