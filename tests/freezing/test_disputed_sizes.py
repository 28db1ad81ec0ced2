"""Sizes that onnx and onnxruntime round differently stay open, so that both accept the frozen model."""

import numpy as np
import pytest
from onnx_text import frozen_soundly, operators, parse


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
