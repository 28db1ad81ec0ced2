"""Test what decoders need from freezing: caches of length zero, and external weights that stay unread."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, frozen_soundly, operators, parse

from npusweep import freeze, load
from npusweep.frontend.freezing.frozen_graph import lower

INTEGERS = {name: np.int64([number]) for name, number in (("zero", 0), ("one", 1), ("two", 2), ("last", -1))}


def test_an_empty_cache_leaves_the_concat_and_stays_an_input():
    text = """(float[1,2,3,4] x, float[1,2,0,4] past, float[1,2,0,4] unread) => (float[?,?,?,?] present) {
        k = Relu(x) present = Concat<axis=2>(past, k) }"""
    result = frozen_soundly(parse(text))
    assert operators(result) == ["Relu"]
    assert [value.name for value in result.graph.input] == ["x", "past", "unread"]
    assert freeze(as_model(parse(text))).verification.verdict == "equal"


@pytest.mark.parametrize(
    "body",
    [
        "y = Concat<axis=1>(past, past)",
        "a = Unsqueeze(past, zero) b = Transpose<perm=[1,0,2,3]>(a) y = Squeeze(b, one)",
        "s = Shape(past) f = Flatten(past) y = Reshape<allowzero=1>(f, s)",
        "s = Shape(past) y = Reshape(past, s)",
        "s = Shape(past) o = ConstantOfShape(s) y = Concat<axis=1>(o, x)",
        "n = Shape<start=1, end=2>(past) a = Slice(x, zero, n, one) y = Slice(a, zero, one, two)",
        "a = Concat<axis=1>(past, x) y = Slice(a, zero, two, one)",
        "a = MatMul(past, w) b = Mul(a, row) y = Add(b, row)",
        "t = Transpose<perm=[0,2,1]>(past) a = MatMul(x, t) b = Softmax(a) y = MatMul(b, past)",
        "a = ReduceSum<keepdims=0>(past, one) y = Unsqueeze(a, one)",
        "a = Unsqueeze(past, zero) e = Expand(a, wide) y = ReduceSum<keepdims=0>(e, zero)",
        "y = Add(past, nothing)",
        "a = Transpose<perm=[0,2,1]>(nothing) b = MatMul(a, nothing) y = MatMul(x, b)",
    ],
)
def test_empty_tensors_keep_their_meaning(body):
    text = f"(float[2,3,4] x, float[2,0,4] past) => (float[?,?,?] y) {{ {body} }}"
    constants = {"w": (4, 4), "row": (4,), "nothing": (2, 0, 4), "wide": np.int64([3, 1, 1, 1])}
    result = frozen_soundly(parse(text, **constants, **INTEGERS))
    assert all(dim.HasField("dim_value") for dim in result.graph.output[0].type.tensor_type.shape.dim)
    assert lower(freeze(as_model(result), verify=False)).assumptions == ()


@pytest.mark.parametrize("dtype", [np.float32, np.float16])
def test_freezing_reads_no_external_weights(tmp_path, monkeypatch, dtype):
    kind, number = ("float", 1) if dtype == np.float32 else ("float16", 10)
    text = f"""(int64[1,3] ids, {kind}[1,0,128] past) => ({kind}[?,?,?] y) {{
        x = Gather(table, ids) t = Transpose(wq) q = MatMul(x, t) n = Neg(wk) k = MatMul(x, n)
        all = Concat<axis=1>(past, k) kt = Transpose<perm=[0,2,1]>(all) a = MatMul(q, kt) b = Mul(a, half)
        p = Softmax(b) c = Cast<to={number}>(narrow) v = MatMul(all, c) o = MatMul(p, v)
        d = MatMul(o, twin) e = Mul(d, half) tied = Transpose(table) y = MatMul(e, tied) }}"""
    weights = {name: np.ones((128, 128), dtype) for name in ("table", "wq", "wk", "twin")}
    model = parse(text, **weights, narrow=np.ones((128, 128), np.float16), half=dtype(0.5))
    onnx.save(model, tmp_path / "decoder.onnx", save_as_external_data=True, size_threshold=0)
    read, original = [], ir.ExternalTensor._load
    monkeypatch.setattr(ir.ExternalTensor, "_load", lambda self: (read.append(self.name), original(self))[1])
    frozen = freeze(load(tmp_path / "decoder.onnx"), verify=False)
    assert frozen.nodes_after < frozen.nodes_before
    assert set(read) == {"half"}
