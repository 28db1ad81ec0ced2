"""Shapes of elementwise operators, reductions and matrix products."""

import onnx_ir as ir

from npusweep.shapes import dims
from npusweep.shapes.facts import Call, Fact, ShapeRule, positive_axes


def _names(text: str) -> frozenset[str]:
    return frozenset(text.split())


# Each output element depends on the same element of the first input; any other input is a scalar.
UNARY = _names(
    "Abs Acos Acosh Asin Asinh Atan Atanh BitwiseNot Ceil Celu Clip Cos Cosh Elu Erf Exp Floor Gelu "
    "HardSigmoid HardSwish LeakyRelu Log Mish Neg Not Reciprocal Relu Round Selu Shrink Sigmoid Sign Sin "
    "Sinh Softplus Softsign Sqrt Swish Tan Tanh ThresholdedRelu"
)
_SAME_TYPE = _names("Add BitShift BitwiseAnd BitwiseOr BitwiseXor Div Max Mean Min Mod Mul Pow PRelu Sub Sum")
_BOOLEAN = _names("And Equal Greater GreaterOrEqual IsInf IsNaN Less LessOrEqual Or Xor")
BROADCASTING = _SAME_TYPE | _BOOLEAN | {"Where"}
REDUCTIONS = _names(
    "ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp ReduceMax ReduceMean ReduceMin ReduceProd ReduceSum "
    "ReduceSumSquare"
)
_SAME_SHAPE = _names(
    "CumSum GroupNormalization Hardmax InstanceNormalization LogSoftmax LpNormalization LRN "
    "MeanVarianceNormalization ScatterElements ScatterND Softmax Trilu"
)


def reduced_axes(call: Call) -> list[int]:
    rank, listed = len(call.shape()), call.ints(1, "axes")
    if listed:
        return sorted(set(positive_axes(listed, rank)))
    return [] if call.attribute("noop_with_empty_axes", 0) else list(range(rank))


def _reduce(call: Call) -> list[Fact]:
    axes = reduced_axes(call)
    if call.attribute("keepdims", 1):
        return call.like_input([1 if axis in axes else dim for axis, dim in enumerate(call.shape())])
    return call.like_input([dim for axis, dim in enumerate(call.shape()) if axis not in axes])


def _same_shape(call: Call) -> list[Fact]:
    return [Fact(call.fact().dtype, call.fact().shape)]


def _require_equal(first: dims.Dim, second: dims.Dim) -> None:
    if isinstance(first, int) and isinstance(second, int) and first != second:
        raise ValueError(f"inner sizes {first} and {second} differ")


def _matmul(call: Call) -> list[Fact]:
    left, right = call.shapes()
    _require_equal(left[-1], right[-2:][0])
    columns = right[-1:] if len(right) > 1 else ()
    return call.like_input(dims.broadcast(left[:-2], right[:-2]) + left[-2:-1] + columns)


def _gemm(call: Call) -> list[Fact]:
    left = call.shape(0)
    if len(left) != 2 and call.opset < 29:
        raise ValueError("before opset 29 Gemm takes only matrices")
    *rows, inner = left[:-2] + left[-2:][:: -1 if call.attribute("transA", 0) else 1]
    depth, columns = call.shape(1)[:: -1 if call.attribute("transB", 0) else 1]
    _require_equal(inner, depth)
    return call.like_input([*rows, columns])


def _batch_normalization(call: Call) -> list[Fact]:
    return _same_shape(call) + [Fact(call.fact(3).dtype, call.fact(3).shape)] * (len(call.node.outputs) - 1)


def _dropout(call: Call) -> list[Fact]:
    mask_dtype = ir.DataType.BOOL if call.opset >= 10 else call.fact().dtype
    return [*_same_shape(call), Fact(mask_dtype, call.fact().shape)]


RULES: dict[str, ShapeRule] = {
    **dict.fromkeys(UNARY | _SAME_SHAPE, _same_shape),
    **dict.fromkeys(_SAME_TYPE, lambda call: call.like_input(dims.broadcast(*call.shapes()))),
    **dict.fromkeys(_BOOLEAN, lambda call: [Fact(ir.DataType.BOOL, dims.broadcast(*call.shapes()))]),
    **dict.fromkeys(REDUCTIONS, _reduce),
    "BatchNormalization": _batch_normalization,
    "Cast": lambda call: [Fact(ir.DataType(call.attribute("to")), call.fact().shape)],
    "CastLike": lambda call: [Fact(call.fact(1).dtype, call.fact().shape)],
    "Dropout": _dropout,
    "Gemm": _gemm,
    "MatMul": _matmul,
    "Where": lambda call: [Fact(call.fact(1).dtype, dims.broadcast(*call.shapes()))],
}
