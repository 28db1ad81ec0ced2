"""Compare inferred sizes with onnxruntime's on seeded models, since onnx's own inference can differ."""

import numpy as np
import onnx
import onnx_ir as ir
import pytest
from onnx_text import as_model, run
from onnxruntime.capi import onnxruntime_pybind11_state as runtime_errors
from random_nodes import FAMILIES, Draw
from sampling import quick_sample

from npusweep import freeze
from npusweep.ir.inference.static_shapes import StaticShapes

TRIALS = 40
REFUSALS = tuple(
    getattr(runtime_errors, name) for name in ("Fail", "InvalidArgument", "InvalidGraph", "RuntimeException")
)


def trials(family):
    """Return the family's random models that onnxruntime accepts, each with its inputs and outputs."""
    found = []
    for seed in range(TRIALS):
        proto, feed = family(Draw(seed))
        try:
            outputs = run(proto, feed)
        except REFUSALS:
            continue
        # If a pool's window exceeds its input, onnxruntime returns an empty tensor but npusweep fails.
        if "Pool" not in proto.graph.name or outputs[0].size:
            found.append((proto, feed, outputs))
    assert len(found) > TRIALS / 3
    return found


def with_shapes_as_outputs(proto, outputs):
    """Declare the type and rank of each of the model's outputs, and add its Shape as another output."""
    for value, array in zip(list(proto.graph.output), outputs, strict=True):
        dtype = onnx.helper.np_dtype_to_tensor_dtype(array.dtype)
        value.type.CopyFrom(onnx.helper.make_tensor_type_proto(dtype, [None] * array.ndim))
        proto.graph.node.append(onnx.helper.make_node("Shape", [value.name], [f"shape_{value.name}"]))
        proto.graph.output.append(
            onnx.helper.make_tensor_value_info(f"shape_{value.name}", onnx.TensorProto.INT64, [None])
        )
    return proto


def is_valid(proto):
    try:
        onnx.checker.check_model(proto, full_check=True)
    except onnx.shape_inference.InferenceError:
        return False
    return True


@pytest.mark.parametrize("family", quick_sample(FAMILIES, 5))
def test_sizes_are_onnxruntimes(family):
    for index, (proto, feed, outputs) in enumerate(trials(family)):
        model, text = ir.from_proto(proto), onnx.printer.to_text(proto)
        shapes = StaticShapes(model)
        assert [shapes.shape_of(value) for value in model.graph.outputs] == [a.shape for a in outputs], text

        original = with_shapes_as_outputs(proto, outputs)
        if feed and index % 3 == 0:
            for axis, dim in enumerate(original.graph.input[0].type.tensor_type.shape.dim):
                dim.dim_param = f"size{axis}"
        frozen = freeze(as_model(original), verify=False)
        result = ir.to_proto(frozen.model.onnx)
        assert [report.note for report in frozen.passes if report.note] == [], text
        assert is_valid(result) or not is_valid(original), text
        for got, wanted in zip(run(result, feed)[len(outputs) :], outputs, strict=True):
            np.testing.assert_array_equal(got, wanted.shape, text)
        for value, wanted in zip(frozen.model.onnx.graph.outputs, outputs, strict=False):
            sizes = zip(value.shape, wanted.shape, strict=True)
            assert all(ours == size for ours, size in sizes if isinstance(ours, int)), text
