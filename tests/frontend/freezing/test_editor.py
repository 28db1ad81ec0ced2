"""The graph editor's optimisations must not affect the graph that it builds."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import parse, run

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.weights import stored_bytes


def test_a_reused_constant_survives_losing_its_other_reader():
    model = ir.from_proto(parse("(float[2,3] x) => (float[?] y) { t = Relu(x) y = Abs(t) }"))
    editor, (first, second) = Editor(model), model.graph
    x = first.inputs[0]
    editor.rewrite(first, "Reshape", [x, editor.ints([6])])
    target = editor.ints([6])
    editor.rewrite(first, "Neg", [x])
    editor.rewrite(second, "Reshape", [first.outputs[0], target])
    proto = ir.to_proto(model)
    onnx.checker.check_model(proto, full_check=True)
    assert run(proto, {"x": np.ones((2, 3), np.float32)})[0].tolist() == [-1] * 6
    assert editor.bytes_saved == -8


def test_equal_integers_of_another_shape_are_another_constant():
    editor = Editor(ir.from_proto(parse("(float[2] x) => (float[2] y) { y = Abs(x) }")))
    assert [editor.shape(editor.constant(np.array(one))) for one in (1, [1], [[1]])] == [(), (1,), (1, 1)]


@pytest.mark.parametrize("dtype", ["BOOL", "INT4", "FLOAT16", "INT64"])
def test_stored_bytes_is_the_length_of_the_raw_data(dtype):
    proto = onnx.numpy_helper.from_array(np.ones((3, 5), ir.DataType[dtype].numpy()))
    assert stored_bytes(ir.serde.deserialize_tensor(proto)) == len(proto.raw_data)


def test_a_view_of_external_weights_keeps_its_content_when_they_are_paged_out(tmp_path):
    content = np.random.default_rng(0).random((128, 128), np.float32)
    proto = parse("(float[128,128] x) => (float[128,128] y) { y = Add(x, w) }", w=content)
    onnx.save(proto, tmp_path / "m.onnx", save_as_external_data=True)
    model = ir.load(tmp_path / "m.onnx")
    source = model.graph.initializers["w"].const_value
    view = ir.LazyTensor(lambda: ir.Tensor(source.numpy().ravel()), source.dtype, ir.Shape([source.size]))
    tensor = Editor(model).constant(view).const_value
    for read in [tensor.numpy(), tensor.numpy()]:
        np.testing.assert_array_equal(read, content.ravel(), strict=True)
