"""A size that onnx and onnxruntime round differently stays dynamic, so both accept the frozen model."""

import numpy as np
import pytest
from onnx_text import as_model, frozen_soundly, operators, parse

from npusweep import CustomGraphOptimizer, freeze


@pytest.mark.parametrize("scale", [0.7, 0.9, 1.3])
def test_a_resize_by_an_inexact_scale(scale):
    text = '(float[1,1,10,10] x) => (float[?,?,?,?] y, int64[4] s) { y = Resize(x, "", k) s = Shape(y) }'
    model = parse(text, opset=13, k=np.float32([1, 1, scale, scale]))
    assert operators(frozen_soundly(model)) == operators(model)


def test_a_pool_whose_last_window_starts_in_the_padding():
    text = """(float[1,1,5] x) => (float[?,?,?] y, int64[3] s) {
        y = MaxPool<kernel_shape=[2], strides=[2], pads=[1,1], ceil_mode=1>(x) s = Shape(y)
    }"""
    model = parse(text, opset=17)
    assert operators(frozen_soundly(model)) == operators(model)


def declared(proto):
    return [dim.dim_value or None for dim in proto.graph.output[0].type.tensor_type.shape.dim]


SAME_PADDED = 'ConvTranspose<auto_pad="SAME_UPPER", strides=[2,2], output_padding=[1,0]>(x, w)'
CONSTANTS = {"w": (2, 3, 3, 3), "b": (5, 10, 2), "k": np.float32([0.7, 0.5])}


@pytest.mark.parametrize(
    ("node", "sure"),
    [
        (SAME_PADDED, [1, 3, None, 20]),
        ('Einsum<equation="bcij,bjk->bcik">(x, b)', [None, 2, 10, 2]),
        ('Resize<axes=[2,3]>(x, "", k)', [1, 2, None, 5]),
    ],
)
def test_a_disputed_size_is_neither_folded_nor_declared(node, sure):
    text = f"(float[1,2,10,10] x) => (float[?,?,?,?] y, int64[4] s) {{ y = {node} s = Shape(y) }}"
    result = frozen_soundly(parse(text, opset=18, **CONSTANTS))
    assert operators(result)[-1] == "Shape"
    assert declared(result) == sure


def test_scales_stay_computed_if_onnx_would_then_find_a_clash():
    text = """(float[1,1,10,10] x, float[1,1,7,5] v) => (float[?,?,?,?] y) {
        scales = Concat<axis=0>(ones, k) r = Resize(x, "", scales) y = Add(r, v) }"""
    frozen_soundly(parse(text, ones=np.float32([1, 1]), **CONSTANTS))


def test_a_custom_pass_is_not_blamed_for_a_disputed_size():
    text = f"(float[1,2,10,10] x) => (float[?,?,?,?] y) {{ c = {SAME_PADDED} y = Relu(c) }}"
    swap = CustomGraphOptimizer("replace_activation", {"from": "Relu", "to": "Tanh"})
    frozen = freeze(as_model(parse(text, **CONSTANTS)), custom_optimizers=[swap], verify=False)
    assert (frozen.passes[-1].status, frozen.passes[-1].note) == ("applied", "changes results on purpose")
