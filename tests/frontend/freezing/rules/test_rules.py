"""Test each rule on graphs where it applies, and on similar graphs where it would be wrong."""

import numpy as np
import onnx
import pytest
from onnx_text import frozen_soundly, operators, parse

NORM = {"s": (4,), "b": (4,), "m": (4,), "v": (4,)}
IMAGE = "(float[1,4,5,5] x) => (float[?,?,?,?] y)"
MATRIX = "(float[3,4] x) => (float[?,?] y)"
CUBE = "(float[2,3,4] x) => (float[?,?,?] y)"


def ints(*numbers):
    return np.array(numbers, np.int64)


def floats(number):
    return np.array(number, np.float32)


def case(name, signature, body, left, **options):
    return pytest.param(parse(f"{signature} {{ {body} }}", **options), left.split(), id=name)


def padded_conv(name, pads, left, pad="Pad(x, p)", conv="Conv(t, w)", **options):
    return case(name, IMAGE, f"t = {pad} y = {conv}", left, p=ints(*pads), w=(4, 4, 3, 3), **options)


def round_trip(name, through, left, source="float"):
    back = {"float": 1, "int64": 7, "int32": 6}[source]
    body = f"t = Cast<to={through}>(x) u = Cast<to={back}>(t) y = Abs(u)"
    return case(name, f"({source}[3,4] x) => ({source}[3,4] y)", body, left)


BORDER = (0, 0, 1, 1, 0, 0, 1, 1)
BN = "y = BatchNormalization(t, s, b, m, v)"
LAYER_NORM = """mu = ReduceMean<axes=[AXIS]>(x) d = Sub(x, mu) q = Pow(d, two) va = ReduceMean<axes=[AXIS]>(q)
    e = Add(va, eps) r = Sqrt(e) n = Div(d, r) t = Mul(n, s) y = Add(t, b)"""
LAYER_NORM_WEIGHTS = {"two": floats(2), "eps": floats(1e-5), "s": (4,), "b": (4,)}
SPELLED_NORM = "ReduceMean Sub Pow ReduceMean Add Sqrt Div Mul Add"
GELU = "a = Div(x, r) e = Erf(a) p = Add(e, one) q = Mul(x, p) y = Mul(q, half)"
GELU_WEIGHTS = {"one": floats(1), "half": floats(0.5)}
SPELLED_GELU = "Div Erf Add Mul Mul"
TANH_GELU = """c = Pow(x, three) d = Mul(k, c) i = Add(x, d) a = Mul(i, r) e = Tanh(a) p = Add(one, e)
    q = Mul(half, x) y = Mul(q, p)"""
HARD_SWISH = "a = Add(x, three) c = Clip(a, zero, six) p = Mul(x, c) y = Div(p, six)"
HARD_SWISH_WEIGHTS = {"three": floats(3), "zero": floats(0), "six": floats(6)}
BRANCHES = """<then_branch = a () => (float[3,4] r) { u = Neg(t) r = Add(u, x) },
    else_branch = b () => (float[3,4] r) { u = Identity(t) r = Abs(u) }>"""
SWAP = "Transpose<perm=[0,2,1]>"

CASES = [
    case("norm into conv", IMAGE, f"t = Conv(x, w) {BN}", "Conv", w=(4, 4, 3, 3), **NORM),
    case(
        "norm into grouped transposed conv",
        IMAGE,
        f"t = ConvTranspose<group=2>(x, w) {BN}",
        "ConvTranspose",
        w=(4, 2, 2, 2),
        **NORM,
    ),
    case(
        "norm into gemm",
        MATRIX,
        f"t = Gemm<alpha=2.0, beta=3.0, transB=1>(x, w, c) {BN}",
        "Gemm",
        w=(4, 4),
        c=(3, 1),
        **NORM,
    ),
    case(
        "conv with a second reader",
        IMAGE,
        "t = Conv(x, w) n = BatchNormalization(t, s, b, m, v) y = Add(n, t)",
        "Conv BatchNormalization Add",
        w=(4, 4, 1, 1),
        **NORM,
    ),
    case(
        "weights with a second reader",
        IMAGE,
        f"u = Conv(x, w) t = Conv(u, w) {BN}",
        "Conv Conv",
        w=(4, 4, 1, 1),
        **NORM,
    ),
    case("scale along width", IMAGE, "t = Conv(x, w) y = Mul(t, k)", "Conv Mul", w=(5, 4, 1, 1), k=(5,)),
    case("constant minus conv", IMAGE, "t = Conv(x, w) y = Sub(k, t)", "Conv", w=(5, 4, 1, 1), k=(5, 1, 1)),
    case(
        "constant over conv", IMAGE, "t = Conv(x, w) y = Div(k, t)", "Conv Div", w=(5, 4, 1, 1), k=(5, 1, 1)
    ),
    case("conv over zero", IMAGE, "t = Conv(x, w) y = Div(t, k)", "Conv Div", w=(5, 4, 1, 1), k=floats(0)),
    case(
        "scale that overflows half weights",
        "(float16[3,4] x) => (float16[3,4] y)",
        "u = Mul(x, e) t = MatMul(u, w) y = Mul(t, k)",
        "Mul MatMul Mul",
        e=np.array(1e-3, np.float16),
        w=np.eye(4, dtype=np.float16) * 512,
        k=np.array(256, np.float16),
    ),
    padded_conv("pad into conv", BORDER, "Conv"),
    padded_conv("pad into valid conv", BORDER, "Conv", conv='Conv<auto_pad="VALID">(t, w)'),
    padded_conv("pad before same conv", BORDER, "Pad Conv", conv='Conv<auto_pad="SAME_UPPER">(t, w)'),
    padded_conv("cropping pad", (0, 0, -1, 0, 0, 0, 0, 0), "Pad Conv"),
    padded_conv("reflecting pad", BORDER, "Pad Conv", pad='Pad<mode="reflect">(x, p)'),
    padded_conv("pad of ones", BORDER, "Pad Conv", pad="Pad(x, p, k)", k=floats(1)),
    padded_conv("pad with axes", (1, 2), "Conv", pad='Pad(x, p, "", a)', a=ints(-1), opset=18),
    padded_conv("pad before max pool", BORDER, "Pad MaxPool", conv="MaxPool<kernel_shape=[3,3]>(t)"),
    case(
        "pad and view before conv",
        CUBE,
        "t = Pad(x, p) u = Unsqueeze(t, a) y0 = Conv(u, w) y = Squeeze(y0, a)",
        "Reshape Conv Squeeze",
        p=ints(0, 0, 1, 0, 0, 2),
        a=ints(2),
        w=(2, 3, 1, 3),
    ),
    case("matmul and bias", MATRIX, "t = MatMul(x, w) y = Add(c, t)", "Gemm", w=(4, 2), c=(2,)),
    case(
        "bias that widens the product",
        MATRIX,
        "t = MatMul(x, w) y = Add(c, t)",
        "MatMul Add",
        w=(4, 1),
        c=(2,),
    ),
    case(
        "transposed matmul",
        MATRIX,
        "u = Transpose(x) t = MatMul(u, w) y = Add(t, c)",
        "Gemm",
        w=(3, 2),
        c=(2,),
    ),
    case(
        "batched matmul",
        CUBE,
        f"u = {SWAP}(x) t = MatMul(u, w) y = Add(t, c)",
        "Transpose MatMul Add",
        w=(3, 2),
        c=(2,),
    ),
    case("tiny addend", MATRIX, "t = Add(x, k) y = Div(x, t)", "Add Div", k=floats(1e-10)),
    case(
        "neutral operands",
        MATRIX,
        "t = Add(z, x) u = Mul(t, o) y = Abs(u)",
        "Abs",
        z=floats(0),
        o=floats([1] * 4),
    ),
    case("zero minus x", MATRIX, "t = Sub(z, x) y = Exp(t)", "Sub Exp", z=floats(0)),
    case(
        "ones that broadcast",
        "(float[1,4] x) => (float[3,4] y)",
        "t = Mul(x, o) y = Abs(t)",
        "Mul Abs",
        o=np.ones((3, 4), np.float32),
    ),
    round_trip("through double", 11, "Abs"),
    round_trip("through int", 6, "Cast Cast Abs"),
    round_trip("through half", 10, "Cast Cast Abs"),
    round_trip("through bool", 9, "Cast Cast Abs"),
    round_trip("long through double", 11, "Cast Cast Abs", "int64"),
    round_trip("signed through unsigned", 12, "Cast Cast Abs", "int32"),
    case("relu then clip", MATRIX, "t = Relu(x) y = Clip(t, k)", "Clip", k=floats(-1)),
    case(
        "relu then negative clip",
        MATRIX,
        "t = Relu(x) y = Clip(t, k, h)",
        "Relu Clip",
        k=floats(-2),
        h=floats(-1),
    ),
    case(
        "squeezes from the end",
        "(float[2,1,3,1] x) => (float[2,3] y)",
        "t = Squeeze(x, a) y = Squeeze(t, c)",
        "Reshape",
        a=ints(-1),
        c=ints(-2),
    ),
    case(
        "reshape that copies a size",
        CUBE,
        "t = Reshape(x, a) y = Reshape(t, c)",
        "Reshape",
        a=ints(6, 4),
        c=ints(0, 2, 2),
    ),
    case(
        "reversing slice",
        MATRIX,
        "t = Slice(x, a, e, i, a) y = Abs(t)",
        "Slice Abs",
        a=ints(-1),
        e=ints(-9),
        i=ints(1),
    ),
    case(
        "slice of slice",
        MATRIX,
        "t = Slice(x, a, e, i, a) y = Slice(t, i, n, i)",
        "Slice",
        a=ints(-1),
        e=ints(-9),
        i=ints(1),
        n=ints(9),
    ),
    case(
        "transposes around a bias",
        CUBE,
        f"t = {SWAP}(x) u = Add(t, k) r = Relu(u) y = {SWAP}(r)",
        "Add Relu",
        k=(3,),
    ),
    case(
        "transposes around an old softmax",
        CUBE,
        f"t = {SWAP}(x) u = Softmax<axis=2>(t) y = {SWAP}(u)",
        "Transpose Softmax Transpose",
        opset=11,
    ),
    case(
        "transposes that don't cancel",
        CUBE,
        "t = Transpose<perm=[1,2,0]>(x) y = Transpose<perm=[1,2,0]>(t)",
        "Transpose",
    ),
    case(
        "transpose inside a region",
        "(float[3,3] x) => (float[3,3] y)",
        "r = Relu(x) t = Transpose(r) y = Add(r, t)",
        "Relu Transpose Add",
    ),
    case(
        "repeated work",
        MATRIX,
        "t = Mul(x, k) u = Mul(j, x) y = Sub(t, u)",
        "Mul Sub",
        k=floats(2),
        j=floats(2),
    ),
    case(
        "other attributes", MATRIX, "t = Elu<alpha=1.0>(x) u = Elu<alpha=2.0>(x) y = Sub(t, u)", "Elu Elu Sub"
    ),
    case(
        "outputs that are aliases",
        "(float[3] x) => (float[3] y, float[3] a, float[3] c)",
        "y = Identity(x) a = Tanh(x) c = Identity(a)",
        "Identity Tanh Identity",
    ),
    case("constant output", "(float[3,4] x) => (int64[2] y)", "y = Shape(x)", ""),
    case("rare constant operator", MATRIX, "t = Softplus(k) y = Add(x, t)", "Add", k=(4,)),
    case(
        "negative integer division",
        "(int64[2] x) => (int64[2] y)",
        "t = Div(a, c) y = Add(x, t)",
        "Add",
        a=ints(-7, 7),
        c=ints(2, -2),
    ),
    case(
        "bias spelled as zeros",
        IMAGE,
        "c = ConstantOfShape(n) y = Conv(x, w, c)",
        "Conv",
        n=ints(4),
        w=(4, 4, 1, 1),
    ),
    case(
        "constant truth in an old opset",
        "(float[3] x) => (bool[1] y)",
        "y = Not(c)",
        "Identity",
        opset=7,
        c=np.array([True]),
    ),
    case(
        "large tile",
        "(float[64,256] x) => (float[64,256] y)",
        "t = Tile(k, n) y = Mul(x, t)",
        "Tile Mul",
        k=(4, 4),
        n=ints(16, 64),
    ),
    case(
        "quantised weight",
        MATRIX,
        "w = DequantizeLinear(q, k) y = MatMul(x, w)",
        "DequantizeLinear MatMul",
        q=np.ones((4, 2), np.int8),
        k=floats(0.5),
    ),
    case(
        "dynamic batch",
        "(float[n,3,4] x) => (float[n,12] y)",
        "h = Shape(x) g = Gather(h, z) t = Concat<axis=0>(g, k) y = Reshape(x, t)",
        "Reshape",
        z=ints(0),
        k=ints(12),
    ),
    case("constant condition", MATRIX, f"t = Tanh(x) y = If{BRANCHES}(c)", "Tanh Abs", c=np.array(False)),
    case(
        "captured values",
        "(float[3,4] x, bool c) => (float[3,4] y)",
        f"t = Tanh(x) y = If{BRANCHES}(c)",
        "Tanh If Neg Add Abs",
    ),
    case(
        "loop body",
        MATRIX,
        """y = Loop<body = b (int64 i, bool c, float[3,4] v) => (bool d, float[3,4] r) {
         d = Identity(c) t = Sqrt(k) u = Identity(v) r = Mul(u, t) }>(n, "", x)""",
        "Loop Identity Mul",
        k=floats(4),
        n=np.array(3),
    ),
    case("dropout mask", MATRIX, "d, k = Dropout(x) g = Cast<to=1>(k) y = Add(d, g)", "Add"),
    case("old dropout", MATRIX, "d, k = Dropout<ratio=0.5>(x) y = Abs(d)", "Abs", opset=7),
    case("layer norm", CUBE, LAYER_NORM.replace("AXIS", "-1"), "LayerNormalization", **LAYER_NORM_WEIGHTS),
    case("norm of a middle axis", CUBE, LAYER_NORM.replace("AXIS", "1"), SPELLED_NORM, **LAYER_NORM_WEIGHTS),
    case(
        "layer norm before its opset",
        CUBE,
        LAYER_NORM.replace("AXIS", "-1"),
        SPELLED_NORM,
        opset=16,
        **LAYER_NORM_WEIGHTS,
    ),
    case("gelu", MATRIX, GELU, "Gelu", opset=20, r=floats(2**0.5), **GELU_WEIGHTS),
    case("nearly gelu", MATRIX, GELU, SPELLED_GELU, opset=20, r=floats(1.41), **GELU_WEIGHTS),
    case("gelu before its opset", MATRIX, GELU, SPELLED_GELU, r=floats(2**0.5), **GELU_WEIGHTS),
    case(
        "tanh gelu",
        MATRIX,
        TANH_GELU,
        "Gelu",
        opset=20,
        three=floats(3),
        k=floats(0.044715),
        r=floats((2 / np.pi) ** 0.5),
        **GELU_WEIGHTS,
    ),
    case("hard swish", MATRIX, HARD_SWISH, "HardSwish", **HARD_SWISH_WEIGHTS),
    case("default hard sigmoid gate", MATRIX, "g = HardSigmoid(x) y = Mul(x, g)", "HardSigmoid Mul"),
]


@pytest.mark.parametrize(("graph", "left"), CASES)
def test_freezing_leaves_the_expected_operators(graph, left):
    assert operators(frozen_soundly(graph)) == left


def test_training_mode_becomes_its_inference_meaning():
    training = """t, rm, rv = BatchNormalization<training_mode=1>(x, s, b, m, v) y = Dropout(t, p, on)"""
    graph = parse(f"{IMAGE} {{ {training} }}", p=floats(0.5), on=np.array(True), **NORM)
    meaning = parse(f"{IMAGE} {{ y = BatchNormalization(x, s, b, m, v) }}", **NORM)
    assert operators(frozen_soundly(graph, meaning=meaning)) == ["BatchNormalization"]


@pytest.mark.parametrize(("first", "left"), [(0, "Slice Concat"), (1, "Slice Slice Concat")])
def test_assigning_to_a_band_needs_no_index_grid(first, left):
    grid = "r = Expand(rows, n) c = Expand(columns, n) i = Concat<axis=-1>(r, c) y = ScatterND(x, i, u)"
    graph = parse(
        f"(float[8,999] x, float[2,999] u) => (float[8,999] y) {{ {grid} }}",
        rows=ints(first, first + 1).reshape(2, 1, 1),
        columns=np.arange(999).reshape(999, 1),
        n=ints(2, 999, 1),
    )
    assert operators(frozen_soundly(graph)) == left.split()


def test_weights_listed_as_inputs_stop_being_inputs():
    graph = parse(f"{IMAGE} {{ t = Conv(x, w) {BN} }}", opset=8, ir_version=3, w=(4, 4, 1, 1), **NORM)
    for weight in graph.graph.initializer:
        graph.graph.input.append(onnx.helper.make_tensor_value_info(weight.name, 1, weight.dims))
    frozen = frozen_soundly(graph)
    assert operators(frozen) == ["Conv"]
    assert [value.name for value in frozen.graph.input] == ["x"]


@pytest.mark.parametrize(("scale", "fill"), [(floats([2] * 4), "ConstantOfShape"), ((4,), "Expand")])
def test_stand_in_weights_take_a_norm_without_being_expanded_or_merged(scale, fill):
    ones = "ConstantOfShape<value=float[1] {0.5}>(n)"
    body = f"w = {ones} k = {ones} j = {ones} u = Conv(x, k) r = Conv(u, j) t = Conv(r, w) {BN}"
    weights = {**NORM, "s": scale, "v": floats([1] * 4)}
    frozen = frozen_soundly(parse(f"{IMAGE} {{ {body} }}", n=ints(4, 4, 1, 1), **weights))
    assert operators(frozen) == ["ConstantOfShape", "ConstantOfShape", "Conv", "Conv", fill, "Conv"]
