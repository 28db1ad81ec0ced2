"""Freezing shares no node between quantised groups, and doesn't widen half-precision weights."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, frozen_soundly, operators, parse

from npusweep import GraphFreezingConfig, freeze

SCALES = {"s": np.float32(0.05), "t": np.float32(0.11), "z": np.int8(0)}
KERNEL = np.arange(8 * 4, dtype=np.int8).reshape(8, 4, 1, 1)
TWO_OUTPUTS = "(int8[1,4,6,6] x) => (int8[?,?,?,?] y, int8[?,?,?,?] u)"


@pytest.mark.parametrize("domain", ["", "com.microsoft."])
@pytest.mark.parametrize(
    "body",
    [
        pytest.param(
            """a = DQ(x, s, z) b = DQ(x, s, z) f = DQ(w, s, z) g = DQ(w, s, z)
            c = Conv(a, f) e = Conv<strides=[2,2]>(b, g) y = Q(c, s, z) u = Q(e, s, z)""",
            id="a DequantizeLinear for each reader",
        ),
        pytest.param(
            """r = Cast<to=1>(x) p = Q(r, s, z) q = Q(r, s, z) a = DQ(p, s, z) b = DQ(q, s, z)
            c = Sigmoid(a) e = Tanh(b) y = Q(c, s, z) u = Q(e, s, z)""",
            id="a pair for each reader",
        ),
        pytest.param(
            "a = DQ(x, s, z) f = DQ(w, s, z) c = Conv(a, f) e = Conv(a, f) y = Q(c, s, z) u = Q(e, t, z)",
            id="equal layers with scales of their own",
        ),
        pytest.param(
            """a = DQ(x, s, z) f = DQ(w, s, z) c = Conv(a, f) e = Conv(a, f)
            r = Relu(c) l = LeakyRelu(e) y = Q(r, s, z) u = Q(l, t, z)""",
            id="equal layers with activations of their own",
        ),
    ],
)
def test_quantised_groups_share_no_node(body, domain):
    body = body.replace("DQ(", f"{domain}DequantizeLinear(").replace("Q(", f"{domain}QuantizeLinear(")
    model = parse(f"{TWO_OUTPUTS} {{ {body} }}", w=KERNEL, **SCALES)
    model.opset_import.append(onnx.helper.make_opsetid("com.microsoft", 1))
    assert operators(frozen_soundly(model)) == operators(model)


def test_a_device_rewrite_leaves_a_quantised_group_whole():
    def rewritten(ending):
        text = f"""(float[1,16,32,32] x) => (float[?,?,?,?] y) {{ p = Conv(x, w) q = QuantizeLinear(p, s, z)
            a = DequantizeLinear(q, s, z) c = Neg(a) {ending} y = Conv(e, w) }}"""
        config = GraphFreezingConfig(target_device="edge-tpu")
        frozen = freeze(as_model(parse(text, w=(16, 16, 1, 1), **SCALES)), config, verify=False)
        return operators(ir.to_proto(frozen.model.onnx)), frozen.passes[-1].refusals

    assert "Neg" not in rewritten("e = Relu(c)")[0]
    left, (refusal,) = rewritten("r = QuantizeLinear(c, s, z) e = DequantizeLinear(r, s, z)")
    assert "Neg" in left
    assert "unquantised values between" in refusal.reason


def halves(*shape):
    return np.random.default_rng(0).standard_normal(shape).astype(np.float16)


def stored_types(proto):
    return {tuple(t.dims): onnx.helper.tensor_dtype_to_np_dtype(t.data_type) for t in proto.graph.initializer}


@pytest.mark.parametrize(
    ("source", "body", "stored", "frozen", "left"),
    [
        ("1,4,6,6", "y = Conv(x, w)", (8, 4, 3, 3), (8, 4, 3, 3), "Cast Conv"),
        ("1,4,6,6", "y = ConvTranspose(x, w)", (4, 2, 3, 3), (4, 2, 3, 3), "Cast ConvTranspose"),
        (
            "1,4,6,6",
            "k = Transpose<perm=[0,3,1,2]>(w) y = Conv(x, k)",
            (8, 3, 3, 4),
            (8, 4, 3, 3),
            "Cast Conv",
        ),
        ("1,4,6,6", "c = Conv(x, w) y = Add(c, bias)", (8, 4, 3, 3), (8, 4, 3, 3), "Cast Conv"),
        ("1,4,6,6", "c = Conv(x, w) y = Mul(c, bias)", (8, 4, 3, 3), (8, 4, 3, 3), "Cast Conv Mul"),
        ("1,1,2,4", "y = MatMul(x, w)", (4, 5), (4, 5), "Cast MatMul"),
        ("1,1,4,2", "y = MatMul(w, x)", (5, 4), (5, 4), "Cast MatMul"),
        ("1,1,2,4", 'y = Einsum<equation="abij,kj->abik">(x, w)', (5, 4), (5, 4), "Cast Einsum"),
        ("3,1,4", "y = RNN<hidden_size=4>(x, w, w)", (1, 4, 4), (1, 4, 4), "Cast RNN"),
        (
            "1,1,2,4",
            "i = ArgMax<axis=3, keepdims=0>(x) y = Gather(w, i)",
            (4, 5),
            (4, 5),
            "Cast ArgMax Gather",
        ),
    ],
)
def test_half_precision_weights_stay_narrow(source, body, stored, frozen, left):
    text = f"(float[{source}] x) => (float[?,?,?,?] y) {{ w = Cast<to=1>(h) {body} }}"
    result = frozen_soundly(parse(text, h=halves(*stored), bias=(8, 1, 1)))
    assert operators(result) == left.split()
    assert stored_types(result)[frozen] == np.float16


def test_other_half_precision_constants_fold():
    text = """(float[3,4] x) => (float[?,?] y) {
        b = Cast<to=1>(row) m = Cast<to=1>(mask) p = Gemm(x, w, b) y = Mul(p, m) }"""
    result = frozen_soundly(parse(text, w=(4, 5), row=halves(5), mask=halves(3, 5)))
    assert operators(result) == ["Gemm", "Mul"]
