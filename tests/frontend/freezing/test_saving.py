import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, feeds, operators, parse, run

from npusweep.analysis.freeze import freeze
from npusweep.errors import ModelError
from npusweep.frontend.freezing.model_writer import save
from npusweep.ir.model import Model

TEXT = "(float[2,128] x) => (float[2,128] y) { u = Transpose(w) t = MatMul(x, u) y = Mul(t, k) }"


def graph():
    return parse(TEXT, w=(128, 128), k=(128,))


@pytest.fixture
def source(tmp_path):
    path = tmp_path / "model.onnx"
    onnx.save(graph(), path, save_as_external_data=True, location="model.onnx.data")
    return Model("model", ir.load(path), path)


def assert_computes_the_same(path):
    feed = next(feeds(graph()))
    np.testing.assert_allclose(run(onnx.load(path), feed)[0], run(graph(), feed)[0], atol=1e-3)


def test_a_model_with_inner_weights_is_one_file(tmp_path):
    save(freeze(as_model(graph())).model, tmp_path / "new" / "out.onnx")
    assert [path.name for path in (tmp_path / "new").iterdir()] == ["out.onnx"]
    assert_computes_the_same(tmp_path / "new" / "out.onnx")


def test_external_weights_stay_external(source, tmp_path):
    frozen = freeze(source)
    save(frozen.model, tmp_path / "new" / "out.onnx")
    assert frozen.verification.verdict == "equal"
    assert sorted(path.name for path in (tmp_path / "new").iterdir()) == ["out.onnx", "out.onnx.data"]
    assert_computes_the_same(tmp_path / "new" / "out.onnx")


def test_saving_over_the_source_spares_its_weights(source, tmp_path):
    weights = (tmp_path / "model.onnx.data").read_bytes()
    frozen = freeze(source, verify=False).model
    save(frozen, source.path)
    with pytest.raises(ModelError, match="holds the weights"):
        save(frozen, tmp_path / "model.onnx.data")
    assert (tmp_path / "model.onnx.data").read_bytes() == weights
    assert_computes_the_same(source.path)


def test_large_external_weights_are_fused_unread_and_a_failed_save_loses_nothing(source, tmp_path):
    (tmp_path / "model.onnx.data").unlink()
    frozen = freeze(source, verify=False)
    assert [node.op_type for node in frozen.model.onnx.graph] == ["MatMul"]
    save(as_model(graph()), tmp_path / "out.onnx")
    with pytest.raises(ModelError, match=r"out\.onnx: can't write"):
        save(frozen.model, tmp_path / "out.onnx")
    assert sorted(path.name for path in tmp_path.iterdir()) == ["model.onnx", "out.onnx"]
    assert operators(onnx.load(tmp_path / "out.onnx")) == operators(graph())
