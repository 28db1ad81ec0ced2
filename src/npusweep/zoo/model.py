"""`Model`: what loading returns, and what freezing takes."""

from dataclasses import dataclass
from pathlib import Path

import onnx_ir as ir


@dataclass(frozen=True)
class Model:
    """An ONNX model with its functions inlined. No step changes one in place."""

    name: str
    onnx: ir.Model
    path: Path | None = None
    # What loading had to assume, such as a batch of 1 where none was pinned. Shown beside the results.
    assumptions: tuple[str, ...] = ()
