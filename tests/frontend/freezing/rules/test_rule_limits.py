"""Test the rules' edge cases: rounding, signed zeros, empty tensors, file size and subgraphs."""

import numpy as np
import onnx
import pytest
from onnx_text import frozen_soundly, operators, parse, run

MATRIX = "(float[3,4] x) => (float[?,?] y)"
NORMALIZE = """mu = ReduceMean<axes=[1,2]>(x) d = Sub(x, mu) q = Mul(d, d) va = ReduceMean<axes=[1,2]>(q)
    e = Add(va, k) r = Sqrt(e) n = Div(d, r) t = Mul(n, k) y = Add(t, k)"""
ZERO, TWO = np.array(0, np.float32), np.array(2, np.float32)


def ints(*numbers):
    return np.array(numbers, np.int64)


def graph(signature, body, **options):
    return parse(f"{signature} {{ {body} }}", **options)


EDGES = {
    "zero added before a reciprocal": (
        graph(MATRIX, "n = Neg(x) u = Add(n, z) t = Transpose(u) y = Reciprocal(t)", z=ZERO),
        "Neg Add Transpose Reciprocal",
    ),
    "zero added before a guarded division": (
        graph(MATRIX, "u = Add(x, z) t = Add(u, k) y = Div(x, t)", z=ZERO, k=TWO),
        "Add Div",
    ),
    "zero subtracted before a reciprocal": (
        graph(MATRIX, "u = Sub(x, z) y = Reciprocal(u)", z=ZERO),
        "Reciprocal",
    ),
    "infinite bound beside an absent one": (
        graph(
            MATRIX, "d = Div(x, z) u = Clip(d, z, h) y = Clip(u, z)", z=ZERO, h=np.array(np.inf, np.float32)
        ),
        "Div Clip Clip",
    ),
    "huge steps": (
        graph(MATRIX, "u = Slice(x, z, e, z, e) y = Slice(u, z, e, z, e)", z=ints(0), e=ints(2**63 - 1)),
        "Slice",
    ),
    "norm of a vector": (
        graph(
            "(float[3] x) => (float[3] y)",
            "u = BatchNormalization(x, s, s, s, s) y = Mul(u, k)",
            s=(1,),
            k=TWO,
        ),
        "BatchNormalization Mul",
    ),
    "long half-precision sum": (
        graph(
            "(float16[2] x) => (float16[2] y)",
            "u = ReduceSum<keepdims=0>(k, a) y = Max(x, u)",
            k=np.ones((3000, 2), np.float16),
            a=ints(0),
        ),
        "Max",
    ),
    "one half-precision channel that would vanish": (
        graph(
            "(float16[3,2] x) => (float16[3,2] y)",
            "u = MatMul(x, w) y = Mul(u, k)",
            w=np.float16([[1, 0], [0, 1e-3]]),
            k=np.float16([1, 1e-4]),
        ),
        "MatMul Mul",
    ),
    "squeeze of no axes": (
        graph("(float[1,3] x) => (float[?,?] y)", "u = Squeeze(x, a) y = Mul(u, x)", a=ints()),
        "Squeeze Mul",
    ),
    "size of a dilated pool": (
        graph(
            "(float[1,1,5] x) => (int64[3] y)",
            'u = MaxPool<kernel_shape=[2], dilations=[2], auto_pad="SAME_UPPER">(x) y = Shape(u)',
        ),
        "MaxPool Shape",
    ),
    "unread output of an if": (
        graph(
            "(float[3,4] x, bool c) => (float[3,4] y)",
            """t = Exp(x) z, y = If<
            then_branch = a () => (float[3,4] p, float[3,4] q) { p = Relu(t) q = Abs(x) },
            else_branch = b () => (float[3,4] r, float[3,4] s) { r = Tanh(t) s = Neg(x) }>(c)""",
        ),
        "If Abs Neg",
    ),
    "unread output of a loop": (
        graph(
            "(float[3] x) => (float[?,?] y)",
            """w, z, y = Loop<
            body = b (int64 i, bool c, float[3] v) => (bool d, float[3] r, float[3] e, float[3] f)
            { d = Identity(c) r = Add(v, x) e = Exp(v) f = Abs(v) }>(n, "", x)""",
            n=np.array(3),
        ),
        "Loop Identity Add Abs",
    ),
    **{
        f"unread output of a scan that gives {outputs}": (
            graph(
                f"(float[4] s, float[3,4] x) => ({result} y)",
                f"""{outputs} = Scan<num_scan_inputs=1, scan_output_axes=[0,1],
                body = b (float[4] a, float[4] e) => (float[4] r, float[4] o, float[4] p)
                {{ r = Add(a, e) o = Exp(r) p = Abs(r) }}>(s, x)""",
            ),
            left,
        )
        for outputs, result, left in [
            ("w, z, y", "float[4,3]", "Scan Add Abs"),
            ("y, z, w", "float[4]", "Scan Add"),
        ]
    },
}

GROWERS = {
    "weights shared by scaled layers": graph(
        "(float[1,64] x) => (float[1,64] y)",
        "a = MatMul(x, w) b = Mul(a, k) c = MatMul(b, w) d = Mul(c, j) e = MatMul(d, w) y = Div(e, j)",
        w=(64, 64),
        k=(64,),
        j=(64,),
    ),
    "bias per row and shift per column": graph(
        "(float[256,2] x) => (float[256,256] y)",
        "t = Gemm(x, w, c) y = Add(t, k)",
        w=(2, 256),
        c=(256, 1),
        k=(256,),
    ),
    "norm over a large plane": graph("(float[1,128,128] x) => (float[1,128,128] y)", NORMALIZE, k=TWO),
    "shared constant between transposes": graph(
        "(float[128,128] x) => (float[128,128] y)",
        "t = Transpose(x) u = Add(t, k) v = Transpose(u) y = MatMul(v, k)",
        k=(128, 128),
    ),
    "eight-bit weights widened to half": graph(
        "(float16[128,128] x) => (float16[128,128] y)",
        "w = Cast<to=10>(q) y = Max(x, w)",
        q=np.ones((128, 128), np.int8),
    ),
    "filled indices": graph(
        "(float[3] x) => (float[64,64] y)",
        "i = Expand(z, n) g = Gather(x, i) y = Reshape(g, s)",
        z=ints(1),
        n=ints(4096),
        s=ints(64, 64),
    ),
}


@pytest.mark.parametrize("name", EDGES)
def test_freezing_leaves_the_expected_operators(name):
    original, left = EDGES[name]
    assert operators(frozen_soundly(original)) == left.split()


@pytest.mark.parametrize("name", GROWERS)
def test_the_file_does_not_grow(name):
    assert frozen_soundly(GROWERS[name]).ByteSize() < GROWERS[name].ByteSize() + 1024


@pytest.mark.parametrize(("last", "folds"), [("c", False), ("rest", True)])
def test_a_reshape_that_took_an_empty_batch_still_does(last, folds):
    original = graph(
        "(float[n,t,4] x) => (float[?,?] y)",
        f"""s = Shape(x) a = Gather(s, z) b = Gather(s, o) c = Mul(b, f)
        g = Concat<axis=0>(a, {last}) y = Reshape(x, g)""",
        z=ints(0),
        o=ints(1),
        f=ints(4),
        rest=ints(-1),
    )
    frozen = frozen_soundly(original)
    if folds:
        assert operators(frozen) == ["Reshape"]
    else:
        assert run(frozen, {"x": np.zeros((0, 2, 4), np.float32)})[0].shape == (0, 8)


def test_training_info_and_unused_functions_and_opsets_go():
    original = graph(MATRIX, "unread = vendor.Twice(x) y = Relu(x)")
    original.training_info.add().algorithm.name = "step"
    original.functions.append(
        onnx.parser.parse_function(
            '<domain: "vendor", opset_import: ["": 17]> Twice (a) => (b) { b = Add(a, a) }'
        )
    )
    frozen = frozen_soundly(original)
    assert (len(frozen.training_info), len(frozen.functions)) == (0, 0)
    assert [entry.domain for entry in frozen.opset_import] == [""]
