"""Convert reductions, softmax and other operators that work along given axes of a tensor.

Where possible, the axes are renumbered for the order in which the input is held, which saves a Transpose.
"""

from functools import partial

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.axis_order import file_order, without_axes
from npusweep.frontend.tflite.step import ConversionStep, Converter, axis_of

_SMALLEST_NORM = 1e-6


def _reduce(step: ConversionStep, op: str) -> None:
    source = step.operand()
    keeps = bool(step.option("KeepDims"))
    axes = sorted({axis_of(axis, source.rank) for axis in step.integers(1)} if source.rank else ())
    # Stay channels-first only if all axes are kept or all spatial axes are reduced. If only some spatial axes
    # are dropped, the simulator can't tell which remaining axis holds the channels.
    is_over_positions = axes == list(range(1, source.rank - 1))
    order = step.common_order([source]) if keeps or is_over_positions else file_order(source.rank)
    value = source.real(order)
    if axes:
        if value.dtype == ir.DataType.BOOL:
            value = step.cast(value, ir.DataType.INT32)
        value = step.add(op, value, sorted(map(order.index, axes)), keepdims=int(keeps))
    step.write(value, order if keeps else without_axes(order, axes))


def _position_of_extreme(step: ConversionStep, op: str) -> None:
    source = step.operand()
    axis, value = axis_of(step.integers(1)[0], source.rank), source.real()
    if value.dtype == ir.DataType.BOOL:
        value = step.cast(value, ir.DataType.INT32)
    step.write(step.add(op, value, axis=axis, keepdims=0))


def _over_channels(step: ConversionStep, op: str) -> None:
    source = step.operand()
    order = step.common_order([source])
    value = source.real(order)
    if op == "Softmax" and step.option("Beta") != 1:
        value = step.add("Mul", value, float(step.option("Beta")))
    step.write(step.activated(step.add(op, value, axis=order.index(source.rank - 1))), order)


def _l2_normalisation(step: ConversionStep) -> None:
    """Convert L2_NORMALIZATION. LiteRT's float kernel clamps the norm from below, unlike LpNormalization."""
    source = step.operand()
    if source.quantisation:
        _over_channels(step, "LpNormalization")
        return
    order = step.common_order([source])
    value = source.real(order)
    norm = step.add("Clip", step.add("ReduceL2", value, [order.index(source.rank - 1)]), _SMALLEST_NORM)
    step.write(step.activated(step.add("Div", value, norm)), order)


def _cumulative_sum(step: ConversionStep) -> None:
    source = step.operand()
    axis = np.array(axis_of(step.integers(1)[0], source.rank))
    flags = {name.lower(): int(step.option(name)) for name in ("Exclusive", "Reverse")}
    step.write(step.add("CumSum", source.real(), axis, **flags))


def _top_k(step: ConversionStep) -> None:
    for at, value in enumerate(step.add_several("TopK", 2, step.operand().real(), step.integers(1))):
        step.write(value, at=at)


CONVERTERS: dict[str, Converter] = {
    "ARG_MAX": partial(_position_of_extreme, op="ArgMax"),
    "ARG_MIN": partial(_position_of_extreme, op="ArgMin"),
    "CUMSUM": _cumulative_sum,
    "L2_NORMALIZATION": _l2_normalisation,
    "LOG_SOFTMAX": partial(_over_channels, op="LogSoftmax"),
    "MEAN": partial(_reduce, op="ReduceMean"),
    "REDUCE_ALL": partial(_reduce, op="ReduceMin"),
    "REDUCE_ANY": partial(_reduce, op="ReduceMax"),
    "REDUCE_MAX": partial(_reduce, op="ReduceMax"),
    "REDUCE_MIN": partial(_reduce, op="ReduceMin"),
    "REDUCE_PROD": partial(_reduce, op="ReduceProd"),
    "SOFTMAX": partial(_over_channels, op="Softmax"),
    "SUM": partial(_reduce, op="ReduceSum"),
    "TOPK_V2": _top_k,
}
