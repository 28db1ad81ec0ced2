"""Compare the operator table with onnx's definitions and onnxruntime, and test faulty shape rules."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime
import pytest
from graphs import lowered, parsed, row
from onnxruntime.capi._pybind_state import get_all_operator_schema

from npusweep import freeze, load, lower, simulate
from npusweep.ir.inference.shape_inference import Inference, RuleError
from npusweep.ir.operators.table import ALIASES, CATEGORY_OF, OPERATORS, entry_of, plain_operator

SCALES = {"s": np.float32(0.1), "z": np.uint8(128)}
POOL = "kernel_shape=[3,3], strides=[2,2]"
# Each node reads `x`, which is uint8[2,6,8,10], and produces `y`.
ALIASED = [
    "QLinearConv(x, s, z, w, s, z, s, z)",
    "ConvInteger(x, w)",
    "QLinearMatMul(x, s, z, m, s, z, s, z)",
    "MatMulInteger(x, m)",
    "com.microsoft.QGemm<transB=1>(flat, s, z, g, s, z)",
    "com.microsoft.QGemm<transB=1>(flat, s, z, g, s, z, b, s, z)",
    "com.microsoft.QLinearAdd(v, s, z, x, s, z, s, z)",
    "com.microsoft.QLinearMul(x, s, z, v, s, z, s, z)",
    f"com.microsoft.QLinearAveragePool<{POOL}>(x, s, z, s, z)",
    f"com.microsoft.QLinearAveragePool<{POOL}, channels_last=1>(x, s, z, s, z)",
    "com.microsoft.QLinearGlobalAveragePool(x, s, z, s, z)",
    "com.microsoft.QLinearGlobalAveragePool<channels_last=1>(x, s, z, s, z)",
    "com.microsoft.QLinearLeakyRelu(x, s, z, s, z)",
    "com.microsoft.QLinearSigmoid(x, s, z, s, z)",
    "com.microsoft.QLinearSoftmax<opset=13>(x, s, z, s, z)",
    "com.microsoft.QLinearConcat<axis=1>(s, z, x, s, z, x, s, z)",
    "com.microsoft.QuantizeLinear(real, s, z)",
    "com.microsoft.DequantizeLinear(x, s, z)",
]


def test_entries_name_real_operators_and_say_when_they_came():
    defined = {f"{schema.domain}.{schema.name}".lstrip(".") for schema in get_all_operator_schema()}
    assert [op for op in OPERATORS if op not in defined and not onnx.defs.has(op)] == []
    for op, entry in OPERATORS.items():
        if entry.since_opset:
            assert onnx.defs.has(op, entry.since_opset)
            assert not onnx.defs.has(op, entry.since_opset - 1)


def test_every_alias_is_compared_with_onnxruntime():
    assert {text.partition("(")[0].partition("<")[0] for text in ALIASED} == set(ALIASES)


def aliased(text):
    ones = {"w": (4, 6, 3, 3), "m": (10, 3), "g": (5, 480), "v": (10,)}
    return parsed(
        f"""g (uint8[2,6,8,10] x) => (int64[?] size) {{
            flat = Flatten(x)
            real = Cast<to=1>(x)
            y = {text}
            size = Shape(y)
        }}""",
        b=np.zeros(5, np.int32),
        **{name: np.ones(shape, np.uint8) for name, shape in ones.items()},
        **SCALES,
    )


@pytest.mark.parametrize("text", ALIASED)
def test_freezing_and_lowering_both_know_an_aliases_shape_and_type(text):
    proto = aliased(text)
    model = load(proto)
    proto.graph.output.add(name="y")
    session = onnxruntime.InferenceSession(proto.SerializeToString())
    (expected,) = session.run(["y"], {"x": np.ones((2, 6, 8, 10), np.uint8)})

    (node,) = [node for node in model.onnx.graph if node.name == "y"]
    for trust_declared in (False, True):
        fact = Inference(model.onnx, trust_declared=trust_declared).facts[node.outputs[0]]
        assert (fact.shape, fact.dtype.numpy()) == (expected.shape, expected.dtype)
    assert lower(model).tensors["y"].shape == expected.shape
    assert freeze(model, verify=False).nodes_after == 0


@pytest.mark.parametrize(
    ("device", "works_channels_last"), [("ethos-u55-128", True), ("edge-tpu", True), ("rk3588", False)]
)
@pytest.mark.parametrize("pool", ["QLinearGlobalAveragePool<", f"QLinearAveragePool<{POOL}, "])
def test_a_channels_last_pool_costs_what_the_channels_first_one_does(pool, device, works_channels_last):
    def simulated(shape, channels_last):
        node = f"com.microsoft.{pool}channels_last={channels_last}>(x, s, z, s, z)"
        graph = lowered(
            f"g (uint8[{shape}] x) => (uint8[?,?,?,?] y) {{ p = {node} y = Identity(p) }}", **SCALES
        )
        return simulate(graph, device)

    first, last = simulated("1,1280,7,7", 0), simulated("1,7,7,1280", 1)
    assert row(last, "p").cycles == row(first, "p").cycles
    if works_channels_last:
        assert last.conversions == 0 < first.conversions
        assert last.latency_ms < first.latency_ms


def test_the_integers_of_an_alias_are_not_taken_for_its_values():
    model = load(
        parsed(
            "g () => (uint8[2] y) { y = com.microsoft.QLinearAdd(a, s, z, a, s, z, s, z) }",
            a=np.array([100, 101], np.uint8),
            **SCALES,
        )
    )
    fact = Inference(model.onnx, trust_declared=False).facts[model.onnx.graph.outputs[0]]
    assert (fact.shape, fact.content) == ((2,), None)


def test_an_operator_of_an_existing_kind_is_one_entry(monkeypatch):
    text = "g (float[1,8,4,4] x) => (float[1,8,4,4] y) { y = acme.Squash(x) }"
    assert row(simulate(lowered(text), "systolic-32x32-ws"), "y").unit == "host"
    monkeypatch.setitem(OPERATORS, "acme.Squash", entry_of("Relu"))
    monkeypatch.setitem(CATEGORY_OF, "acme.Squash", "activation")
    graph = lowered(text.replace("[1,8,4,4] y", "[?,?,?,?] y"))
    assert (graph.tensors["y"].shape, graph.assumptions) == ((1, 8, 4, 4), ())
    assert row(simulate(graph, "systolic-32x32-ws"), "y").unit == "npu"


def test_freezing_knows_the_shape_of_a_pool_that_onnx_does_not_define(monkeypatch):
    monkeypatch.setitem(OPERATORS, "acme.Pool", entry_of("MaxPool"))
    model = load(parsed(f"g (float[1,8,7,7] x) => (float[?,?,?,?] y) {{ y = acme.Pool<{POOL}>(x) }}")).onnx
    assert Inference(model, trust_declared=False).facts[model.graph.outputs[0]].shape == (1, 8, 3, 3)


BUGS = {
    "AttributeError": lambda call, *_: call.shap,
    "TypeError": lambda call, *_: None + 1,
    "KeyError": lambda call, *_: {}["axis"],
}
FAULTY = """g (float[2,3] x, bool c) => (int64[2] n, float[2,3] y) {
    size = Shape(x)
    n = Neg(size)
    y = If(c) <
        then_branch = a () => (float[2,3] up) { up = Relu(x) },
        else_branch = b () => (float[2,3] down) { down = Abs(x) }
    >
}"""


@pytest.mark.parametrize("bug", BUGS)
@pytest.mark.parametrize(
    ("op", "rule"), [("Neg", "shape"), ("Neg", "value"), ("Relu", "shape"), ("If", "bodies")]
)
@pytest.mark.parametrize("step", [freeze, lower])
def test_a_bug_in_a_rule_is_not_taken_for_an_unknown_shape(step, op, rule, bug, monkeypatch):
    model = load(parsed(FAULTY))
    monkeypatch.setitem(OPERATORS, op, replace(OPERATORS[op], **{rule: BUGS[bug]}))
    with pytest.raises(RuleError, match=f"rule for {op} has a bug, met at node '.+': {bug}"):
        step(model)


@pytest.mark.parametrize("text", [text for text in ALIASED if text.startswith("com.microsoft")])
def test_a_bug_in_a_rule_shows_through_an_alias(text, monkeypatch):
    model, op = load(aliased(text)), plain_operator(text.partition("(")[0].partition("<")[0])
    monkeypatch.setitem(OPERATORS, op, replace(OPERATORS[op], shape=BUGS["AttributeError"]))
    with pytest.raises(RuleError, match=f"rule for {op} has a bug"):
        lower(model)


@pytest.mark.parametrize(
    "text",
    [
        "MaxPool<kernel_shape=3>(x)",
        'Flatten<axis="first">(x)',
        "Transpose<perm=[0.0, 1.0, 2.0, 3.0]>(x)",
        "MaxPool<kernel_shape=[3,3], auto_pad=1>(x)",
        "Neg(truth)",
    ],
)
def test_a_malformed_node_is_no_bug_in_its_rule(text):
    # Loading would refuse such a node, but a plug-in can still create one.
    proto = parsed(f"g (float[1,2,8,8] x) => (float[?] y) {{ y = {text} }}", truth=np.array([True]))
    model = ir.from_proto(proto)
    assert Inference(model, trust_declared=False).facts[model.graph.outputs[0]].content is None


def test_reading_a_device_and_simulating_load_no_onnx_library():
    code = (
        "import sys; from npusweep import ComputeGraph, ComputeNode, Input, simulate;"
        "simulate(ComputeGraph([ComputeNode('x', Input((1, 3)))]), 'eyeriss');"
        "print([name for name in sys.modules if name.startswith('onnx')])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"
