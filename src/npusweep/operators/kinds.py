"""What a node of the compute graph does, without saying on which device."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any, ClassVar, Literal

from npusweep.operators.table import Category

Shape = tuple[int, ...]


def _tag(name: str) -> Any:
    """The field that tells the kinds apart in JSON."""
    return field(default=name, kw_only=True, repr=False)


@dataclass(frozen=True)
class Kind:
    """Base of the kinds. Those without a category take no time, or run only on the host."""

    category: ClassVar[Category | None] = None


@dataclass(frozen=True)
class Input(Kind):
    shape: Shape
    tag: Literal["input"] = _tag("input")


@dataclass(frozen=True)
class Output(Kind):
    shape: Shape
    tag: Literal["output"] = _tag("output")


@dataclass(frozen=True)
class Constant(Kind):
    """A weight. Lowering leaves `value` empty: the simulator needs only its shape and its share of zeros."""

    value: Any = None
    tag: Literal["constant"] = _tag("constant")


@dataclass(frozen=True)
class Convolution(Kind):
    """Reads data, weights and an optional bias, as in ONNX. Empty strides and dilations are 1."""

    category = "convolution"
    kernel_shape: Shape
    strides: Shape = ()
    dilations: Shape = ()
    groups: int = 1
    transposed: bool = False
    tag: Literal["convolution"] = _tag("convolution")


@dataclass(frozen=True)
class MatMul(Kind):
    """`depth` is the length of each dot product; by default, the first input's last axis."""

    category = "matmul"
    output_shape: Shape
    depth: int | None = None
    tag: Literal["matmul"] = _tag("matmul")


@dataclass(frozen=True)
class Recurrent(Kind):
    """`steps` counts both directions."""

    category = "recurrent"
    input_size: int
    hidden_size: int
    gates: int
    steps: int
    batch: int
    directions: int = 1
    tag: Literal["recurrent"] = _tag("recurrent")


@dataclass(frozen=True)
class Pooling(Kind):
    category = "pooling"
    kernel_shape: Shape
    strides: Shape = ()
    tag: Literal["pooling"] = _tag("pooling")


@dataclass(frozen=True)
class Activation(Kind):
    """A function of one element; `activation_type` is its ONNX name."""

    category = "activation"
    activation_type: str
    tag: Literal["activation"] = _tag("activation")


@dataclass(frozen=True)
class Elementwise(Kind):
    category = "elementwise"
    operation: str
    tag: Literal["elementwise"] = _tag("elementwise")


@dataclass(frozen=True)
class Normalization(Kind):
    """Axes here and below are those of the first input, counted from zero."""

    category = "normalization"
    axes: Shape
    tag: Literal["normalization"] = _tag("normalization")


@dataclass(frozen=True)
class Softmax(Kind):
    category = "softmax"
    axes: Shape
    tag: Literal["softmax"] = _tag("softmax")


@dataclass(frozen=True)
class Reduction(Kind):
    category = "reduction"
    axes: Shape
    tag: Literal["reduction"] = _tag("reduction")


@dataclass(frozen=True)
class Resize(Kind):
    category = "resize"
    tag: Literal["resize"] = _tag("resize")


@dataclass(frozen=True)
class Transpose(Kind):
    category = "movement"
    permutation: Shape
    tag: Literal["transpose"] = _tag("transpose")


@dataclass(frozen=True)
class DataMovement(Kind):
    """A copy. A `per_axis` one only joins, cuts, pads or repeats along axes, so any layout will do."""

    category = "movement"
    per_axis: bool = False
    # How far a Slice or Pad shifts each axis; 1 where that is unknown or differs between elements.
    offsets: Shape = ()
    # A Pad that mirrors, wraps or repeats its edge.
    pads_with_data: bool = False
    tag: Literal["movement"] = _tag("movement")


@dataclass(frozen=True)
class View(Kind):
    """The same elements in the same order, under another shape or type."""

    category = "view"
    tag: Literal["view"] = _tag("view")


@dataclass(frozen=True)
class Branch(Kind):
    """An If. Nodes name the arm that they lie in; `results` has each arm's values for the outputs."""

    results: tuple[tuple[str, ...], ...]
    tag: Literal["branch"] = _tag("branch")


@dataclass(frozen=True)
class Opaque(Kind):
    """An operator with no model of its own. The host runs it, at the cost of touching its tensors."""

    reason: str
    tag: Literal["opaque"] = _tag("opaque")


NodeKind = (
    Input
    | Output
    | Constant
    | Convolution
    | MatMul
    | Recurrent
    | Pooling
    | Activation
    | Elementwise
    | Normalization
    | Softmax
    | Reduction
    | Resize
    | Transpose
    | DataMovement
    | View
    | Branch
    | Opaque
)
