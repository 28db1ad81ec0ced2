"""Convert RFFT2D and the operators on its complex output, which has a last axis (real, imaginary) in ONNX."""

from functools import partial

import numpy as np

from npusweep.frontend.tflite.failures import InvalidError
from npusweep.frontend.tflite.onnx_graph import DraftValue
from npusweep.frontend.tflite.step import ConversionStep, Converter


def _real_fft_2d(step: ConversionStep) -> None:
    source, (rows, columns) = step.operand(), step.integers(1)
    value = source.reshaped((*source.shape, 1)).real()
    *batch, height, width, _ = value.shape
    # The input is cut or padded with zeros to the transform's size.
    if (rows, columns) != (height, width):
        value = step.add("Pad", value, [0, 0, rows - height, columns - width], None, [-3, -2])
    # onnxruntime's DFT needs a batch axis, so merge all leading axes into one.
    value = step.reshape(value, (int(np.prod(batch)), rows, columns, 1))
    value = step.add("DFT", value, None, np.array(2), onesided=1)
    if rows > 1:
        value = step.add("DFT", value, None, np.array(1))
    step.write(step.reshape(value, (*batch, *value.shape[1:])))


def _pairs(step: ConversionStep) -> DraftValue:
    if not step.operand().is_complex:
        raise InvalidError("its input is not complex")
    return step.operand().real()


def _part(step: ConversionStep, index: int) -> None:
    step.write(step.add("Gather", _pairs(step), np.array(index), axis=-1))


CONVERTERS: dict[str, Converter] = {
    "COMPLEX_ABS": lambda step: step.write(step.add("ReduceL2", _pairs(step), [-1], keepdims=0)),
    "IMAG": partial(_part, index=1),
    "REAL": partial(_part, index=0),
    "RFFT2D": _real_fft_2d,
}
