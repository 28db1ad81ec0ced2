"""Copy a model through onnxruntime's optimiser or quantisers, from a source path to a target path."""

from functools import partial

import numpy as np
import onnx
import onnxruntime
from onnxruntime import quantization
from onnxruntime.quantization.matmul_bnb4_quantizer import MatMulBnb4Quantizer
from onnxruntime.quantization.matmul_nbits_quantizer import DefaultWeightOnlyQuantConfig, MatMulNBitsQuantizer


def optimised(level, source, target):
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = getattr(onnxruntime.GraphOptimizationLevel, f"ORT_ENABLE_{level}")
    options.optimized_model_filepath = str(target)
    options.log_severity_level = 4
    options.intra_op_num_threads = 1
    onnxruntime.InferenceSession(source, options)


class _OneFeed(quantization.CalibrationDataReader):
    def __init__(self, graph):
        random, feed = np.random.default_rng(0), {}
        for value in graph.input:
            if value.name not in {weight.name for weight in graph.initializer}:
                tensor = value.type.tensor_type
                numbers = random.random([dim.dim_value for dim in tensor.shape.dim])
                feed[value.name] = np.asarray(numbers, onnx.helper.tensor_dtype_to_np_dtype(tensor.elem_type))
        self._feeds = iter([feed])

    def get_next(self):
        return next(self._feeds, None)


def statically_quantised(form, source, target):
    quantization.quantize_static(
        source,
        target,
        _OneFeed(onnx.load(source).graph),
        quant_format=getattr(quantization.QuantFormat, form),
        activation_type=quantization.QuantType.QUInt8,
    )


def dynamically_quantised(source, target):
    quantization.quantize_dynamic(source, target, weight_type=quantization.QuantType.QUInt8)


def in_blocks(bits, form, source, target):
    config = DefaultWeightOnlyQuantConfig(
        block_size=32,
        bits=bits,
        quant_format=getattr(quantization.QuantFormat, form),
        op_types_to_quantize=("MatMul", "Gather") if (bits, form) == (4, "QOperator") else ("MatMul",),
    )
    quantiser = MatMulNBitsQuantizer(onnx.load(source), bits, algo_config=config)
    quantiser.process()
    onnx.save(quantiser.model.model, target)


def as_bnb4(source, target):
    quantiser = MatMulBnb4Quantizer(onnx.load(source), MatMulBnb4Quantizer.NF4, block_size=32)
    quantiser.process()
    onnx.save(quantiser.model.model, target)


def then_optimised(quantise, source, target):
    quantise(source, between := target.with_suffix(".between.onnx"))
    optimised("ALL", between, target)


COPIES = {
    **{level.lower(): partial(optimised, level) for level in ("BASIC", "EXTENDED", "ALL")},
    "operators": partial(statically_quantised, "QOperator"),
    "qdq": partial(statically_quantised, "QDQ"),
    "qdq_optimised": partial(then_optimised, partial(statically_quantised, "QDQ")),
    "dynamic": dynamically_quantised,
    "dynamic_optimised": partial(then_optimised, dynamically_quantised),
    **{f"{bits}_bits": partial(in_blocks, bits, "QOperator") for bits in (2, 4, 8)},
    "4_bits_qdq": partial(in_blocks, 4, "QDQ"),
    "bnb4": as_bnb4,
}
