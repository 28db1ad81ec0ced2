"""How many of a weight's values are zero once it is quantised, which decides how well it compresses."""

import math

import numpy as np
import onnx_ir as ir

from npusweep.shapes.onnx_values import is_unread, tensor_shape

# Fewer values say too little about a distribution, and take no time to load either way.
_FEWEST_VALUES = 256
_SAMPLED_ROWS = 64


def zero_share(tensor: ir.TensorProtocol, bits: int = 8) -> float | None:
    """None for weights that are unread, tiny or all alike. Floats are rounded to int8 per leading index.

    A tensor of bytes may hold several values of fewer `bits` in each.
    """
    shape = tensor_shape(tensor)
    if len(shape) < 2 or math.prod(shape) < _FEWEST_VALUES or is_unread(tensor):
        return None
    if not (tensor.dtype.is_floating_point() or tensor.dtype.is_integer()):
        return None
    rows = tensor.numpy().reshape(shape[0], -1)
    sample = rows[:: max(1, len(rows) // _SAMPLED_ROWS)]
    if tensor.dtype == ir.DataType.UINT8 and bits < 8:
        sample = np.hstack([(sample >> shift) % (1 << bits) for shift in range(0, 8, bits)])
    sample = sample.astype(np.float32)
    if not np.isfinite(sample).all() or sample.min() == sample.max():
        return None
    if tensor.dtype.is_integer():
        # The commonest value stands for the zero point.
        return float(np.unique(sample, return_counts=True)[1].max() / sample.size)
    sizes = np.abs(sample)
    return float(np.mean(sizes <= sizes.max(axis=1, keepdims=True) / 254))
