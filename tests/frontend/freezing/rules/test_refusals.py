"""Test each rule's reasons for leaving a node unchanged. Ordinary and removed nodes must get no reason."""

import numpy as np
import onnx_ir as ir
import pytest
from onnx_text import as_model, parse

from npusweep import CustomGraphOptimizer, GraphFreezingConfig, GraphOptimization, freeze
from npusweep.frontend.freezing.outcome import Refusal
from npusweep.ir.inference.node_names import node_label

IMAGE = "(float[1,2,6,6] x) => (float[?,?,?,?] y)"
MATRIX = "(float[3,4] x) => (float[?,?] y)"
NORM = "BatchNormalization(c, s, s, s, s)"
CONV_NORM = f"c = Conv(x, w) [kept] y = {NORM}"
PAD_CONV = "[kept] u = Pad(x, p) y = Conv(u, w)"
GELU = "d = Div(x, root) e = Erf(d) g = Add(e, one) m = Mul(x, g) [kept] y = Mul(m, half)"
LAYER_NORM = """mu = ReduceMean<axes=[1]>(x) d = Sub(x, mu) q = Mul(d, d) va = ReduceMean<axes=[1]>(q)
    e = Add(va, half) r = Sqrt(e) [kept] y = Div(d, r)"""


def ints(*numbers):
    return np.array(numbers, np.int64)


def floats(number, *shape, dtype=np.float32):
    return np.full(shape, number, dtype)


CONSTANTS = {
    "w": (2, 2, 3, 3),
    "s": (2,),
    "channels": (2, 1, 1),
    "square": (4, 4),
    "row": (4,),
    "p": ints(0, 0, 1, 1, 0, 0, 1, 1),
    "zero": floats(0),
    "half": floats(0.5),
    "one": floats(1),
    "root": floats(2**0.5),
    "three": floats(3),
    "six": floats(6),
}


def graph(signature, body, opset=17, **weights):
    """Parse a graph, and add each of `CONSTANTS` that is not an input.

    Freezing drops the unused constants.
    """
    constants = {name: value for name, value in CONSTANTS.items() if f"] {name}" not in signature}
    return parse(f"{signature} {{ {body} }}", opset, **constants | weights)


def frozen(proto, *settings, **options):
    result = freeze(as_model(proto), *settings, verify=False, **options)
    assert [report.note for report in result.passes if report.status == "rolled_back"] == []
    return result


def refusals(proto, *settings, **options):
    return [one for report in frozen(proto, *settings, **options).passes for one in report.refusals]


def half_precision(weight, gamma):
    return graph(
        "(float16[1,2,6,6] x) => (float16[?,?,?,?] y)",
        "c = Conv(x, w) [kept] y = BatchNormalization(c, gamma, s, s, s)",
        w=floats(weight, 2, 2, 3, 3, dtype=np.float16),
        gamma=floats(gamma, 2, dtype=np.float16),
        s=floats(1, 2, dtype=np.float16),
    )


# Each key is a part of the reason that freezing must give for the node named `kept`.
NORMS = {
    "follows Relu, which can't absorb": graph(IMAGE, f"c = Relu(x) [kept] y = {NORM}"),
    "follows vendor.Conv": graph(IMAGE, f"c = vendor.Conv(x, w) [kept] y = {NORM}"),
    "no layer before it": graph(IMAGE, "[kept] y = BatchNormalization(x, s, s, s, s)"),
    "Conv before it has a second consumer": graph(IMAGE, f"c = Conv(x, w) [kept] n = {NORM} y = Add(n, c)"),
    "also an output": graph("(float[1,2,6,6] x) => (float[?,?,?,?] y, float[?,?,?,?] c)", CONV_NORM),
    "Conv before it is outside": graph(
        "(float[1,2,6,6] x, bool flag) => (float[?,?,?,?] y)",
        f"""c = Conv(x, w) y = If(flag) <then_branch = a () => (float[?,?,?,?] n) {{ [kept] n = {NORM} }},
            else_branch = b () => (float[?,?,?,?] r) {{ r = Relu(x) }}>""",
    ),
    "its parameters are not constant": graph(
        "(float[1,2,6,6] x, float[2] s) => (float[?,?,?,?] y)", CONV_NORM
    ),
    "weights of the Conv before it are not constant": graph(
        "(float[1,2,6,6] x, float[2,2,3,3] w) => (float[?,?,?,?] y)", CONV_NORM
    ),
    "bias of the Conv before it is not constant": graph(
        "(float[1,2,6,6] x, float[2] b) => (float[?,?,?,?] y)", f"c = Conv(x, w, b) [kept] y = {NORM}"
    ),
    "are quantised": graph(
        IMAGE,
        f"d = DequantizeLinear(q, half) c = Conv(x, d) [kept] y = {NORM}",
        q=np.ones((2, 2, 3, 3), np.int8),
    ),
    "known only at run time": graph(IMAGE, f"v = vendor.Op(x) c = Conv(v, w) [kept] y = {NORM}"),
    "weights would overflow or underflow float16": half_precision(1000, 1000),
    "underflow float16": half_precision(1e-3, 1e-3),
    "infinite or NaN": graph(IMAGE, CONV_NORM, s=floats(-1, 2)),
    "shares its weights": graph(
        IMAGE, f"c = Conv(x, w) [kept] n = {NORM} r = Relu(x) o = Conv(r, w) y = Add(n, o)",
        w=(1024, 2, 3, 3), s=(1024,),
    ),
    "no bias to take its shift": graph(MATRIX, f"c = MatMul(x, square) [kept] y = {NORM}", s=(4,)),
    "another axis": graph(IMAGE, f"c = MatMul(x, m) [kept] y = {NORM}", m=(6, 6)),
    "spatial=0": graph(
        IMAGE, "c = Conv(x, w) [kept] y = BatchNormalization<spatial=0>(c, s, s, s, s)", 7, s=(2, 4, 4)
    ),
}  # fmt: skip
PADS = {
    "feeds MaxPool": graph(IMAGE, "[kept] u = Pad(x, p) y = MaxPool<kernel_shape=[2,2]>(u)"),
    "feeds Relu": graph(IMAGE, "[kept] u = Pad(x, p) y = Relu(u)"),
    "feeds Add": graph(IMAGE, "[kept] u = Pad(x, p) c = Conv<pads=[1,1,1,1]>(u, w) y = Add(c, u)"),
    "feeds the weights of a Conv": graph(IMAGE, "[kept] u = Pad(x, p) y = Conv(big, u)", big=(1, 2, 9, 9)),
    "output of the graph": graph(IMAGE, "[kept] y = Pad(x, p)"),
    "mode is reflect": graph(IMAGE, '[kept] u = Pad<mode="reflect">(x, p) y = Conv(u, w)'),
    "negative amounts": graph(IMAGE, PAD_CONV, p=ints(0, 0, -1, 0, 0, 0, 0, 0)),
    "batch or channel": graph(IMAGE, PAD_CONV, p=ints(1, 0, 0, 0, 0, 0, 0, 0)),
    "another value than zero": graph(IMAGE, "[kept] u = Pad(x, p, one) y = Conv(u, w)"),
    "value that it pads with is not constant": graph(
        "(float[1,2,6,6] x, float v) => (float[?,?,?,?] y)", "[kept] u = Pad(x, p, v) y = Conv(u, w)"
    ),
    "amounts or axes are not constant": graph(
        "(float[1,2,6,6] x, int64[8] p) => (float[?,?,?,?] y)", PAD_CONV
    ),
    "shape of its input": graph(IMAGE, "v = vendor.Op(x) [kept] u = Pad(v, p) y = Conv(u, w)"),
    "auto_pad=SAME_UPPER": graph(IMAGE, '[kept] u = Pad(x, p) y = Conv<auto_pad="SAME_UPPER">(u, w)'),
}
OTHERS = {
    "Gelu, which as one operator needs opset 20": graph(MATRIX, GELU),
    "LayerNormalization, which as one operator needs opset 17": graph(MATRIX, LAYER_NORM, 13),
    "LayerNormalization over sizes": graph("(float[3,N] x) => (float[?,?] y)", LAYER_NORM),
    "Conv before it has a second consumer": graph(
        IMAGE, "c = Conv(x, w) [kept] m = Mul(c, channels) y = Add(m, c)"
    ),
    "by over 8 KiB": graph(MATRIX, "[kept] t = Tile(square, n) y = MatMul(x, t)", n=ints(1, 1024)),
    "other numbers on every run": graph(MATRIX, "[kept] r = RandomNormal<shape=[4]>() y = Add(x, r)"),
    "before opset 12": graph(
        "(float[3,4] x) => (float[3,4] y, bool[3,4] m)", "[kept] e, m = Dropout(x) y = Neg(e)", 11
    ),
    "pin any dynamic inputs": graph(
        "(float[N] x, float[A,B] like) => (float[?,?] y)", "t = Shape(like) [kept] y = Reshape(x, t)"
    ),
    "turns -0 into +0": graph(MATRIX, "[kept] u = Add(x, zero) y = Reciprocal(u)"),
    "may broadcast its input": graph(MATRIX, "[kept] y = Mul(x, k)", k=floats(1, 2, 3, 4)),
    "gives an output its name": graph(MATRIX, "[kept] y = Identity(x)"),
    "from float to int32, loses values": graph(MATRIX, "i = Cast<to=6>(x) [kept] y = Cast<to=1>(i)"),
    "Slice before it needs sizes": graph(
        "(float[N,4] x) => (float[?,?] y)", "u = Slice(x, a, b) [kept] y = Slice(u, a, b)",
        a=ints(1), b=ints(3)
    ),
    "doesn't overlap": graph(MATRIX, "u = Clip(x, zero, one) [kept] y = Clip(u, three, six)"),
    "earlier reshape needs sizes": graph(
        "(float[A,B,1] x) => (float[?,?,?] y)", "u = Squeeze(x, a) [kept] y = Unsqueeze(u, b)",
        a=ints(2), b=ints(0)
    ),
    "Transpose before it has a second consumer": graph(
        MATRIX, "t = Transpose(x) [kept] r = ReduceMax<axes=[0], keepdims=0>(t) y = Add(t, r)"
    ),
    "Gemm without a bias needs opset 11": graph(MATRIX, "t = Transpose(x) [kept] y = MatMul(t, x)", 9),
    "a Gemm only for float": graph(
        "(int32[4,4] x) => (int32[4,4] y)", "m = MatMul(x, x) [kept] y = Add(m, x)"
    ),
    "scale of attention": graph(
        "(float16[2,3,4] x, float16[2,4,3] k) => (float16[2,3,3] y)",
        "q = MatMul(x, square) a = MatMul(q, k) [kept] y = Mul(a, half)",
        square=floats(2, 4, 4, dtype=np.float16), half=floats(0.5, dtype=np.float16),
    ),
    "bias of its keys is so large": graph(
        "(float[2,3,4] x) => (float[2,3,3] y)",
        "k = Add(x, row) t = Transpose<perm=[0,2,1]>(k) a = MatMul(x, t) [kept] y = Softmax(a)",
        row=floats(1e4, 4),
    ),
    "differ in type or depth": graph(
        MATRIX,
        "[kept] q, qs, qz = DynamicQuantizeLinear(x)"
        + "".join(
            f""" i{n} = MatMulInteger(q, m{n}, qz) f{n} = Cast<to=1>(i{n}) s{n} = Mul(qs, {scale})
                p{n} = Mul(f{n}, s{n}) r{n} = Add(p{n}, row)"""
            for n, scale in enumerate(["half", "three"])
        )
        + " y = Mul(r0, r1)",
        m0=np.ones((4, 4), np.int8), m1=np.ones((4, 4), np.uint8),
    ),
    "too many to check": graph(
        "(float[2048,4096] x, int64[2048,2048,2] i, float[2048,2048] u) => (float[?,?] y)",
        "[kept] y = ScatterND(x, i, u)",
    ),
}  # fmt: skip
ORDINARY = {
    "a residual Add": graph(IMAGE, "c = Conv<pads=[1,1,1,1]>(x, w) y = Add(c, x)"),
    "a gate": graph(IMAGE, "c = Conv(x, w) g = Sigmoid(c) y = Mul(c, g)"),
    "a scalar inside an activation": graph(IMAGE, "c = Conv(x, w) a = Add(c, three) y = Mul(c, a)"),
    "a position embedding": graph(IMAGE, "c = Conv(x, w) y = Add(c, k)", k=(2, 4, 4)),
    "a linear layer": graph(IMAGE, "m = MatMul(x, k) y = Add(m, b)", k=(6, 6), b=(6,)),
    "scaled scores": graph(IMAGE, "m = MatMul(x, x) y = Mul(m, half)"),
    "a dense block": graph(IMAGE, "a = Concat<axis=1>(x, x) r = Relu(a) y = Concat<axis=1>(a, r)"),
    "a quantised weight": graph(
        IMAGE, "d = DequantizeLinear(q, half) y = Conv(x, d)", q=np.ones((2, 2, 3, 3), np.int8)
    ),
    "a large fill": graph(IMAGE, "f = ConstantOfShape(n) y = Concat<axis=0>(x, f)", n=ints(512, 2, 6, 6)),
    "a long product": graph(
        "(float[4] x0) => (float[4] x700)", " ".join(f"x{n + 1} = Mul(x{n}, row)" for n in range(700)), 13
    ),
    "what is fused": graph(IMAGE, f"u = Pad(x, p) c = Conv(u, w) y = {NORM}"),
}


def each(cases):
    return pytest.mark.parametrize(("words", "proto"), cases.items(), ids=list(cases))


@each(NORMS)
def test_a_batch_normalization_that_stays_has_its_reason(words, proto):
    ((name, (refusal,)),) = [(one.name, one.refusals) for one in frozen(proto).passes if one.refusals]
    assert (name, refusal.node, refusal.operator) == ("fuse_scale_and_bias", "kept", "BatchNormalization")
    assert words in refusal.reason


@each(PADS)
def test_a_pad_that_stays_has_its_reason(words, proto):
    ((name, (refusal,)),) = [(one.name, one.refusals) for one in frozen(proto).passes if one.refusals]
    assert (name, refusal.node, refusal.operator) == ("fuse_padding", "kept", "Pad")
    assert words in refusal.reason


@each(OTHERS)
def test_every_family_of_rules_gives_reasons(words, proto):
    (refusal,) = refusals(proto)
    assert refusal.node == "kept"
    assert words in refusal.reason


@pytest.mark.parametrize("proto", ORDINARY.values(), ids=list(ORDINARY))
def test_what_is_ordinary_or_gone_is_no_refusal(proto):
    assert refusals(proto) == []


def test_a_refusal_ends_when_a_later_pass_clears_the_way():
    # `fuse_scale_and_bias` sees a MatMul and an Add before the norm, until `fuse_gemm` has made them a Gemm.
    proto = graph(MATRIX, f"m = MatMul(x, square) c = Add(m, row) y = {NORM}", s=(4,))
    result = frozen(proto)
    assert [node.op_type for node in result.model.onnx.graph] == ["Gemm"]
    assert [report.refusals for report in result.passes if report.refusals] == []


def test_training_mode_is_a_reason_only_if_it_is_kept():
    proto = graph(IMAGE, "c = Conv(x, w) [kept] y, m, v = BatchNormalization<training_mode=1>(c, s, s, s, s)")
    (refusal,) = refusals(proto, GraphFreezingConfig(remove_training_ops=False))
    assert "training mode" in refusal.reason
    assert refusals(proto) == []


def test_a_pad_that_nothing_reads_names_the_switch():
    proto = graph(IMAGE, "[kept] u = Pad(x, p) y = Relu(x)")
    (refusal,) = refusals(proto, GraphFreezingConfig(remove_dead_code=False))
    assert "remove_dead_code" in refusal.reason


def test_a_disabled_pass_refuses_nothing():
    proto = NORMS["follows Relu, which can't absorb"]
    assert refusals(proto, GraphFreezingConfig(), GraphOptimization("basic")) == []


def test_a_node_without_a_name_goes_by_its_output():
    assert refusals(graph(IMAGE, "y = Pad(x, p)")) == [
        Refusal("y", "Pad", "its result is an output of the graph")
    ]


def test_reasons_are_those_of_the_model_after_plugins():
    proto = graph(IMAGE, f"c = HardSwish(x) [kept] n = {NORM} [cut] y = Pad(n, p)")
    passes = [
        CustomGraphOptimizer("replace_activation", {"from": "HardSwish", "to": "Relu"}),
        CustomGraphOptimizer("cut_outputs", {"tensors": ["n"]}),
    ]
    (refusal,) = refusals(proto, custom_optimizers=passes)
    assert (refusal.node, "follows Relu" in refusal.reason) == ("kept", True)


def test_a_norm_that_a_plugin_made_foldable_still_has_a_reason():
    proto = NORMS["Conv before it has a second consumer"]
    (refusal,) = refusals(proto, custom_optimizers=[CustomGraphOptimizer("cut_outputs", {"tensors": ["n"]})])
    assert (refusal.node, "freeze the result again" in refusal.reason) == ("kept", True)


@pytest.fixture
def convolutions_only(tmp_path):
    path = tmp_path / "npu.yaml"
    path.write_text("extends: ethos-u55-128\noperators: [Conv, Relu, LeakyRelu]\n")
    return GraphFreezingConfig(target_device=str(path))


def test_a_norm_that_is_rewritten_for_a_device_is_no_longer_refused(convolutions_only):
    result = frozen(graph(IMAGE, f"c = Relu(x) n = {NORM} y = Relu(n)"), convolutions_only)
    assert [node.op_type for node in result.model.onnx.graph] == ["Relu", "Conv", "Relu"]
    assert [report.refusals for report in result.passes if report.refusals] == []


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("[kept] y = PRelu(x, channels)", "its slopes differ"),
        ("[kept] y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(x)", "leaves its padding out"),
        ("[kept] y = Pow(x, three)", "no alternative would both run on the NPU and save time"),
    ],
)
def test_an_operator_that_the_device_lacks_says_why_it_was_not_rewritten(convolutions_only, body, words):
    report = frozen(graph(IMAGE, body), convolutions_only).passes[-1]
    (refusal,) = report.refusals
    assert (report.name, refusal.node) == ("rewrite_for_device", "kept")
    assert words in refusal.reason


def test_an_operator_that_the_device_has_needs_no_rewrite():
    proto = graph(IMAGE, "y = AveragePool<kernel_shape=[3,3], pads=[1,1,1,1]>(x)")
    assert refusals(proto, GraphFreezingConfig(target_device="ethos-u55-128")) == []


def test_refusals_name_every_norm_and_pad_of_real_models_and_nothing_that_is_gone(shared):
    explained = 0
    for path in [*sorted((shared / "traps").glob("*.onnx")), shared / "models/basic_pitch.onnx"]:
        result = frozen(ir.to_proto(ir.load(path)))
        present = {(node_label(node), node.op_type) for node in result.model.onnx.graph.all_nodes()}
        named = {(one.node, one.operator) for report in result.passes for one in report.refusals}
        expected = {node for node in present if node[1] in ("BatchNormalization", "Pad")}
        assert expected <= named <= present, path.name
        explained += len(expected)
    assert explained > 10
