"""Test the rules that remove attention's scale and key bias, and similar graphs in which both must stay."""

import numpy as np
import pytest
from onnx_text import feeds, frozen_soundly, operators, parse, run

STEPS = {
    "query": "qm = MatMul(x, wq) q = Add(bq, qm)",
    "key": "km = MatMul(x, wk) k = Add(km, bk)",
    "heads": """qr = Reshape(q, split) qt = Transpose<perm=[0,2,1,3]>(qr)
        kr = Reshape(k, split) kt = Transpose<perm=[0,2,3,1]>(kr) s = MatMul(qt, kt)""",
    "scale": "d = Div(s, root)",
    "mask": "m = Add(d, mask)",
    "softmax": "y = Softmax<axis=3>(m)",
}
QUANTISED = """xq, xs, xz = DynamicQuantizeLinear(x) n = MatMulInteger(xq, wi, xz) f = Cast<to=1>(n)
    both = Mul(xs, ws) qm = Mul(f, both) q = Add(bq, qm)"""
RANDOM = np.random.default_rng(0)


def signed(*shape):
    return RANDOM.uniform(-0.4, 0.4, shape).astype(np.float32)


def mask_of(number):
    return np.array([0, 0, 0, number], np.float32)


WEIGHTS = {
    **{name: signed(8, 8) for name in ("wq", "wk")},
    **{name: signed(8) for name in ("bq", "bk", "ws")},
    "wi": RANDOM.integers(0, 4, (8, 8), np.uint8),
    "split": np.array([1, 4, 2, 4]),
    "root": np.array(3, np.float32),
    "mask": mask_of(-np.inf),
}


def case(name, *, scale_goes, bias_goes, opset=17, outputs="", **changes):
    steps = {step: changes.get(f"{step}_step", text) for step, text in STEPS.items()}
    weights = {weight: changes.get(weight, array) for weight, array in WEIGHTS.items()}
    text = f"(float[1,4,8] x) => (float[?,?,?,?] y{outputs}) {{ {' '.join(steps.values())} }}"
    return pytest.param(parse(text, opset, **weights), scale_goes, bias_goes, id=name)


@pytest.mark.parametrize(
    ("proto", "scale_goes", "bias_goes"),
    [
        case("plain", scale_goes=True, bias_goes=True),
        case("old opset", scale_goes=True, bias_goes=True, opset=11),
        case(
            "quantised",
            scale_goes=False,
            bias_goes=False,
            query_step=QUANTISED,
        ),
        case("one product for both", scale_goes=False, bias_goes=True, wk=WEIGHTS["wq"]),
        case("bias by position", scale_goes=True, bias_goes=False, bk=signed(4, 8)),
        case(
            "softmax over queries",
            scale_goes=True,
            bias_goes=False,
            softmax_step="y = Softmax<axis=2>(m)",
            mask=mask_of(-5),
        ),
        case("old default axis", scale_goes=True, bias_goes=False, softmax_step="y = Softmax(m)", opset=11),
        case("no softmax", scale_goes=True, bias_goes=False, softmax_step="y = Tanh(m)"),
        case("mask that rounds the scores", scale_goes=True, bias_goes=False, mask=mask_of(-1e4)),
        case("scores read elsewhere", scale_goes=False, bias_goes=False, outputs=", float[?,?,?,?] s"),
        case("keys read elsewhere", scale_goes=True, bias_goes=False, outputs=", float[?,?,?] k"),
        case(
            "both read elsewhere",
            scale_goes=False,
            bias_goes=False,
            outputs=", float[?,?,?] k, float[?,?,?] q",
        ),
        case("scale by key", scale_goes=False, bias_goes=False, root=np.array([1, 2, 3, 4], np.float32)),
        case(
            "scores as divisor",
            scale_goes=False,
            bias_goes=False,
            scale_step="d = Div(root, s)",
            softmax_step="y = Tanh(m)",
        ),
    ],
)
def test_only_what_has_no_effect_leaves_attention(proto, scale_goes, bias_goes):
    left = operators(frozen_soundly(proto))
    assert ("Div" not in left) == scale_goes
    assert operators(proto).count("Add") - left.count("Add") == bias_goes


@pytest.mark.parametrize("opset", [11, 18])
@pytest.mark.parametrize(("bias", "products"), [((3,), 1), ((), 1), ((4, 3), 2)])
def test_integer_projections_are_joined_bit_for_bit(opset, bias, products):
    body = """other = MatMulInteger(xq, wj, xz, zj) g = Cast<to=1>(other) each = Mul(sj, xs)
        km = Mul(each, g) k = Add(km, bj)"""
    second = {"wj": RANDOM.integers(0, 99, (8, 3), np.uint8), "zj": np.array(7, np.uint8), "sj": signed()}
    text = f"(float[1,4,8] x) => (float[1,4,8] q, float[1,4,3] k) {{ {QUANTISED} {body} }}"
    proto = parse(text, opset, **WEIGHTS, **second, bj=signed(*bias))
    result = frozen_soundly(proto)
    assert operators(result).count("MatMulInteger") == products
    for feed in feeds(proto):
        np.testing.assert_equal(run(result, feed), run(proto, feed))
