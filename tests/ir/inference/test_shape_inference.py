from pathlib import Path

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import feeds, parse, published_models, run
from random_graphs import random_graph

from npusweep.ir.inference.shape_inference import Inference, infer_shapes

LIGHT = Path(onnx.__file__).parent / "backend" / "test" / "data" / "light"


def inferred(text, **options):
    model = ir.from_proto(parse(text, **options))
    infer_shapes(model)
    return {value.name: str(value.shape) for node in model.graph.all_nodes() for value in node.outputs}


def assert_agrees_with_onnxruntime(proto):
    model = ir.from_proto(proto)
    known = infer_shapes(model)
    values = [value for node in model.graph for value in node.outputs]
    del proto.graph.output[:]
    proto.graph.output.extend(onnx.ValueInfoProto(name=value.name) for value in values)
    for value, actual in zip(values, run(proto, next(feeds(proto))), strict=True):
        assert (value.shape.numpy(), value.dtype.numpy()) == (actual.shape, actual.dtype)
        if value in known:
            np.testing.assert_array_equal(known[value], actual)


@pytest.mark.parametrize("seed", range(40))
def test_every_value_of_a_random_graph_matches_onnxruntime(seed):
    assert_agrees_with_onnxruntime(random_graph(seed))


@pytest.mark.parametrize(
    "node",
    [
        "MaxPool<kernel_shape=[2,3], strides=[2,2], pads=[1,1,1,1], ceil_mode=1>(x)",
        'AveragePool<kernel_shape=[3,3], strides=[2,3], auto_pad="SAME_UPPER">(x)',
        "Conv<dilations=[2,1], strides=[1,2], pads=[0,1,2,0]>(x, w)",
        "ConvTranspose<strides=[2,2], output_padding=[1,0]>(x, w)",
        'Resize(x, "", scales)',
        "DepthToSpace<blocksize=2>(x)",
    ],
)
def test_windows_match_onnxruntime(node):
    text = f"(float[1,4,5,10] x) => (float[?,?,?,?] y) {{ y = {node} }}"
    assert_agrees_with_onnxruntime(parse(text, w=(4, 4, 2, 3), scales=np.float32([1, 1, 1.5, 0.7])))


def test_stale_declarations_lose():
    shapes = inferred("(float[2,3] x) => (float[9,9] y) <float[7] t> { t = Relu(x) y = Transpose(t) }")
    assert shapes == {"t": "[2,3]", "y": "[3,2]"}


def test_named_sizes_survive_shape_arithmetic():
    text = """(float[n,t,8] x) => (float[?,?,?,?] y) <int64[2] heads = {-1, 4}, int64[2] rows = {-1, 8}> {
        s = Shape<end=2>(x) flat = Reshape(x, rows)
        target = Concat<axis=0>(s, heads) y = Reshape(flat, target) }"""
    assert inferred(text)["y"] == "[n,t,2,4]"


def test_an_unknown_operator_keeps_what_is_declared():
    text = "(float[2] x) => (float[?] y) <float[5] a> { a = vendor.A(x) b = vendor.B(x) y = Relu(a) }"
    assert inferred(text) == {"a": "[5]", "b": "None", "y": "[5]"}


def test_inputs_that_do_not_fit_leave_the_shape_unknown():
    assert inferred("(float[2,3] x) => (float[2,4] y) { y = MatMul(x, w) }", w=(5, 4))["y"] == "[None,None]"


def test_branches_that_differ_keep_their_own_shapes():
    text = """(float[2,3] x, bool c) => (float[?,?] y) { y = If<
        then_branch = a () => (float[?,?] p) { p = Relu(x) },
        else_branch = b () => (float[?,?] q) { q = Concat<axis=1>(x, x) }>(c) }"""
    assert inferred(text) == {"y": "[2,None]", "p": "[2,3]", "q": "[2,6]"}


def test_a_loop_knows_what_grows_and_what_does_not():
    text = """(float[2,3] x) => (float[?,?] y, float[?,?,?] z) <int64 n = {5}> { y, z = Loop<
        body = b (int64 i, bool c, float[2,3] v) => (bool d, float[?,?] r, float[?,?] e) {
            d = Identity(c) r = Concat<axis=0>(v, x) e = Relu(x) }>(n, "", x) }"""
    shapes = inferred(text)
    assert (shapes["y"], shapes["r"], shapes["z"]) == ("[None,3]", "[None,3]", "[5,2,3]")


def test_a_scan_matches_onnxruntime():
    text = """(float[3] s, float[3,5] x) => (float[?] y, float[?,?] z) { y, z = Scan<num_scan_inputs=1,
        scan_input_axes=[1], body = b (float[?] a, float[?] e) => (float[?] r, float[?] o) {
            r = Add(a, e) o = Neg(r) }>(s, x) }"""
    assert_agrees_with_onnxruntime(parse(text))


def test_a_huge_fill_is_not_expanded():
    model = ir.from_proto(
        parse("() => (float[?,?] y) <int64[2] n = {1000000, 1000000}> { y = ConstantOfShape(n) }")
    )
    assert [value.name for value in infer_shapes(model)] == ["n"]
    assert model.graph.outputs[0].shape == [1000000, 1000000]


@pytest.mark.slow
def test_real_models_are_static_throughout(shared):
    paths = [*LIGHT.glob("*.onnx"), *(shared / "topologies").glob("*.onnx")]
    for model in [*(model.onnx for model, _ in published_models(shared)), *map(ir.load, paths)]:
        wiring = [(node, node.inputs) for node in model.graph.all_nodes()]
        infer_shapes(model)
        assert [(node, node.inputs) for node in model.graph.all_nodes()] == wiring
        assert all(value.shape.is_static() and value.dtype for node, _ in wiring for value in node.outputs)


@pytest.mark.parametrize(
    ("left", "flip", "result"), [("4", 1, "[5]"), ("2,3,4", 0, "[2,3,5]"), ("2,4,3", 1, "[2,3,5]")]
)
def test_gemm_keeps_leading_axes_from_opset_29(left, flip, result):
    text = f"(float[{left}] x) => (float y) {{ y = Gemm<transA={flip}>(x, w) }}"
    assert inferred(text, opset=29, w=(4, 5))["y"] == result


def test_a_batched_scan_of_opset_8_has_shapes_inside_and_out():
    text = """(float[2,3] s, float[2,5,3] x) => (float[?,?] y, float[?,?,?] z) {
        y, z = Scan<num_scan_inputs=1, body = b (float[?] a, float[?] e) => (float[?] r, float[?] o) {
            r = Add(a, e) o = Neg(r) }>("", s, x) }"""
    assert inferred(text, opset=8)["r"] == "[3]"
    assert_agrees_with_onnxruntime(parse(text, opset=8))


def test_nodes_that_look_alike_keep_their_own_shapes_and_values():
    assert_agrees_with_onnxruntime(
        parse(
            """(float[2,3,4] x) => (float[?] y) {
                a = Transpose<perm=[0,2,1]>(x)  b = Transpose<perm=[2,1,0]>(x)  c = Transpose<perm=[0,2,1]>(x)
                d = Reshape(x, wide)  e = Reshape(x, tall)
                f, g = Split<axis=2>(x)  h, i, j, k = Split<axis=2>(x)
                one = ConstantOfShape<value=float[1] {1}>(wide)
                two = ConstantOfShape<value=float[1] {2}>(wide)
                y = Identity(x)
            }""",
            wide=np.array([2, 12]),
            tall=np.array([12, 2]),
        )
    )


def test_equal_nodes_do_not_share_an_unknown_size():
    text = "(float[4] x, float[4] z) => (int64[1,?] a, int64[1,?] b) { a = NonZero(x) b = NonZero(z) }"
    model = ir.from_proto(parse(text))
    facts = Inference(model, trust_declared=False).facts
    first, second = (facts[value].shape for value in model.graph.outputs)
    assert first[0] == second[0] == 1
    assert first[1] != second[1]
