"""A loaded model."""

from dataclasses import dataclass
from pathlib import Path

import onnx_ir as ir


@dataclass(frozen=True)
class Model:
    """An ONNX model with its functions inlined. No step changes one in place."""

    name: str
    onnx: ir.Model
    path: Path | None = None
    # What was taken for granted to get here, such as an unpinned batch; shown beside the results.
    assumptions: tuple[str, ...] = ()
