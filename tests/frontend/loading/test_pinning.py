import re

import onnx
import onnx_ir as ir
import pytest
import yaml

from npusweep.errors import ModelError
from npusweep.frontend.loading.loader import load


def model_with(**shapes):
    info = onnx.helper.make_tensor_value_info
    inputs = [info(name, onnx.TensorProto.FLOAT, shape) for name, shape in shapes.items()]
    nodes = [onnx.helper.make_node("Sum", list(shapes), ["y"])]
    return onnx.helper.make_model(onnx.helper.make_graph(nodes, "g", inputs, [info("y", 1, None)]))


def shapes_of(model):
    return [[dim if isinstance(dim, int) else dim.value for dim in x.shape] for x in model.onnx.graph.inputs]


@pytest.mark.parametrize("leading", ["batch", None, -1, "?"])
def test_an_unpinned_leading_dimension_is_one_and_said_so(leading):
    model = load(model_with(x=[leading, 3]))
    assert shapes_of(model) == [[1, 3]]
    (assumption,) = model.assumptions
    assert "'x'" in assumption
    assert "batch 1" in assumption


@pytest.mark.parametrize("pins", [{"dims": {"n": 4, "length": 9}}, {"inputs": {"mask": [4, 9]}}])
def test_a_name_has_one_size_in_every_input(pins):
    model = load(model_with(ids=["n", "length"], mask=["n", "length"], state=[2, "n"]), **pins)
    assert (shapes_of(model), model.assumptions) == ([[4, 9], [4, 9], [2, 4]], ())


def test_the_assumed_batch_reaches_other_axes():
    assert shapes_of(load(model_with(state=[2, "n"], x=["n", 5]))) == [[2, 1], [1, 5]]


@pytest.mark.parametrize("declared", [None, [None, None], [-1, -1], ["?", "?"]])
def test_inputs_pin_what_has_no_name(declared):
    assert shapes_of(load(model_with(x=declared), inputs={"x": (2, 7)})) == [[2, 7]]


def test_keep_dynamic_pins_only_what_is_given():
    model = load(model_with(x=["n", "h", -1]), dims={"h": 5}, keep_dynamic=True)
    assert (shapes_of(model), model.assumptions) == ([["n", 5, None]], ())


def test_the_advice_for_an_unpinned_dimension_works():
    proto = model_with(**{"in:0": ["n", 3, "height", None]})
    with pytest.raises(ModelError, match="`--input in:0=1,3,HEIGHT,SIZE`") as refusal:
        load(proto)
    line = re.search("`(inputs: .*?)`", str(refusal.value))[1].replace("HEIGHT", "8").replace("SIZE", "6")
    assert shapes_of(load(proto, **yaml.safe_load(line))) == [[1, 3, 8, 6]]


def test_an_unknown_rank_must_be_pinned():
    with pytest.raises(ModelError, match="'x' has no declared shape"):
        load(model_with(x=None))


@pytest.mark.parametrize(
    ("pins", "cause"),
    [
        ({"inputs": {"imag": [1, 3]}}, "Did you mean 'image'"),
        ({"dims": {"bacth": 1}}, "Did you mean 'batch'"),
        ({"inputs": {"image": [1, 3, 3]}}, "has 2 dimensions, not 3"),
        ({"inputs": {"image": [1, 4]}}, "dimension 1 is fixed at 3"),
        ({"inputs": {"image": [2, 3]}, "dims": {"batch": 4}}, "'batch' is already pinned to 4"),
        ({"inputs": {"image": [-1, 3]}}, "whole number from 0"),
        ({"dims": {"batch": 1.5}}, "whole number from 0"),
        ({"dims": {"batch": 2**70}}, "whole number from 0"),
    ],
)
def test_wrong_pins(pins, cause):
    with pytest.raises(ModelError, match=cause):
        load(model_with(image=["batch", 3]), **pins)


def test_weights_listed_as_inputs_stay_listed_and_are_not_pinned():
    proto = model_with(x=[2], w=["n"])
    proto.graph.initializer.append(onnx.helper.make_tensor("w", onnx.TensorProto.FLOAT, [2], [1, 2]))
    model = load(proto)
    assert ([value.name for value in model.onnx.graph.inputs], model.assumptions) == (["x", "w"], ())
    with pytest.raises(ModelError, match="'w' is a weight"):
        load(proto, inputs={"w": [2]})


def test_only_an_unknown_operators_result_takes_the_pinned_size():
    proto = onnx.parser.parse_model("""<ir_version: 8, opset_import: ["": 17, "vendor": 1]>
        g (float[1,1,h] x) => (float[1,1,h] a, float[1,1,h] b)
        { a = vendor.Op(x) b = MaxPool<kernel_shape = [2], strides = [2]>(x) }""")
    inferred = onnx.shape_inference.infer_shapes(
        ir.to_proto(load(proto, dims={"h": 8}).onnx), strict_mode=True
    )
    assert [value.shape[2] for value in ir.from_proto(inferred).graph.outputs] == [8, 4]


def test_the_callers_model_is_left_alone():
    original = ir.from_proto(model_with(x=["n", 3]))
    before = ir.to_proto(original)
    assert shapes_of(load(original, dims={"n": 2})) == [[2, 3]]
    assert ir.to_proto(original) == before
