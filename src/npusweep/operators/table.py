"""The one table of what each ONNX operator is. Device files and lowering both go by it."""

from typing import Literal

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

_MEMBERS: dict[Category, str] = {
    "convolution": "Conv ConvTranspose",
    "matmul": "MatMul Gemm Einsum",
    "recurrent": "LSTM GRU RNN",
    "pooling": "MaxPool AveragePool LpPool GlobalMaxPool GlobalAveragePool GlobalLpPool",
    "activation": """
        Relu Clip LeakyRelu PRelu ThresholdedRelu Elu Selu Celu Gelu Sigmoid HardSigmoid HardSwish Swish Mish
        Tanh Softplus Softsign Shrink Abs Neg Sign Exp Log Sqrt Reciprocal Erf Floor Ceil Round
        Sin Cos Tan Asin Acos Atan Sinh Cosh Asinh Acosh Atanh
    """,
    # At inference, BatchNormalization is a scale and a shift per channel.
    "elementwise": """
        Add Sub Mul Div Pow Mod Min Max Sum Mean BatchNormalization Where Cast CastLike
        Equal Greater GreaterOrEqual Less LessOrEqual And Or Xor Not IsNaN IsInf
        BitShift BitwiseAnd BitwiseOr BitwiseXor BitwiseNot
    """,
    "normalization": """
        LayerNormalization RMSNormalization InstanceNormalization GroupNormalization LpNormalization
        MeanVarianceNormalization LRN
    """,
    "softmax": "Softmax LogSoftmax Hardmax",
    "reduction": """
        ReduceMean ReduceSum ReduceMax ReduceMin ReduceProd ReduceL1 ReduceL2 ReduceLogSum ReduceLogSumExp
        ReduceSumSquare ArgMax ArgMin
    """,
    "resize": "Resize Upsample",
    "movement": """
        Transpose Concat Split Slice Pad Tile Expand DepthToSpace SpaceToDepth Trilu OneHot
        Gather GatherElements GatherND Scatter ScatterElements ScatterND
    """,
    # These move no data. Quantising is taken to happen inside the layers on either side.
    "view": """
        Reshape Flatten Squeeze Unsqueeze Identity Dropout
        QuantizeLinear DequantizeLinear DynamicQuantizeLinear
    """,
}

CATEGORY_OF: dict[str, Category] = {op: name for name, ops in _MEMBERS.items() for op in ops.split()}

# An integer operator, the float operator that it stands for, and where that one's inputs are.
QUANTIZED_FORMS: dict[str, tuple[str, tuple[int, ...]]] = {
    "QLinearConv": ("Conv", (0, 3, 8)),
    "ConvInteger": ("Conv", (0, 1)),
    "QLinearMatMul": ("MatMul", (0, 3)),
    "MatMulInteger": ("MatMul", (0, 1)),
    "com.microsoft.QGemm": ("Gemm", (0, 3, 6)),
    "com.microsoft.QLinearAdd": ("Add", (0, 3)),
    "com.microsoft.QLinearMul": ("Mul", (0, 3)),
    "com.microsoft.QLinearAveragePool": ("AveragePool", (0,)),
    "com.microsoft.QLinearGlobalAveragePool": ("GlobalAveragePool", (0,)),
    "com.microsoft.QLinearLeakyRelu": ("LeakyRelu", (0,)),
    "com.microsoft.QLinearSigmoid": ("Sigmoid", (0,)),
    "com.microsoft.QLinearSoftmax": ("Softmax", (0,)),
    "com.microsoft.QLinearConcat": ("Concat", tuple(range(2, 3072, 3))),
    "com.microsoft.QuantizeLinear": ("QuantizeLinear", (0, 1, 2)),
    "com.microsoft.DequantizeLinear": ("DequantizeLinear", (0, 1, 2)),
}


def plain_operator(op: str) -> str:
    """The name that devices know an operator by: `Conv` for `QLinearConv`."""
    return QUANTIZED_FORMS[op][0] if op in QUANTIZED_FORMS else op
