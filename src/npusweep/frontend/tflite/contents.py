"""The contents of a TFLite file, as plain values that can be used without the flatbuffer's accessors."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import onnx_ir as ir

from npusweep.ir.shapes.facts import NumpyArray

Shape = tuple[int, ...]

# The tensor index with which TFLite marks an omitted optional input.
ABSENT = -1


@dataclass(frozen=True, eq=False)
class Quantisation:
    """A tensor's quantisation parameters: real = scale × (stored − zero_point).

    The two arrays are shaped as ONNX's DequantizeLinear expects. They are scalars, or vectors along `axis`,
    or have the tensor's own rank if `block_size` is set.
    """

    scale: NumpyArray
    zero_point: NumpyArray
    axis: int = 0
    block_size: int = 0

    def permuted(self, order: Sequence[int]) -> Self:
        """Return the quantisation that the tensor has after its axes are transposed into `order`."""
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
    # The values of a constant tensor, dense and unpacked. None if the tensor is not a constant.
    content: NumpyArray | None = None
    is_variable: bool = False
    # Why the tensor's values can't be interpreted, such as an element type newer than this reader. None if
    # they can.
    unreadable: str | None = None


@dataclass(frozen=True, eq=False)
class TfliteOperator:
    # The name of a builtin operator in TFLite's schema, such as CONV_2D, or the name of a custom operator.
    kind: str
    is_custom: bool
    inputs: tuple[int, ...]
    outputs: tuple[int, ...]
    # The builtin options, keyed by the names of the `tflite` package's accessors, such as StrideH.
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
    """A named entry point of a TFLite file, which runs one of its subgraphs."""

    subgraph: int
    # The index of each input and output tensor in the subgraph, by the name that the signature gives it.
    inputs: Mapping[str, int]
    outputs: Mapping[str, int]


@dataclass(frozen=True, eq=False)
class Contents:
    # All subgraphs: the main one, the bodies of control-flow operators, and those of other signatures.
    subgraphs: tuple[Subgraph, ...]
    signatures: Mapping[str, Signature]
    # The index of the subgraph that is converted as the model.
    main_number: int = 0

    @property
    def main(self) -> Subgraph:
        return self.subgraphs[self.main_number]
