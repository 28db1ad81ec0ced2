import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx import TensorProto, helper

from npusweep.errors import ModelError
from npusweep.frontend.loading import graph_limits
from npusweep.frontend.loading.fingerprint import fingerprint
from npusweep.frontend.loading.loader import load

OPSETS = 'opset_import: ["": 17, "local": 1]'
FUNCTION = f'<domain: "local", {OPSETS}>'
MAIN = "g (float[2] x, bool c) => (float[2] y)"


def parse(text):
    return onnx.parser.parse_model(f"<ir_version: 9, {OPSETS}> {text}")


def refusal(proto, folder, **options):
    path = folder / "m.onnx"
    path.write_bytes(proto.SerializeToString())
    with pytest.raises(ModelError) as caught:
        load(path, **options)
    assert str(caught.value).startswith(f"{path}: ")
    return str(caught.value)


def nested(levels):
    proto = parse(MAIN + "{ y = Relu(x) }")
    graph = proto.graph
    for level in range(levels):
        node = graph.node[0]
        node.op_type, node.input[0] = "If", "c"
        for branch in ("else_branch", "then_branch"):
            graph = node.attribute.add(name=branch, type=onnx.AttributeProto.GRAPH).g
            graph.node.add(op_type="Relu", input=["x"], output=[f"{branch}{level}"])
            graph.output.add(name=f"{branch}{level}")
    return proto


def calling(levels, body, last="b = Relu(a)"):
    functions = [
        f"f{n} (a) => (b) {{ {body.replace('NEXT', f'local.f{n + 1}')} }}" for n in range(levels - 1)
    ]
    return parse(
        FUNCTION.join([MAIN + "{ y = local.f0(x) }", *functions, f"f{levels - 1} (a) => (b) {{ {last} }}"])
    )


def test_too_many_nodes(tmp_path):
    proto = parse(MAIN + "{ y = Relu(x) }")
    proto.graph.MergeFromString(onnx.GraphProto(node=proto.graph.node).SerializeToString() * 500_000)
    assert "the graph has 500,001 nodes, over the limit of 500,000" in refusal(proto, tmp_path)


@pytest.mark.parametrize("convert", [lambda proto: proto, ir.from_proto])
def test_bodies_count_as_nodes(monkeypatch, convert):
    monkeypatch.setattr(graph_limits, "MAX_NODES", 7)
    assert len(list(load(convert(nested(3))).onnx.graph.all_nodes())) == 7
    with pytest.raises(ModelError, match="If node that makes 'y', has 9 nodes"):
        load(convert(nested(4)))


@pytest.mark.parametrize("levels", [25, 40, 300])
def test_bodies_nested_too_deep(tmp_path, levels):
    assert "deeper than the limit of 24 levels" in refusal(nested(levels), tmp_path)
    with pytest.raises(ModelError, match="limit of 24 levels"):
        load(nested(levels))


def test_the_deepest_nesting_loads():
    assert len(list(load(nested(24)).onnx.graph.all_nodes())) == 49
    assert len(load(calling(100, "b = NEXT(a)")).onnx.graph) == 1


@pytest.mark.parametrize(
    ("levels", "body", "last", "cause"),
    [
        (60, "t = NEXT(a) b = NEXT(t)", "b = Relu(a)", "over the limit of 500,000"),
        (101, "b = NEXT(a)", "b = Relu(a)", "'f100' nest deeper than the limit of 100"),
        (3, "b = NEXT(a)", "b = local.f1(a)", "f1 -> f2 -> f1"),
        (1, "", "b = local.f0(a)", "f0 -> f0"),
        (30, "b = If(a) <then_branch = t () => (r) { r = NEXT(a) }>", "b = Relu(a)", "limit of 24 levels"),
    ],
)
def test_functions_are_measured_before_inlining(tmp_path, levels, body, last, cause):
    assert cause in refusal(calling(levels, body, last), tmp_path)


def test_a_body_passed_to_a_function_counts_once_per_use(tmp_path):
    node = "r = Relu(x)"
    for _ in range(20):
        node = f"r = local.f <body = b () => (r) {{ {node} }}> (c)"
    twice = "b = If <then_branch: graph = @body, else_branch: graph = @body> (a)"
    proto = parse(f"{MAIN} {{ {node} y = Relu(r) }} {FUNCTION} f <body> (a) => (b) {{ {twice} }}")
    assert "over the limit of 500,000" in refusal(proto, tmp_path)


def test_inputs_too_large(tmp_path):
    fixed = parse("g (float[4294967296, 4294967296] x) => (float[] y) { y = Relu(x) }")
    assert "the input 'x' is [4294967296, 4294967296], over the limit" in refusal(fixed, tmp_path)
    free = parse("g (float[n, n] x) => (float[n, n] y) { y = Relu(x) }")
    assert load(free, dims={"n": 2**20}).onnx.graph.inputs[0].shape == [2**20, 2**20]
    assert "limit of 1,099,511,627,776 elements" in refusal(free, tmp_path, dims={"n": 2**20 + 1})


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"dims": [10**9], "raw_data": bytes(8)}, "takes 4,000,000,000 bytes, but it holds 8"),
        ({"dims": [2], "float_data": [1, 2, 3]}, "takes 2 values, but it holds 3"),
        ({"dims": [2**32, 2**32]}, "over the limit"),
        ({"dims": [0, 2**62, 4]}, "over the limit"),
        ({"dims": [-1, -2], "raw_data": bytes(8)}, "negative size"),
        ({"dims": [1] * 65, "float_data": [1]}, "65 dimensions"),
        ({"dims": [5], "data_type": TensorProto.STRING}, "takes 5 strings"),
        ({"data_type": 0}, "unknown element type"),
    ],
)
def test_tensors_whose_shape_is_untrue(tmp_path, fields, cause):
    proto = holding(TensorProto(**{"name": "w", "data_type": TensorProto.FLOAT} | fields), "initializer")
    message = refusal(proto, tmp_path)
    assert "the weight 'w'" in message
    assert cause in message


@pytest.mark.parametrize("dtype", sorted(set(helper.get_all_tensor_dtypes()) - {TensorProto.STRING}))
def test_true_tensors_of_every_type_load(dtype):
    array = np.ones(5, helper.tensor_dtype_to_np_dtype(dtype))
    for tensor in (onnx.numpy_helper.from_array(array, "w"), helper.make_tensor("w", dtype, [5], array)):
        assert load(holding(tensor, "initializer")).onnx.graph.initializers["w"].shape == [5]


@pytest.mark.parametrize("node", ["ConstantOfShape(s)", "Expand(x, s)", "Tile(x, s)", "Range(a, b, a)"])
def test_generated_tensors_too_large(tmp_path, node):
    proto = parse(f"""g (float[1, 1] x) => (float[] y) <int64 a = {{1}}, int64 b = {{9000000000000}}>
        {{ s = Constant<value_ints = [3000000, 3000000]>() y = {node} }}""")
    assert f"the result of the {node.split('(')[0]} node that makes 'y' is [" in refusal(proto, tmp_path)


def holding(tensor, place):
    constant = "Constant<value = float[2] {0, 0}>()"
    if place == "initializer":
        proto = parse(MAIN + "{ y = Add(x, w) }")
        proto.graph.initializer.append(tensor)
    elif place == "attribute":
        proto = parse(f"{MAIN} {{ y = {constant} }}")
        proto.graph.node[0].attribute[0].t.CopyFrom(tensor)
    elif place == "body":
        proto = nested(1)
        proto.graph.node[0].attribute[0].g.initializer.append(tensor)
    elif place == "function":
        proto = calling(1, "", f"b = {constant}")
        proto.functions[0].node[0].attribute[0].t.CopyFrom(tensor)
    else:
        proto = calling(1, "", "b = Constant<value: tensor = @k>()")
        proto.functions[0].attribute_proto.append(helper.make_attribute("k", tensor))
    return proto


def external(location):
    tensor = TensorProto(name="w", data_type=TensorProto.FLOAT, dims=[2], data_location=TensorProto.EXTERNAL)
    tensor.external_data.add(key="location", value=location)
    return tensor


@pytest.mark.parametrize("place", ["initializer", "attribute", "body", "function", "default"])
@pytest.mark.parametrize("location", ["../w.bin", "ABSOLUTE", "link.bin", "up/w.bin"])
def test_no_tensor_leaves_the_folder(tmp_path, place, location):
    folder, outside = tmp_path / "model", tmp_path / "w.bin"
    folder.mkdir()
    outside.write_bytes(bytes(8))
    (folder / "link.bin").symlink_to(outside)
    (folder / "up").symlink_to(tmp_path)
    proto = holding(external(location.replace("ABSOLUTE", str(outside))), place)
    assert "outside the model's folder" in refusal(proto, folder)
    with pytest.raises(ModelError, match="outside the model's folder"):
        fingerprint(str(folder / "m.onnx"))


def test_a_hugging_face_cache_loads_but_leads_nowhere_else(tmp_path):
    blobs, snapshot = tmp_path / "blobs", tmp_path / "snapshots" / "commit"
    blobs.mkdir()
    snapshot.mkdir(parents=True)
    (blobs / "a").write_bytes(holding(external("w.bin"), "initializer").SerializeToString())
    (blobs / "b").write_bytes(np.float32([3, 4]).tobytes())
    path = snapshot / "m.onnx"
    path.symlink_to("../../blobs/a")
    (snapshot / "w.bin").symlink_to("../../blobs/b")
    assert load(path).onnx.graph.initializers["w"].const_value.numpy().tolist() == [3, 4]
    before = fingerprint(str(path))
    (blobs / "b").write_bytes(bytes(8))
    assert fingerprint(str(path)) != before

    (blobs / "b").rename(tmp_path / "secret")
    (blobs / "b").symlink_to(tmp_path / "secret")
    for read in (load, fingerprint):
        with pytest.raises(ModelError, match="outside the model's folder"):
            read(str(path))
