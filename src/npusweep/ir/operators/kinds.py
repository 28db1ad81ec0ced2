"""The kinds of node in a compute graph: what a node does, without saying on which device."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from npusweep.ir.shapes.facts import Call

Shape = tuple[int, ...]
# Device files list what they run, and give their limits and rates, by these names.
Category = Literal[
    "convolution",
    "matmul",
    "recurrent",
    "pooling",
    "activation",
    "elementwise",
    "normalization",
    "softmax",
    "reduction",
    "resize",
    "movement",
    "view",
]
PRODUCT_CATEGORIES: tuple[Category, ...] = ("convolution", "matmul")


def _tag(name: str) -> Any:
    """The field that tells the kinds apart in JSON."""
    return field(default=name, kw_only=True, repr=False)


def _detail(default: Any) -> Any:
    """An attribute that few nodes set. A kind that is written without it still equals the lowered one."""
    return field(default=default, kw_only=True, repr=False, compare=False)


@dataclass(frozen=True)
class Kind:
    """Base of the kinds. Those without a category take no time, or run only on the host."""

    category: ClassVar[Category | None] = None
    # Whether each axis of the inputs is the same axis of the outputs, so that a layout carries through.
    keeps_axes: ClassVar[bool] = False

    def macs(self, inputs: Sequence[Shape], output: Shape) -> int:
        """Multiply-accumulates of one run, without bias."""
        return 0

    def implied_op(self) -> str:
        """The operator of a node that was written by hand without one."""
        return type(self).__name__

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        """The output of a node that was written by hand without one; None if it doesn't follow."""
        return None


@dataclass(frozen=True)
class Input(Kind):
    shape: Shape
    tag: Literal["input"] = _tag("input")

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return tuple(self.shape)


@dataclass(frozen=True)
class Output(Kind):
    shape: Shape
    tag: Literal["output"] = _tag("output")


@dataclass(frozen=True)
class Constant(Kind):
    """A weight. Lowering leaves `value` empty: the simulator needs only its shape and its share of zeros."""

    value: Any = None
    tag: Literal["constant"] = _tag("constant")

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return None if self.value is None else tuple(np.shape(self.value))


@dataclass(frozen=True)
class Convolution(Kind):
    """Reads data, weights and an optional bias, as in ONNX. Empty strides and dilations are 1."""

    category = "convolution"
    keeps_axes = True
    kernel_shape: Shape
    strides: Shape = ()
    dilations: Shape = ()
    groups: int = 1
    transposed: bool = False
    # Channels of zeros that a runtime added to fill its blocks: to each group's inputs, and to the outputs.
    filler_channels: tuple[int, int] = field(default=(0, 0), kw_only=True, repr=False)
    tag: Literal["convolution"] = _tag("convolution")

    def macs(self, inputs: Sequence[Shape], output: Shape) -> int:
        # Each output of a convolution, and each input of a transposed one, meets the whole kernel once.
        centres, other = (inputs[0], output) if self.transposed else (output, inputs[0])
        batch, channels, *sizes = centres
        inner = other[1] // self.groups - self.filler_channels[0]
        return batch * prod(sizes) * (channels - self.filler_channels[1]) * prod(self.kernel_shape) * inner

    def implied_op(self) -> str:
        return "ConvTranspose" if self.transposed else "Conv"

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        """Taken as padded, so that only the stride changes the size."""
        match inputs:
            case [(batch, _, *sizes), (channels, *_), *_] if not self.transposed:
                steps = zip(sizes, self.strides or [1] * len(sizes), strict=True)
                return (batch, channels, *(-(-size // step) for size, step in steps))
        return None


@dataclass(frozen=True)
class MatMul(Kind):
    """`depth` is the length of each dot product; by default, the first input's last axis."""

    category = "matmul"
    output_shape: Shape
    depth: int | None = None
    # The share of the stored weights that one run reads, which is below 1 in a mixture of experts.
    read_share: float = field(default=1.0, kw_only=True, repr=False)
    tag: Literal["matmul"] = _tag("matmul")

    def depth_given(self, inputs: Sequence[Shape]) -> int:
        return inputs[0][-1] if self.depth is None else self.depth

    def macs(self, inputs: Sequence[Shape], output: Shape) -> int:
        return prod(self.output_shape) * self.depth_given(inputs)

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return tuple(self.output_shape)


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

    def macs(self, inputs: Sequence[Shape], output: Shape) -> int:
        return self.steps * self.batch * self.gates * self.hidden_size * (self.input_size + self.hidden_size)

    def implied_op(self) -> str:
        return "LSTM"


@dataclass(frozen=True)
class Pooling(Kind):
    category = "pooling"
    keeps_axes = True
    kernel_shape: Shape
    strides: Shape = ()
    dilations: Shape = _detail(())
    # Whether `ceil_mode` gives the window a place that it would not have without.
    rounds_up: bool = _detail(False)
    tag: Literal["pooling"] = _tag("pooling")

    def implied_op(self) -> str:
        return "MaxPool"

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        """Taken as unpadded."""
        match inputs:
            case [(batch, channels, *sizes), *_]:
                windows = zip(sizes, self.kernel_shape, self.strides or [1] * len(sizes), strict=True)
                return (batch, channels, *((size - window) // step + 1 for size, window, step in windows))
        return None


@dataclass(frozen=True)
class Activation(Kind):
    """A function of one element; `activation_type` is its ONNX name."""

    category = "activation"
    keeps_axes = True
    activation_type: str
    # A Clip's lowest and highest value, None where it is open. None altogether if they are not known.
    bounds: tuple[float | None, float | None] | None = _detail(None)
    tag: Literal["activation"] = _tag("activation")

    def implied_op(self) -> str:
        return self.activation_type

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return inputs[0] if inputs else None


@dataclass(frozen=True)
class Elementwise(Kind):
    category = "elementwise"
    keeps_axes = True
    operation: str
    # That of a Pow, if it is one constant.
    exponent: float | None = _detail(None)
    tag: Literal["elementwise"] = _tag("elementwise")

    def implied_op(self) -> str:
        return self.operation

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return np.broadcast_shapes(*inputs) if inputs else None


@dataclass(frozen=True)
class Normalization(Kind):
    """Axes here and below are those of the first input, counted from zero."""

    category = "normalization"
    keeps_axes = True
    axes: Shape
    tag: Literal["normalization"] = _tag("normalization")

    def implied_op(self) -> str:
        return "LayerNormalization"

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return inputs[0] if inputs else None


@dataclass(frozen=True)
class Softmax(Kind):
    category = "softmax"
    keeps_axes = True
    axes: Shape
    tag: Literal["softmax"] = _tag("softmax")

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return inputs[0] if inputs else None


@dataclass(frozen=True)
class Reduction(Kind):
    category = "reduction"
    keeps_axes = True
    axes: Shape
    tag: Literal["reduction"] = _tag("reduction")

    def implied_op(self) -> str:
        return "ReduceMean"

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        if not inputs:
            return None
        return tuple(1 if axis in self.axes else size for axis, size in enumerate(inputs[0]))


@dataclass(frozen=True)
class Resize(Kind):
    """The values are ONNX's: of `mode`, `coordinate_transformation_mode` and `nearest_mode`."""

    category = "resize"
    keeps_axes = True
    mode: str = _detail("nearest")
    coordinates: str = _detail("asymmetric")
    rounding: str = _detail("floor")
    tag: Literal["resize"] = _tag("resize")


@dataclass(frozen=True)
class Transpose(Kind):
    category = "movement"
    permutation: Shape
    tag: Literal["transpose"] = _tag("transpose")

    def implied_shape(self, inputs: Sequence[Shape]) -> Shape | None:
        return tuple(inputs[0][axis] for axis in self.permutation) if len(inputs) == 1 else None


@dataclass(frozen=True)
class DataMovement(Kind):
    """A copy. A `per_axis` one only joins, cuts, pads or repeats along axes, so any layout will do."""

    category = "movement"
    per_axis: bool = False
    # How far a Slice or Pad shifts each axis; 1 where that is unknown or differs between elements.
    offsets: Shape = ()
    # A Pad that mirrors, wraps or repeats its edge.
    pads_with_data: bool = False
    # The one that a Gather looks up along, or that a Split cuts.
    axes: Shape = _detail(())
    # A Slice's longest step, or a negative one if it has any.
    step: int = _detail(1)
    # A scatter that combines its updates with the old values, for example by adding them.
    reduces: bool = _detail(False)
    tag: Literal["movement"] = _tag("movement")

    def implied_op(self) -> str:
        return "Concat"


@dataclass(frozen=True)
class View(Kind):
    """The same elements in the same order, under another shape or type."""

    category = "view"
    tag: Literal["view"] = _tag("view")

    def implied_op(self) -> str:
        return "Reshape"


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


SHAPES_NOT_KNOWN = Opaque("its shapes are not known")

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

# Makes the kind from an ONNX node, the shapes of the inputs that it is given, and its first output's shape.
KindRule: TypeAlias = Callable[[Call, list[Shape], Shape], NodeKind]
