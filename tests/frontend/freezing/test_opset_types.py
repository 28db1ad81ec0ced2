"""Freezing never writes an operator, or an operator on a type, that the model's opset lacks."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, operators, parse, run

from npusweep import ModelError, freeze, load
from npusweep.ir.shapes.sessions import open_session


def frozen_validly(model):
    onnx.checker.check_model(model, full_check=True)
    frozen = freeze(as_model(model), verify=False)
    assert [report.note for report in frozen.passes if report.status == "rolled_back"] == []
    result = ir.to_proto(frozen.model.onnx)
    onnx.checker.check_model(result, full_check=True)
    assert [value.name for value in result.graph.output] == [value.name for value in model.graph.output]
    return result


# Each row has a type, a node that produces it, an opset whose Identity refuses it, and one that accepts it.
TYPES = [
    ("seq(float[?,4])", "SplitToSequence(x)", 13, 14),
    ("optional(float[2,4])", "Optional(x)", 15, 16),
]


@pytest.mark.parametrize(("kind", "node", "without", "having"), TYPES)
def test_equal_outputs_are_linked_only_by_an_identity_that_exists(kind, node, without, having):
    text = f"(float[2,4] x) => ({kind} y, {kind} u) {{ y = {node} u = {node} }}"
    op, feed = node.partition("(")[0], {"x": np.arange(8, dtype=np.float32).reshape(2, 4)}
    for opset, left in ((without, [op, op]), (having, [op, "Identity"])):
        result = frozen_validly(parse(text, opset))
        assert operators(result) == left
        np.testing.assert_array_equal(run(result, feed), run(parse(text, opset), feed))


def test_a_branch_does_not_hand_out_an_outer_sequence_through_an_identity():
    text = """(float[2,4] x, bool c) => (seq(float[?,4]) y, seq(float[?,4]) u) {
        u = SplitToSequence(x) y = If<
        then_branch = a () => (seq(float[?,4]) p) { p = SplitToSequence(x) },
        else_branch = b () => (seq(float[?,4]) q) { q = SequenceConstruct(x) }>(c) }"""
    assert "Identity" not in operators(frozen_validly(parse(text, 13)))


@pytest.mark.parametrize(("second", "is_inlined"), [("p", False), ("r", True)])
def test_a_constant_branch_is_inlined_only_if_its_sequences_can_take_the_outputs_names(second, is_inlined):
    kind = "seq(float[?,4])"
    branch = f"g () => ({kind} p, {kind} {second}) {{ p = SplitToSequence(x) r = SequenceConstruct(x) }}"
    text = f"""(float[2,4] x) => ({kind} y, {kind} u) {{
        y, u = If<then_branch = {branch}, else_branch = {branch}>(yes) }}"""
    assert ("If" not in operators(frozen_validly(parse(text, 13, yes=np.array(True))))) == is_inlined


@pytest.mark.parametrize(("opset", "last"), [(19, "Cast"), (21, "Transpose")])
def test_a_transpose_moves_onto_8_bit_floats_only_where_it_takes_them(opset, last):
    text = """(float[2,3] x, float[2,3] v) => (float8e4m3fn[3,2] y) {
        a = Transpose(x) b = Transpose(v) c = Add(a, b) y = Cast<to=17>(c) }"""
    result = frozen_validly(parse(text, opset))
    assert operators(result).count("Transpose") == 1
    assert operators(result)[-1] == last


@pytest.mark.parametrize(
    ("kind", "opset", "last"),
    [
        ("bfloat16", 13, "Identity"),
        ("string", 9, "Identity"),
        ("float8e5m2", 19, "Identity"),
        ("int4", 21, "Cast"),
    ],
)
def test_equal_outputs_of_rare_types_still_open_in_onnxruntime(kind, opset, last):
    cast = f"Cast<to={ir.DataType[kind.upper()].value}>(x)"
    result = frozen_validly(
        parse(f"(float[4] x) => ({kind}[4] y, {kind}[4] u) {{ y = {cast} u = {cast} }}", opset)
    )
    assert operators(result) == ["Cast", last]
    open_session(result.SerializeToString())


def test_maps_pass_through():
    text = """(float[1,2] x) => (int64 y, int64 u) {
        a = ai.onnx.ml.ZipMap<classlabels_int64s=[0,1]>(x) y = vendor.Count(a) u = vendor.Count(a) }"""
    model = parse(text)
    model.opset_import.append(onnx.helper.make_opsetid("ai.onnx.ml", 3))
    assert operators(frozen_validly(model)) == operators(model)


def with_function(body, model_opset, function_opset):
    model = parse("(float[2,4] x) => (float[?,?] y) { y = vendor.f(x) }", model_opset)
    text = f'<domain: "vendor", opset_import: ["": {function_opset}]> f (p) => (q) {{ {body} }}'
    model.functions.append(onnx.parser.parse_function(text))
    return model


@pytest.mark.parametrize(("model_opset", "function_opset"), [(18, 17), (14, 18)])
def test_a_function_may_import_another_opset_with_the_same_operators(model_opset, function_opset):
    model = with_function("r = Relu(p) q = Add(r, p)", model_opset, function_opset)
    onnx.checker.check_model(model, full_check=True)
    result = frozen_validly(ir.to_proto(load(model).onnx))
    x = np.float32([[-1, 0, 1, 2]] * 2)
    np.testing.assert_array_equal(run(result, {"x": x})[0], np.maximum(x, 0) + x)


def test_a_function_whose_operator_differs_in_the_models_opset_is_refused():
    with pytest.raises(
        ModelError, match="'f' imports opset 12 and the model 13, which define Softmax differ"
    ):
        load(with_function("q = Softmax(p)", 13, 12))
