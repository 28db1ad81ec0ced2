"""The converter for each supported builtin operator, by the operator's name in TFLite's schema."""

from npusweep.frontend.tflite.converters import (
    control_flow,
    elementwise,
    fourier,
    indexing,
    products,
    recurrent,
    reductions,
    reshaping,
    slicing,
    variables,
    windows,
)
from npusweep.frontend.tflite.step import Converter

CONVERTERS: dict[str, Converter] = {
    **control_flow.CONVERTERS,
    **elementwise.CONVERTERS,
    **indexing.CONVERTERS,
    **products.CONVERTERS,
    **recurrent.CONVERTERS,
    **reductions.CONVERTERS,
    **reshaping.CONVERTERS,
    **slicing.CONVERTERS,
    **fourier.CONVERTERS,
    **variables.CONVERTERS,
    **windows.CONVERTERS,
}
