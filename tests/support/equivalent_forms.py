"""Families of equivalent forms.

Each family takes a random generator, and returns models that compute the same function.
"""

import math
import re

import numpy as np
import onnx

FAMILIES = {}
_TYPES = {"float": np.float32, "float16": np.float16}


def family(function):
    FAMILIES[function.__name__] = function
    return function


def model(shape, body, opset=17, dtype="float", inputs=(), **constants):
    """Return a model in which `body` computes `y` from `x`.

    Semicolons separate the body's statements, whose operands may be numbers or lists. Each constant is an
    array, or a shape that is filled with random values seeded by the constant's name. `inputs` gives the
    shapes of any further inputs.
    """
    literals = {}

    def named(found):
        name = f"literal{len(literals)}"
        text = found[0]
        is_list = text.startswith("[")
        literals[name] = np.array(text.strip("[]").split(","), np.int64 if is_list else _TYPES[dtype])
        literals[name] = literals[name] if is_list else literals[name].reshape(())
        return name

    body = re.sub(
        r"\([^()]*\)", lambda call: re.sub(r"\[[^]]*]|(?<![\w.])-?\d[\d.e-]*", named, call[0]), body
    )
    declared = ", ".join(
        f"{dtype}{list(sizes)} {name}" for name, sizes in {"x": shape, **dict(inputs)}.items()
    )
    proto = onnx.parser.parse_model(
        f'<ir_version: 10, opset_import: ["": {opset}, "com.microsoft": 1]>'
        f"g ({declared}) => ({dtype} y) {{ {body.replace(';', ' ')} }}"
    )
    proto.graph.output[0].type.tensor_type.ClearField("shape")
    read = {name for node in proto.graph.node for name in node.input}
    for name, given in {**literals, **constants}.items():
        if name in read:
            array = weights(name, given).astype(_TYPES[dtype]) if isinstance(given, tuple) else given
            proto.graph.initializer.append(onnx.numpy_helper.from_array(array, name))
    return proto


def weights(name, shape):
    """Return normally distributed weights, so that a few of them quantise to zero."""
    random = np.random.default_rng(list(name.encode()))
    values = random.standard_normal(shape)
    return (values / math.prod(shape) ** (0.25 if len(shape) > 1 else 0)).astype(np.float32)


def size(random, low=2, high=12, step=1):
    return int(random.integers(low, high + 1)) * step


class Tokens:
    """Builds models in which a body computes `b` from `a`, between two linear layers."""

    def __init__(self, random):
        self.rows, self.width = size(random, 1, 24), size(random, step=16)

    def __call__(self, body, opset=17, dtype="float", **constants):
        width = self.width
        layers = {"first": (width, width), "last": (width, 24), "gamma": (width,), "beta": (width,)}
        text = f"a = MatMul(x, first); {body}; y = MatMul(b, last)"
        return model((1, self.rows, width), text, opset, dtype, **layers, **constants)


class Image:
    """Builds models in which a body computes `b` from `a`, between two convolutions."""

    def __init__(self, random):
        self.channels, self.side = size(random, 1, 4, step=12), size(random, 2, 8, step=2)

    def __call__(self, body, opset=17, dtype="float", last="Conv(b, last)", **constants):
        channels = self.channels
        layers = {"first": (channels, 8, 1, 1), "last_weights": (16, channels, 1, 1), "bias": (channels,)}
        text = f"a = Conv(x, first, bias); {body}; y = {last.replace('last', 'last_weights')}"
        return model((1, 8, self.side, self.side), text, opset, dtype, **{**layers, **constants})


_MEAN_SQUARE = "p = Pow(a, 2); m = ReduceMean<axes=[-1]>(p); v = Add(m, 1e-5)"


@family
def rms_normalization(random):
    at = Tokens(random)
    less_one = weights("gamma", (at.width,)) - 1
    return [
        at("b = RMSNormalization(a, gamma)", 23),
        at("b = SimplifiedLayerNormalization<epsilon=1e-5>(a, gamma)"),
        at(f"{_MEAN_SQUARE}; s = Sqrt(v); i = Div(1, s); n = Mul(a, i); b = Mul(gamma, n)", 14),
        at(f"{_MEAN_SQUARE}; s = Sqrt(v); n = Div(a, s); b = Mul(n, gamma)", 9),
        at(f"{_MEAN_SQUARE}; i = Pow(v, -0.5); n = Mul(a, gamma); b = Mul(i, n)", 11),
        at(f"{_MEAN_SQUARE}; s = Sqrt(v); i = Div(gamma, s); b = Mul(a, i)"),
        at(
            "p = Mul(a, a); m = ReduceMean(p, [2]); v = Add(1e-5, m); s = Sqrt(v); i = Reciprocal(s);"
            "n = Mul(a, i); g = Add(1, less_one); b = Mul(n, g)",
            23,
            less_one=less_one,
        ),
        at(
            f"p = Mul(a, a); t = ReduceSum(p, [-1]); m = Div(t, {at.width}); v = Add(m, 1e-5); "
            "r = Reciprocal(v); i = Sqrt(r); g = Mul(i, gamma); b = Mul(a, g)"
        ),
    ]


@family
def rms_normalization_by_other_reductions(random):
    at = Tokens(random)
    count, root = at.width, at.width**0.5
    finish = "v = Add(m, 1e-9); s = Sqrt(v); n = Div(a, s); b = Mul(n, gamma)"
    dropped = "p = Mul(a, a); d = ReduceMean<axes=[-1], keepdims=0>(p)"
    length = "l = ReduceL2<axes=[-1]>(a)"
    return [
        at("b = RMSNormalization<epsilon=1e-9>(a, gamma)", 23),
        at(f"t = ReduceSumSquare<axes=[-1]>(a); m = Div(t, {count}); {finish}"),
        at(f"{length}; t = Mul(l, l); m = Mul(t, {1 / count}); {finish}"),
        at(f"{length}; r = Div(l, {root}); m = Pow(r, 2); {finish}"),
        at(f"{length}; s = Mul(l, {1 / root}); n = Div(a, s); b = Mul(n, gamma)"),
        at(f"{length}; u = Div(a, l); n = Mul(u, {root}); b = Mul(n, gamma)"),
        at(f"{length}; i = Div({root}, l); n = Mul(a, i); b = Mul(n, gamma)"),
        at(f"{dropped}; m = Unsqueeze(d, [-1]); {finish}"),
        at(
            f"{dropped}; v = Add(d, 1e-9); i = Pow(v, -0.5); u = Unsqueeze(i, [2]);"
            "n = Mul(a, u); b = Mul(n, gamma)"
        ),
        at(
            f"l = ReduceL2<keepdims=0>(a, [2]); r = Div(l, {root}); s = Reshape(r, [1, -1, 1]);"
            "n = Div(a, s); b = Mul(n, gamma)",
            18,
        ),
    ]


@family
def rms_normalization_without_a_scale(random):
    at = Tokens(random)
    return [
        at("b = RMSNormalization(a, ones)", 23, ones=np.ones(at.width, np.float32)),
        at(f"{_MEAN_SQUARE}; s = Sqrt(v); b = Div(a, s)"),
    ]


@family
def rms_normalization_in_half_precision(random):
    at = Tokens(random)
    wide = {name: np.array(value, np.float32) for name, value in {"two": 2, "epsilon": 1e-5}.items()}
    wide["wide_gamma"] = weights("gamma", (at.width,))
    root = (
        "w = Cast<to=1>(a); p = Pow(w, two); m = ReduceMean<axes=[-1]>(p); v = Add(m, epsilon); s = Sqrt(v)"
    )
    return [
        at("b = RMSNormalization(a, gamma)", 23, "float16"),
        at(f"{root}; n = Div(w, s); h = Cast<to=10>(n); b = Mul(gamma, h)", 14, "float16", **wide),
        at(f"{root}; n = Div(w, s); g = Mul(n, wide_gamma); b = Cast<to=10>(g)", 14, "float16", **wide),
        at(
            f"{root}; i = Reciprocal(s); h = Cast<to=10>(i); n = Mul(a, h); b = Mul(n, gamma)",
            14,
            "float16",
            **wide,
        ),
        at(f"{_MEAN_SQUARE}; s = Sqrt(v); n = Div(a, s); b = Mul(n, gamma)", 14, "float16"),
    ]


@family
def layer_normalization(random):
    at = Tokens(random)
    centred = "u = ReduceMean<axes=[-1]>(a); d = Sub(a, u)"
    root = f"{centred}; p = Mul(d, d); m = ReduceMean<axes=[2]>(p); v = Add(m, 1e-5); s = Sqrt(v)"
    affine = "g = Mul(n, gamma); b = Add(g, beta)"
    return [
        at("b = LayerNormalization(a, gamma, beta)"),
        at(f"{root}; n = Div(d, s); {affine}", 11),
        at(f"{root}; n = Div(d, s); {affine}"),
        at(f"{root}; i = Reciprocal(s); n = Mul(d, i); {affine}"),
        at(f"{centred}; g = SimplifiedLayerNormalization<epsilon=1e-5>(d, gamma); b = Add(g, beta)"),
        at(
            "k = ReduceMean<axes=[-1], keepdims=0>(a); u = Unsqueeze(k, [2]); d = Sub(a, u);"
            f"t = ReduceSumSquare<axes=[-1], keepdims=0>(d); m = Div(t, {at.width}); v = Add(m, 1e-5);"
            f"r = Sqrt(v); s = Unsqueeze(r, [2]); n = Div(d, s); {affine}"
        ),
        # Keras, and therefore TFLite, writes this form.
        at(
            f"{root}; i = Reciprocal(s); g = Mul(i, gamma); l = Mul(a, g); r = Mul(u, g); t = Sub(beta, r);"
            "b = Add(l, t)"
        ),
        # Flax writes this form.
        at(
            f"{centred}; p = Mul(a, a); m = ReduceMean<axes=[-1]>(p); q = Mul(u, u); e = Sub(m, q);"
            "k = Max(0, e); v = Add(k, 1e-5); i = Pow(v, -0.5); g = Mul(i, gamma); n = Mul(d, g);"
            "b = Add(n, beta)"
        ),
    ]


@family
def layer_normalization_of_an_image(random):
    at = Image(random)
    given = {name: weights(name, (at.channels,)) for name in ("gamma", "beta")}
    given |= {f"{name}s": values.reshape(-1, 1, 1) for name, values in given.items()}
    return [
        at(
            "t = Transpose<perm=[0, 2, 3, 1]>(a); n = LayerNormalization(t, gamma, beta);"
            "b = Transpose<perm=[0, 3, 1, 2]>(n)",
            **given,
        ),
        at(
            "u = ReduceMean<axes=[1]>(a); d = Sub(a, u); p = Pow(d, 2); m = ReduceMean<axes=[1]>(p);"
            "v = Add(m, 1e-5); s = Sqrt(v); n = Div(d, s); g = Mul(gammas, n); b = Add(g, betas)",
            **given,
        ),
    ]


@family
def gelu(random):
    at = Tokens(random)
    erf = "s = Div(a, 1.4142135); e = Erf(s)"
    return [
        at("b = Gelu(a)", 20),
        at('b = Gelu<approximate="tanh">(a)', 20),
        at("b = com.microsoft.Gelu(a)"),
        at("b = com.microsoft.FastGelu(a)"),
        at(f"{erf}; g = Add(e, 1); p = Mul(a, g); b = Mul(p, 0.5)", 13),
        at(f"{erf}; h = Mul(e, 0.5); g = Add(h, 0.5); b = Mul(a, g)", 20),
        at(f"{erf}; h = Mul(a, 0.5); p = Mul(h, e); b = Add(h, p)"),
        at(
            "c = Pow(a, 3); k = Mul(c, 0.044715); s = Add(a, k); z = Mul(s, 0.7978846); t = Tanh(z);"
            "g = Add(t, 1); h = Mul(a, 0.5); b = Mul(h, g)"
        ),
        at(
            "q = Mul(a, a); k = Mul(q, 0.044715); s = Add(k, 1); l = Mul(a, 0.7978846); z = Mul(l, s);"
            "t = Tanh(z); g = Add(t, 1); h = Mul(a, 0.5); b = Mul(h, g)"
        ),
    ]


@family
def hard_swish(random):
    at = Image(random)
    return [
        at("b = HardSwish(a)"),
        at("g = HardSigmoid<alpha=0.16666667>(a); b = Mul(a, g)", 13),
        at("s = Add(a, 3); c = Clip(s, 0, 6); p = Mul(a, c); b = Div(p, 6)", 11),
        at("s = Add(a, 3); c = Clip<min=0.0, max=6.0>(s); g = Div(c, 6); b = Mul(g, a)", 9),
        at("s = Add(a, 3); r = Relu(s); c = Min(r, 6); g = Mul(c, 0.16666667); b = Mul(g, a)"),
    ]


@family
def silu(random):
    at = Image(random)
    return [
        at("g = Sigmoid(a); b = Mul(a, g)"),
        at("b = Swish(a)", 24),
        at("b = com.microsoft.QuickGelu<alpha=1.0>(a)"),
        at("n = Neg(a); e = Exp(n); s = Add(e, 1); b = Div(a, s)"),
    ]


@family
def quick_gelu(random):
    at = Tokens(random)
    return [
        at("s = Mul(a, 1.702); g = Sigmoid(s); b = Mul(a, g)"),
        at("b = Swish<alpha=1.702>(a)", 24),
        at("b = com.microsoft.QuickGelu<alpha=1.702>(a)"),
    ]


@family
def mish(random):
    at = Image(random)
    return [
        at("s = Softplus(a); g = Tanh(s); b = Mul(a, g)"),
        at("b = Mish(a)", 18),
        at("e = Exp(a); p = Add(e, 1); s = Log(p); g = Tanh(s); b = Mul(g, a)"),
    ]


@family
def relu(random):
    at = Image(random)
    return [
        at("b = Relu(a)"),
        at("b = Max(a, 0)"),
        at("b = Clip(a, 0)"),
        at("c = Greater(a, 0); b = Where(c, a, 0)"),
    ]


@family
def relu6(random):
    at = Image(random)
    return [
        at("b = Clip(a, 0, 6)"),
        at("b = Clip<min=0.0, max=6.0>(a)", 9),
        at("r = Max(a, 0); b = Min(r, 6)"),
        at("r = Min(6, a); b = Relu(r)", 9),
    ]


@family
def leaky_relu(random):
    at = Image(random)
    return [
        at("b = LeakyRelu<alpha=0.1>(a)"),
        at("s = Mul(a, 0.1); b = Max(a, s)"),
        at("b = PRelu(a, slope)", slope=np.array([0.1], np.float32)),
    ]


@family
def softmax(random):
    at = Tokens(random)
    powers = "m = ReduceMax<axes=[-1]>(a); d = Sub(a, m); e = Exp(d)"
    return [
        at("b = Softmax(a)"),
        at("b = Softmax<axis=2>(a)", 11),
        at(f"{powers}; s = ReduceSum(e, [-1]); b = Div(e, s)"),
        at(f"{powers}; s = ReduceSum<axes=[2]>(e); i = Reciprocal(s); b = Mul(e, i)", 11),
        at("e = Exp(a); s = ReduceSum(e, [2]); b = Div(e, s)"),
        at("p = Softmax(a); n = IsNaN(p); b = Where(n, 0, p)"),
    ]


@family
def flatten(random):
    at = Image(random)
    count = at.channels * at.side**2
    dense = {"last": "MatMul(b, last)", "last_weights": (count, 10)}
    return [
        at("b = Flatten(a)", **dense),
        at("b = Reshape(a, [1, -1])", **dense),
        at(f"r = Reshape(a, [1, {count}, 1]); b = Squeeze(r, [2])", **dense),
    ]


@family
def global_average_pool(random):
    at = Image(random)
    return [
        at("b = GlobalAveragePool(a)"),
        at("b = ReduceMean<axes=[2, 3]>(a)"),
        at("m = ReduceMean<keepdims=0>(a, [-1, -2]); b = Unsqueeze(m, [2, 3])", 18),
        at(
            "t = Transpose<perm=[0, 2, 3, 1]>(a); m = ReduceMean<axes=[1, 2], keepdims=0>(t);"
            "b = Unsqueeze(m, [2, 3])"
        ),
        at("m = ReduceMean<axes=[3]>(a); b = ReduceMean<axes=[2]>(m)"),
    ]


@family
def average_pool_of_full_size(random):
    at = Image(random)
    return [at("b = GlobalAveragePool(a)"), at(f"b = AveragePool<kernel_shape=[{at.side}, {at.side}]>(a)")]


@family
def global_max_pool(random):
    at = Image(random)
    return [
        at("b = GlobalMaxPool(a)"),
        at("b = ReduceMax<axes=[2, 3]>(a)"),
        at(f"b = MaxPool<kernel_shape=[{at.side}, {at.side}]>(a)"),
    ]


@family
def split(random):
    at = Image(random)
    half, join = at.channels // 2, "t = Tanh(r); b = Concat<axis=1>(t, l)"
    return [
        at(f"l, r = Split<axis=1>(a); {join}"),
        at(f"l, r = Split<axis=1, split=[{half}, {half}]>(a); {join}", 11),
        at(f"l, r = Split<axis=1>(a, [{half}, {half}]); {join}", 13),
        at(f"r = Slice(a, [{half}], [9999], [1]); l = Slice(a, [0], [{half}], [1]); {join}"),
    ]


@family
def slice_assignment(random):
    at = Image(random)
    grid = np.moveaxis(np.indices((1, 4, at.side, at.side)), 0, -1)
    band = "l = Slice(a, [0], [4], [1]); t = Tanh(l)"
    return [
        at(f"{band}; r = Slice(a, [4], [9999], [1]); b = Concat<axis=1>(t, r)"),
        at(f"{band}; b = ScatterND(a, grid, t)", grid=grid),
    ]


@family
def fused_convolution(random):
    at = Image(random)
    kernel = {"kernel": (at.channels, at.channels, 3, 3)}
    padded = "p = Pad(a, [0, 0, 1, 1, 0, 0, 1, 1])"
    fused = 'com.microsoft.FusedConv<activation="Clip", activation_params=[0.0, 6.0]>'
    return [
        at("c = Conv<pads=[1, 1, 1, 1]>(a, kernel, bias); s = Add(c, a); b = Clip(s, 0, 6)", **kernel),
        at(f"{padded}; b = {fused}(p, kernel, bias, a)", **kernel),
    ]


@family
def sum_of_three(random):
    at = Image(random)
    others = "t = Tanh(a); r = Relu(a)"
    return [at(f"{others}; s = Add(a, t); b = Add(s, r)"), at(f"{others}; b = Sum(a, t, r)")]


@family
def square(random):
    at = Image(random)
    return [at("b = Mul(a, a)"), at("b = Pow(a, 2)")]


@family
def scaling(random):
    at = Image(random)
    pooled = "p = MaxPool<kernel_shape=[2, 2]>(a)"
    return [
        at(f"{pooled}; b = Mul(p, 0.25)"),
        at(f"{pooled}; b = Mul(0.25, p)"),
        at(f"{pooled}; b = Div(p, 4)"),
    ]


@family
def shifting(random):
    at = Image(random)
    pooled = "p = MaxPool<kernel_shape=[2, 2]>(a)"
    return [at(f"{pooled}; b = Add(p, -2)"), at(f"{pooled}; b = Sub(p, 2)")]


@family
def negation(random):
    at = Image(random)
    pooled = "p = MaxPool<kernel_shape=[2, 2]>(a)"
    return [at(f"{pooled}; b = Mul(p, -1)"), at(f"{pooled}; b = Neg(p)")]


@family
def padded_convolution(random):
    at = Image(random)
    kernel = {"kernel": (at.channels, at.channels, 3, 3)}
    return [
        at("b = Conv<pads=[1, 1, 1, 1]>(a, kernel)", **kernel),
        at('b = Conv<auto_pad="SAME_UPPER">(a, kernel)', **kernel),
        at("p = Pad(a, [0, 0, 1, 1, 0, 0, 1, 1]); b = Conv(p, kernel)", **kernel),
        at('p = Pad<pads=[0, 0, 1, 1, 0, 0, 1, 1]>(a); b = Conv<auto_pad="VALID">(p, kernel)', 9, **kernel),
    ]


def _resizes(random, mode):
    at = Image(random)
    scales, side = np.array([1, 1, 2, 2], np.float32), 2 * at.side
    resize = f'Resize<mode="{mode}", coordinate_transformation_mode="asymmetric", nearest_mode="floor"'
    whole = np.array([0, 0, 0, 0, 1, 1, 1, 1], np.float32)
    return [
        at(f'b = {resize}>(a, "", scales)', scales=scales),
        at(f'b = {resize}>(a, "", "", [1, {at.channels}, {side}, {side}])'),
        at(f'b = {resize}, axes=[2, 3]>(a, "", "", [{side}, {side}])', 18),
        at(f"b = {resize}>(a, whole, scales)", 11, scales=scales, whole=whole),
        at(f'b = Resize<mode="{mode}">(a, scales)', 10, scales=scales),
        at(f'b = Upsample<mode="{mode}">(a, scales)', 9, scales=scales),
        at(f'b = Upsample<mode="{mode}", scales=[1.0, 1.0, 2.0, 2.0]>(a)', 8),
    ]


@family
def nearest_resize(random):
    return _resizes(random, "nearest")


@family
def linear_resize(random):
    return _resizes(random, "linear")


@family
def linear_layer(random):
    rows, depth, columns = size(random, 1, 64), size(random, step=16), size(random, step=8)
    matrix = weights("w", (depth, columns))
    given = {"w": matrix, "turned": matrix.T.copy(), "halved": matrix / 2, "c": (columns,)}
    return [
        model((rows, depth), body, **given)
        for body in (
            "p = MatMul(x, w); y = Add(p, c)",
            "y = Gemm(x, w, c)",
            "y = Gemm<transB=1>(x, turned, c)",
            "y = Gemm<alpha=2.0>(x, halved, c)",
            'p = Einsum<equation="ij,jk->ik">(x, w); y = Add(p, c)',
            'p = Einsum<equation="ij,kj">(x, turned); y = Add(c, p)',
            'p = Einsum<equation="kj,ij->ik">(turned, x); y = Add(p, c)',
            "p = com.microsoft.FusedMatMul<transB=1>(x, turned); y = Add(p, c)",
        )
    ]


@family
def linear_layer_on_tokens(random):
    at = Tokens(random)
    matrix = weights("w", (at.width, at.width))
    given = {
        "w": matrix,
        "by_head": matrix.reshape(at.width, 4, -1),
        "from_heads": matrix.reshape(4, -1, at.width),
    }
    merged, apart = f"[1, {at.rows}, {at.width}]", f"[1, {at.rows}, 4, -1]"
    return [
        at("p = MatMul(a, w); b = Add(p, beta)", **given),
        at('p = Einsum<equation="...j,jk->...k">(a, w); b = Add(p, beta)', **given),
        at(
            f'h = Einsum<equation="bsd,dhk->bshk">(a, by_head); p = Reshape(h, {merged}); b = Add(p, beta)',
            **given,
        ),
        at(
            f'h = Reshape(a, {apart}); p = Einsum<equation="bshk,hkd->bsd">(h, from_heads); b = Add(p, beta)',
            **given,
        ),
        at(f"r = Reshape(a, [{at.rows}, -1]); p = Gemm(r, w, beta); b = Reshape(p, {merged})", **given),
    ]


@family
def constant_first_operand(random):
    at = Tokens(random)
    matrix = weights("w", (size(random), at.rows))
    return [
        at("b = MatMul(w, a)", w=matrix),
        at('b = Einsum<equation="ts,bsd->btd">(w, a)', w=matrix),
        at('b = Einsum<equation="bsd,st->btd">(a, w)', w=matrix.T.copy()),
    ]


@family
def attention(random):
    tokens, heads, depth = size(random, 2, 40), size(random, 2, 6), size(random, 1, 4, step=16)
    width, scale = heads * depth, depth**-0.5
    layers = dict.fromkeys(("wq", "wk", "wv", "wo"), (width, width))
    projected = "".join(f"{one}3 = MatMul(x, w{one});" for one in "qkv")
    apart = "".join(f"{one}4 = Reshape({one}3, [1, {tokens}, {heads}, {depth}]);" for one in "qkv")
    by_head = apart + "".join(f"{one} = Transpose<perm=[0, 2, 1, 3]>({one}4);" for one in "qkv")
    turned = f"{by_head} t = Transpose<perm=[0, 1, 3, 2]>(k)"
    joined = f"c = Reshape(j, [1, {tokens}, {width}])"
    back = f"j = Transpose<perm=[0, 2, 1, 3]>(o); {joined}"
    odds = f"z = Mul(s, {scale}); p = Softmax(z)"

    def at(body, opset=17):
        return model((1, tokens, width), f"{projected} {body}; y = MatMul(c, wo)", opset, **layers)

    return [
        at(f"{turned}; s = MatMul(q, t); {odds}; o = MatMul(p, v); {back}"),
        at(f"{turned}; s = MatMul(q, t); z = Div(s, {1 / scale}); p = Softmax(z); o = MatMul(p, v); {back}"),
        at(
            f'{by_head} s = Einsum<equation="bhqd,bhkd->bhqk">(q, k); {odds};'
            f'o = Einsum<equation="bhqk,bhkd->bhqd">(p, v); {back}'
        ),
        at(
            f'{apart} s = Einsum<equation="bqhd,bkhd->bhqk">(q4, k4); {odds};'
            f'j = Einsum<equation="bhqk,bkhd->bqhd">(p, v4); {joined}'
        ),
        at(
            f"{by_head} z = com.microsoft.FusedMatMul<transB=1, alpha={scale}>(q, k); p = Softmax(z);"
            f"o = MatMul(p, v); {back}"
        ),
        # PyTorch exports scaled_dot_product_attention in this form.
        at(
            f"{turned}; a = Mul(q, {scale**0.5}); b = Mul(t, {scale**0.5}); s = MatMul(a, b); p = Softmax(s);"
            f"n = IsNaN(p); g = Where(n, 0, p); o = MatMul(g, v); {back}"
        ),
        at(f"{by_head} o = Attention(q, k, v); {back}", 23),
        at(f"c = Attention<q_num_heads={heads}, kv_num_heads={heads}>(q3, k3, v3)", 23),
        at(f"c = com.microsoft.MultiHeadAttention<num_heads={heads}>(q3, k3, v3)"),
    ]


@family
def masked_attention(random):
    tokens, heads, depth = size(random, 2, 40), size(random, 2, 6), size(random, 1, 4, step=16)
    shape = (1, heads, tokens, depth)
    causal = np.triu(np.full((tokens, tokens), -1e9, np.float32), 1)
    spelled = (
        f"t = Transpose<perm=[0, 1, 3, 2]>(k); s = MatMul(x, t); z = Mul(s, {depth**-0.5});"
        "m = Add(z, causal); p = Softmax(m); y = MatMul(p, v)"
    )
    return [
        model(shape, body, 23, inputs={"k": shape, "v": shape}, causal=causal)
        for body in (spelled, "y = Attention(x, k, v, causal)", "y = Attention<is_causal=1>(x, k, v)")
    ]


@family
def attention_with_a_cache(random):
    tokens, past, groups, depth = (
        size(random, 1, 3),
        size(random, 8, 200),
        size(random, 1, 3),
        size(random, 1, 4, 16),
    )
    repeats, length = size(random, 2, 4), past + tokens
    new, cache = (1, groups, tokens, depth), (1, groups, past, depth)
    inputs = {"k": new, "v": new, "past_k": cache, "past_v": cache, "mask": (1, 1, tokens, length)}
    appended = "all_k = Concat<axis=2>(past_k, k); all_v = Concat<axis=2>(past_v, v);"
    repeated = "".join(
        f"{one}5 = Unsqueeze(all_{one}, [2]);"
        f"{one}e = Expand({one}5, [1, {groups}, {repeats}, {length}, {depth}]);"
        f"{one}r = Reshape({one}e, [1, {groups * repeats}, {length}, {depth}]);"
        for one in "kv"
    )
    turned = f"{appended} {repeated} t = Transpose<perm=[0, 1, 3, 2]>(kr)"

    def at(body, opset=17):
        proto = model((1, groups * repeats, tokens, depth), body, opset, inputs=inputs)
        proto.graph.output.extend(onnx.helper.make_tensor_value_info(f"all_{one}", 1, None) for one in "kv")
        return proto

    return [
        at("y, all_k, all_v = Attention(x, k, v, mask, past_k, past_v)", 23),
        at(f"{appended} y = Attention(x, all_k, all_v, mask)", 23),
        at(
            f"{turned}; s = MatMul(x, t); z = Div(s, {depth**0.5}); m = Add(z, mask);"
            "p = Softmax(m); y = MatMul(p, vr)"
        ),
        # Optimum writes this form.
        at(
            f"{turned}; a = Mul(x, {depth**-0.25}); b = Mul(t, {depth**-0.25}); s = MatMul(a, b);"
            "m = Add(s, mask); p = Softmax<axis=-1>(m); n = IsNaN(p); g = Where(n, 0, p); y = MatMul(g, vr)",
            14,
        ),
    ]
