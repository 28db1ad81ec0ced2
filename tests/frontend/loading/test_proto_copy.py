import gc

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import parse

from npusweep import ModelError, load

TEXT = "(float[1,128] x) => (float[1,128] y) { p = MatMul(x, w) y = Add(p, b) }"


@pytest.mark.parametrize("dtype", ["float32", "float16", "float64", "int8", "uint16", "int64", "bool"])
def test_a_model_with_large_weights_is_loaded_whole(dtype):
    extra = (np.arange(8192) % 100).astype(dtype).reshape(2, -1)
    proto = parse(TEXT, w=(128, 128), b=(128,), extra=extra)
    proto.graph.initializer.append(
        onnx.helper.make_tensor("listed", onnx.TensorProto.FLOAT, [5000], range(5000))
    )
    for part in (proto, proto.graph, proto.graph.node[0]):
        part.doc_string = "described"
        part.metadata_props.add(key="key", value="value")
    proto.graph.initializer[0].doc_string = "weights"
    model = load(proto).onnx
    assert ir.to_proto(model) == ir.to_proto(ir.from_proto(proto))
    np.testing.assert_array_equal(model.graph.initializers["extra"].const_value.numpy(), extra, strict=True)


def test_the_loaded_weights_and_the_callers_are_apart():
    proto = parse(TEXT, w=(128, 128), b=(128,))
    before = onnx.numpy_helper.to_array(proto.graph.initializer[0])
    weight = load(proto).onnx.graph.initializers["w"]
    weight.name = "renamed"
    proto.graph.initializer[0].raw_data = bytes(before.nbytes)
    assert proto.graph.initializer[0].name == "w"
    np.testing.assert_array_equal(weight.const_value.numpy(), before)


@pytest.mark.parametrize("kept", [0, 65535, 65532])
def test_a_large_weight_that_is_cut_short_is_refused(kept):
    proto = parse(TEXT, w=(128, 128), b=(128,))
    proto.graph.initializer[0].raw_data = bytes(kept)
    with pytest.raises(ModelError, match=f"'w' is .*takes 65,536 bytes, but it holds {kept:,}"):
        load(proto)


def test_a_description_that_is_not_utf8_does_not_stop_the_copy():
    proto = parse(TEXT, w=(128, 128), b=(128,))
    proto.doc_string = "QQQQ"
    damaged = onnx.ModelProto.FromString(proto.SerializeToString().replace(b"QQQQ", b"\xff\xfe\xfd\xfc"))
    assert [node.op_type for node in load(damaged).onnx.graph] == ["MatMul", "Add"]


@pytest.mark.parametrize("switch", [gc.enable, gc.disable])
def test_loading_leaves_the_collector_as_it_was_even_if_it_fails(switch):
    switch()
    try:
        with pytest.raises(ModelError):
            load(parse(TEXT))
        assert gc.isenabled() == (switch is gc.enable)
    finally:
        gc.enable()
