import csv
import hashlib
import json
import random
import zipfile

import numpy as np
import onnx
import onnx_ir as ir
import onnxruntime
import pytest

from npusweep.errors import ModelError
from npusweep.frontend.loading.builtin_models import builtin_model
from npusweep.frontend.loading.fingerprint import fingerprint
from npusweep.frontend.loading.loader import load

RELU = "g (float[2] x) => (float[2] y) { y = Relu(x) }"


def parse(text, ir_version=8, opset=17):
    header = f'<ir_version: {ir_version}, opset_import: ["": {opset}, "local": 1]>'
    return onnx.parser.parse_model(header + text)


def run(model, **feeds):
    session = onnxruntime.InferenceSession(ir.to_proto(model.onnx).SerializeToString())
    return session.run(None, {name: np.float32(value) for name, value in feeds.items()})[0].tolist()


@pytest.fixture
def external(tmp_path):
    """Write a model whose weight is in weights.bin, and return the model's path."""
    proto = parse("g (float[2] x) => (float[2] y) { y = Add(x, w) }")
    proto.graph.initializer.append(onnx.numpy_helper.from_array(np.float32([3, 4]), "w"))
    path = tmp_path / "model" / "m.onnx"
    path.parent.mkdir()
    onnx.save(proto, path, save_as_external_data=True, location="weights.bin", size_threshold=0)
    return path


@pytest.mark.parametrize(("ir_version", "opset"), [(3, 7), (onnx.IR_VERSION, onnx.defs.onnx_opset_version())])
def test_the_oldest_and_newest_versions_load(ir_version, opset):
    assert load(parse(RELU, ir_version, opset)).onnx.opset_imports[""] == opset


@pytest.mark.parametrize(
    ("ir_version", "opset", "cause"),
    [(2, 7, "IR version 2"), (99, 17, "IR version 99"), (3, 6, "opset 6"), (8, 999, "opset 999")],
)
def test_other_versions_are_refused(ir_version, opset, cause):
    with pytest.raises(ModelError, match=f"{cause} is outside the supported"):
        load(parse(RELU, ir_version, opset))


def test_nested_functions_are_inlined():
    header = '<domain: "local", opset_import: ["": 17, "local": 1]>'
    model = load(
        parse(f"""g (float[2] x) => (float[2] y) {{ y = local.twice<slope = 0.5>(x) }}
        {header} twice <slope> (a) => (c) {{ b = local.leak<k: float = @slope>(a) c = Add(b, b) }}
        {header} leak <k> (a) => (b) {{ b = LeakyRelu<alpha: float = @k>(a) }}
        {header} unused (a) => (b) {{ b = Neg(a) }}""")
    )
    assert [node.op_type for node in model.onnx.graph] == ["LeakyRelu", "Add"]
    assert not model.onnx.functions
    assert run(model, x=[-2, 3]) == [-2, 6]


@pytest.mark.parametrize("convert", [lambda proto: proto, ir.from_proto])
def test_sorting_nodes_takes_account_of_what_subgraphs_read(convert):
    model = load(
        convert(
            parse("""g (float[2] x) => (float[2] y) {
            y = If(c) <then_branch = t () => (float[2] b) { b = Abs(a) a = Add(n, n) },
                       else_branch = e () => (float[2] d) { d = Relu(x) }>
            c = Constant<value = bool {1}>()
            n = Neg(x) }""")
        )
    )
    onnx.checker.check_model(ir.to_proto(model.onnx), full_check=True)
    assert run(model, x=[1, -2]) == [2, 4]


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{ y = Add(x, ghost) }", "Add node that makes 'y' reads 'ghost', which nothing produces"),
        ("{ a = Add(x, y) y = Relu(a) }", "has a cycle"),
        ("{ y = Add(x, y) }", "has a cycle"),
        ("{ a = Relu(x) }", "produces its output 'y'"),
        ("{ y = Relu(x) y = Neg(x) }", "'y' is redeclared"),
        ("{ y = Conv(x) }", r"has 1 input\(s\) but needs at least 2"),
        (
            '{ y = l.f(x) } <domain: "l", opset_import: ["l": 1]> f (a) => (b) { b = l.f(a) }',
            "in a cycle.*: f -> f",
        ),
    ],
)
def test_broken_graphs_are_refused(body, cause):
    with pytest.raises(ModelError, match=cause):
        load(parse("g (float[2] x) => (float[2] y) " + body))


def test_an_unknown_operator_is_kept():
    model = load(parse("g (float[2] x) => (float[2] y) { y = local.Mystery(x) }"))
    assert [node.op_type for node in model.onnx.graph] == ["Mystery"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is empty"),
        (b"hello, world\n", "not an ONNX model"),
        (b"<!DOCTYPE html><html>", "a web page"),
        (b"\x1c\0\0\0TFL3", "TFLite file is truncated or damaged"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer"),
    ],
)
def test_files_that_are_no_models(tmp_path, content, cause):
    (tmp_path / "m.onnx").write_bytes(content)
    with pytest.raises(ModelError, match=rf"m\.onnx: .*{cause}"):
        load(tmp_path / "m.onnx")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("nett.onnx", "does not exist. Did you mean 'net.onnx'"),
        ("resnet50", "Did you mean 'builtin:resnet50'"),
        ("x*.onnx", "no .onnx file matches"),
        (".", "is a folder; name one"),
        ("empty", "folder with no .onnx file"),
        ("net.onnx", "zip archive"),
    ],
)
def test_paths_that_are_no_models(tmp_path, name, cause):
    (tmp_path / "empty").mkdir()
    with zipfile.ZipFile(tmp_path / "net.onnx", "w") as archive:
        archive.writestr("data.pkl", "")
    with pytest.raises(ModelError, match=cause):
        load(tmp_path / name)


def test_a_file_cut_anywhere_is_refused(tmp_path):
    proto = parse(RELU)
    del proto.opset_import[1:]
    content = proto.SerializeToString()
    for length in range(1, len(content)):
        (tmp_path / "m.onnx").write_bytes(content[:length])
        with pytest.raises(ModelError, match="truncated"):
            load(tmp_path / "m.onnx")


def test_a_damaged_file_loads_or_gives_a_model_error(tmp_path):
    content = parse("""g (float[N,2] x) => (float[N,2] y) <float[2] w = {1, 2}>
        { a = Add(x, w) c = Constant<value = float {2}>() b = Mul(a, c) y = Softmax<axis = 1>(b) }""")
    chance, refused = random.Random(0), 0
    for _ in range(1000):
        damaged = bytearray(content.SerializeToString())
        damaged[chance.randrange(len(damaged))] = chance.randrange(256)
        (tmp_path / "m.onnx").write_bytes(damaged)
        try:
            load(tmp_path / "m.onnx")
        except ModelError:
            refused += 1
    assert refused > 500


def test_external_weights_stay_on_disk_and_are_found_from_anywhere(external, monkeypatch):
    monkeypatch.chdir(external.parent)
    model = load("m.onnx")
    monkeypatch.chdir("/")
    weight = model.onnx.graph.initializers["w"].const_value
    assert (model.name, model.path, weight.raw) == ("m", external, None)
    assert weight.numpy().tolist() == [3, 4]
    assert load(model.onnx).onnx.graph.initializers["w"].const_value.numpy().tolist() == [3, 4]


def test_missing_and_short_weights(external):
    weights = external.with_name("weights.bin")
    weights.write_bytes(b"1234")
    with pytest.raises(ModelError, match=r"'weights\.bin' is truncated: it has 4 of 8 bytes"):
        load(external)
    weights.unlink()
    with pytest.raises(ModelError, match=r"'weights\.bin' is missing"):
        load(external)


@pytest.mark.parametrize("way", ["relative", "absolute", "link"])
def test_weights_may_not_leave_the_folder(external, tmp_path, way):
    outside = external.with_name("weights.bin").rename(tmp_path / "weights.bin")
    external.with_name("link.bin").symlink_to(outside)
    proto = onnx.load(external, load_external_data=False)
    location = {"relative": "../weights.bin", "absolute": str(outside), "link": "link.bin"}[way]
    proto.graph.initializer[0].external_data[0].value = location
    external.write_bytes(proto.SerializeToString())
    for read in (load, fingerprint):
        with pytest.raises(ModelError, match="outside the model's folder"):
            read(str(external))


def test_a_proto_cannot_say_where_its_external_weights_are(external):
    with pytest.raises(ModelError, match="load the model by its path"):
        load(onnx.load(external, load_external_data=False))


def test_a_fingerprint_follows_content_only(external):
    before = fingerprint(str(external))
    moved = external.parent.rename(external.parent.with_name("moved")) / external.name
    moved.touch()
    assert fingerprint(str(moved)) == before
    moved.with_name("weights.bin").write_bytes(np.float32([3, 5]).tobytes())
    assert fingerprint(str(moved)) != before


def test_a_builtin_has_the_fingerprint_of_its_file(tmp_path):
    content = builtin_model("keyword_spotter").SerializeToString()
    (tmp_path / "m.onnx").write_bytes(content)
    expected = hashlib.sha256(content).hexdigest()
    assert fingerprint("builtin:keyword_spotter") == fingerprint(str(tmp_path / "m.onnx"))
    assert fingerprint("builtin:keyword_spotter").sha256 == expected


def test_real_models_load_static_and_valid(shared):
    for row in csv.DictReader((shared / "models/index.csv").read_text().splitlines()):
        model = load(shared / "models" / row["file"], inputs=json.loads(row["inputs"]))
        assert all(value.shape.is_static() for value in model.onnx.graph.inputs), row["model"]
        onnx.checker.check_model(ir.to_proto(model.onnx))
