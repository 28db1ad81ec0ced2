"""What a TFLite file holds, as plain values that no longer depend on the flatbuffer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import onnx_ir as ir

from npusweep.ir.shapes.facts import NumpyArray

Shape = tuple[int, ...]

# In a list of tensor indices, an optional input that is left out.
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Quantisation:
    """real = scale × (stored − zero_point), with the two arrays shaped as DequantizeLinear wants them.

    They are scalars, or vectors along `axis`, or with a `block_size` have the tensor's own rank.
    """

    scale: NumpyArray
    zero_point: NumpyArray
    axis: int = 0
    block_size: int = 0

    def permuted(self, order: Sequence[int]) -> Self:
        """For the tensor after a transposition."""
        if not self.scale.ndim:
            return self
        moved = replace(self, axis=order.index(self.axis))
        if not self.block_size:
            return moved
        return replace(moved, scale=self.scale.transpose(order), zero_point=self.zero_point.transpose(order))


@dataclass(frozen=True, eq=False)
class TfliteTensor:
    name: str
    dtype: ir.DataType
    shape: Shape
    # The axes whose size may differ from `shape` at run time.
    dynamic_axes: tuple[int, ...] = ()
    quantisation: Quantisation | None = None
    # A constant's values, dense and unpacked.
    content: NumpyArray | None = None
    is_variable: bool = False
    # Why its values can't be interpreted, such as an element type that is newer than this reader.
    unreadable: str | None = None


@dataclass(frozen=True, eq=False)
class TfliteOperator:
    # A builtin operator's name in the schema, such as CONV_2D, or a custom one's own.
    kind: str
    is_custom: bool
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    # By the names of the schema's accessors, such as StrideH.
    options: Mapping[str, Any]
    custom_options: bytes = b""


@dataclass(frozen=True, eq=False)
class Subgraph:
    name: str
    tensors: tuple[TfliteTensor, ...]
    operators: tuple[TfliteOperator, ...]
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Signature:
    """An entry point that an application calls by name."""

    subgraph: int
    # The tensor of each input and output, by the name that the application gives it.
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Contents:
    # Besides the model, they are bodies of control flow, or further signatures.
    subgraphs: tuple[Subgraph, ...]
    signatures: Mapping[str, Signature]
    # The subgraph that is converted as the model.
    main_number: int = 0

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[self.main_number]
