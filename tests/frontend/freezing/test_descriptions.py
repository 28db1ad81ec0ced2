"""A tensor's metadata, such as its doc string, denotation or quantisation annotation, survives freezing."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import frozen_soundly, operators, parse

from npusweep import CustomGraphOptimizer, freeze, load

SIGNATURE = "(float[1,4,6,6] x) => (float[?,?,?,?] y)"
CONSTANTS = {"w": (4, 4, 1, 1), "k": (4, 1, 1), "yes": np.array(True)}
SCALES = {"s": np.float32(0.5), "same": np.float32(0.5), "t": np.float32(0.25)}
BRANCHES = """then_branch = a () => (float[?,?,?,?] p) { c = Conv(x, w) p = Relu(c) },
    else_branch = b () => (float[?,?,?,?] q) { q = Neg(x) }"""


def description(value):
    axes = [dim.denotation for dim in value.type.tensor_type.shape.dim]
    return value.doc_string, {one.key: one.value for one in value.metadata_props}, value.type.denotation, axes


def describe(value):
    value.doc_string, value.type.denotation = f"all about {value.name}", "IMAGE"
    value.metadata_props.add(key=f"unit of {value.name}", value="metres")
    value.type.tensor_type.shape.dim[1].denotation = "DATA_CHANNEL"


@pytest.mark.parametrize(
    "body",
    [
        "c = Conv(x, w) y = Mul(c, k)",
        "c = Relu(x) y = Identity(c)",
        "c = Neg(x) y = Neg(c)",
        "y = Add(w, w)",
        "a = Transpose<perm=[0,2,3,1]>(x) c = Relu(a) y = Transpose<perm=[0,3,1,2]>(c)",
        f"c0 = Relu(x) y = If<{BRANCHES}>(yes)",
    ],
)
def test_inputs_and_outputs_keep_their_descriptions(body):
    model = parse(f"{SIGNATURE} {{ {body} }}", **CONSTANTS)
    inner = onnx.helper.make_tensor_value_info("c", onnx.TensorProto.FLOAT, [None] * 4)
    for value in (*model.graph.input, *model.graph.output, inner):
        describe(value)
    model.graph.value_info.append(inner)
    result = frozen_soundly(model)
    assert operators(result) != operators(model)
    assert description(result.graph.input[0]) == description(model.graph.input[0])
    assert description(result.graph.output[0]) == description(model.graph.output[0])


def annotate(graph, **scales):
    for tensor, scale in scales.items():
        annotation = graph.quantization_annotation.add(tensor_name=tensor)
        annotation.quant_parameter_tensor_names.add(key="SCALE_TENSOR", value=scale)


def scales_of(graph, outer=()):
    """Return the scale of each annotated tensor, including in subgraphs. A dangling name raises KeyError."""
    stored = dict(outer) | {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}
    found = {
        one.tensor_name: stored[one.quant_parameter_tensor_names[0].value].item()
        for one in graph.quantization_annotation
    }
    for body in (one.g for node in graph.node for one in node.attribute if one.HasField("g")):
        found |= scales_of(body, stored)
    return found


@pytest.mark.parametrize(
    ("body", "given", "wanted"),
    [
        ("c = Conv(x, w) y = Relu(c)", {"x": "s", "c": "t", "w": "s"}, {"x": 0.5, "c": 0.25, "w": 0.5}),
        ("c = Conv(x, w) y = Relu(c)", {"c": "s", "y": "same"}, {"c": 0.5, "y": 0.5}),
        ("c = Conv(x, w) y = Mul(c, k)", {"c": "s", "y": "t", "w": "s"}, {"y": 0.25}),
        ("c = Conv(x, w) y = Mul(c, k)", {"c": "s"}, {}),
        ("c = Relu(x) y = Identity(c)", {"c": "s"}, {"y": 0.5}),
        ("c = Exp(x) i = Identity(c) y = Neg(i)", {"i": "s"}, {"c": 0.5}),
        ("unread = Exp(x) y = Neg(x)", {"unread": "s"}, {}),
        ("a = Exp(x) b = Exp(x) y = Add(a, b)", {"b": "t"}, {"a": 0.25}),
        ("a = Exp(x) b = Exp(x) y = Add(a, b)", {"a": "s", "b": "t"}, {"a": 0.5, "b": 0.25}),
        ("a = Exp(x) b = Exp(x) y = Add(a, b)", {"a": "s", "b": "same"}, {"a": 0.5}),
    ],
)
def test_annotations_follow_their_tensors(body, given, wanted):
    model = parse(f"{SIGNATURE} {{ {body} }}", **CONSTANTS, **SCALES)
    annotate(model.graph, **given)
    result = frozen_soundly(model)
    assert scales_of(result.graph) == wanted
    scalars = [onnx.numpy_helper.to_array(one).item() for one in result.graph.initializer if not one.dims]
    assert sorted(scalars) == sorted(set(wanted.values()))


@pytest.mark.parametrize(("condition", "wanted"), [("yes", {"c": 0.5}), ("either", {"c": 0.5, "q": 0.25})])
def test_annotations_in_bodies(condition, wanted):
    text = f"(float[1,4,6,6] x, bool either) => (float[?,?,?,?] y) {{ y = If<{BRANCHES}>({condition}) }}"
    model = parse(text, **CONSTANTS)
    # Each branch has a scale of its own, under the same name.
    for branch, tensor, scale in zip(model.graph.node[0].attribute, "cq", (0.5, 0.25), strict=True):
        branch.g.initializer.append(onnx.numpy_helper.from_array(np.float32(scale), "s"))
        annotate(branch.g, **{tensor: "s"})
    assert scales_of(frozen_soundly(model).graph) == wanted


def test_cutting_a_model_keeps_the_scales_of_what_is_left():
    model = parse(f"{SIGNATURE} {{ c = Conv(x, w) y = Relu(c) }}", **CONSTANTS, **SCALES)
    annotate(model.graph, c="s", y="t")
    cut = CustomGraphOptimizer("cut_outputs", {"tensors": ["c"]})
    frozen = freeze(load(model), custom_optimizers=[cut], verify=False)
    assert scales_of(ir.to_proto(frozen.model.onnx).graph) == {"c": 0.5}


def test_the_result_of_a_local_function_keeps_its_description():
    model = parse("(float[1,4] x) => (float[1,4] y) { y = vendor.f(x) }", **SCALES)
    function = '<domain: "vendor", opset_import: ["": 17]> f (p) => (q) { q = Relu(p) }'
    model.functions.append(onnx.parser.parse_function(function))
    describe(model.graph.output[0])
    annotate(model.graph, y="s")
    result = ir.to_proto(freeze(load(model), verify=False).model.onnx)
    assert description(result.graph.output[0]) == description(model.graph.output[0])
    assert scales_of(result.graph) == {"y": 0.5}


def test_pinning_keeps_denotations():
    model = parse("(float[n,4] x) => (float[n,4] y) { y = Relu(x) }")
    for value in (*model.graph.input, *model.graph.output):
        describe(value)
    result = ir.to_proto(freeze(load(model), verify=False).model.onnx)
    assert description(result.graph.input[0]) == description(model.graph.input[0])
    assert description(result.graph.output[0]) == description(model.graph.output[0])
