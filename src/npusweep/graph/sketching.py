"""What a node that was written by hand leaves unsaid: its operator's name and its output's shape."""

import numpy as np

from npusweep.errors import ModelError
from npusweep.operators import kinds
from npusweep.operators.kinds import NodeKind, Shape
from npusweep.operators.table import CATEGORY_OF

_OPERATORS: dict[type, str] = {
    kinds.Pooling: "MaxPool",
    kinds.Recurrent: "LSTM",
    kinds.Normalization: "LayerNormalization",
    kinds.Reduction: "ReduceMean",
    kinds.DataMovement: "Concat",
    kinds.View: "Reshape",
}
_SPELLINGS = {op.casefold(): op for op in CATEGORY_OF}


def implied_operator(kind: NodeKind) -> str:
    match kind:
        case kinds.Activation(name) | kinds.Elementwise(name):
            return _SPELLINGS.get(name.casefold().replace("_", ""), name)
        case kinds.Convolution(transposed=transposed):
            return "ConvTranspose" if transposed else "Conv"
    return _OPERATORS.get(type(kind), type(kind).__name__)


def implied_shape(node: str, kind: NodeKind, inputs: list[Shape]) -> Shape:
    """Convolutions are taken as padded, so that only their stride changes the size; pooling as unpadded."""
    match kind, inputs:
        case ((kinds.Input(shape) | kinds.MatMul(shape)), _):
            return tuple(shape)
        case kinds.Constant(value), _ if value is not None:
            return tuple(np.shape(value))
        case kinds.Convolution(transposed=False), [(batch, _, *sizes), (channels, *_), *_]:
            strides = kind.strides or [1] * len(sizes)
            return (batch, channels, *(-(-size // step) for size, step in zip(sizes, strides, strict=True)))
        case kinds.Pooling(), [(batch, channels, *sizes), *_]:
            windows = zip(sizes, kind.kernel_shape, kind.strides or [1] * len(sizes), strict=True)
            return (batch, channels, *((size - window) // step + 1 for size, window, step in windows))
        case kinds.Elementwise(), [_, *_]:
            return np.broadcast_shapes(*inputs)
        case ((kinds.Activation() | kinds.Normalization() | kinds.Softmax()), [shape, *_]):
            return shape
        case kinds.Reduction(axes), [shape, *_]:
            return tuple(1 if axis in axes else size for axis, size in enumerate(shape))
        case kinds.Transpose(permutation), [shape]:
            return tuple(shape[axis] for axis in permutation)
    raise ModelError(
        f"the output shape of node '{node}' ({type(kind).__name__}) doesn't follow from its inputs; "
        "give it its weights, or `outputs`."
    )
