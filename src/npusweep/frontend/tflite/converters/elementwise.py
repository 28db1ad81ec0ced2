"""Convert elementwise operators, which work in whichever axis order their inputs already have."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import reduce
from typing import Any

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.axis_order import file_order
from npusweep.frontend.tflite.failures import MalformedError
from npusweep.frontend.tflite.onnx_graph import DraftValue
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.step import ConversionStep, Converter

# A function that takes the step and one value per input, adds the operator's nodes, and returns their result.
Formula = Callable[..., DraftValue]

# The TFLite operators that map directly to one ONNX operator with the same inputs.
_RENAMED = {
    "ABS": "Abs",
    "ADD": "Add",
    "BITWISE_XOR": "BitwiseXor",
    "CEIL": "Ceil",
    "COS": "Cos",
    "DIV": "Div",
    "ELU": "Elu",
    "EQUAL": "Equal",
    "EXP": "Exp",
    "FLOOR": "Floor",
    "GREATER": "Greater",
    "GREATER_EQUAL": "GreaterOrEqual",
    "HARD_SWISH": "HardSwish",
    "LESS": "Less",
    "LESS_EQUAL": "LessOrEqual",
    "LOG": "Log",
    "LOGICAL_AND": "And",
    "LOGICAL_NOT": "Not",
    "LOGICAL_OR": "Or",
    "LOGISTIC": "Sigmoid",
    "MAXIMUM": "Max",
    "MINIMUM": "Min",
    "MUL": "Mul",
    "NEG": "Neg",
    "POW": "Pow",
    "PRELU": "PRelu",
    "RELU": "Relu",
    "ROUND": "Round",
    "SIGN": "Sign",
    "SIN": "Sin",
    "SQRT": "Sqrt",
    "SUB": "Sub",
    "TANH": "Tanh",
}


def _apply(step: ConversionStep, formula: Formula, operands: list[ConvertedOperand]) -> None:
    if not operands:
        raise MalformedError("it has no input")
    order = step.common_order(operands)
    # Broadcasting aligns the last axes, which is right only in the file's axis order. In any other order,
    # first give the operands the same rank.
    if order != file_order(len(order)):
        operands = [one.broadcast_to_rank(len(order)) if one.rank else one for one in operands]
    values = [one.real(order if one.rank == len(order) else None) for one in operands]
    step.write(step.activated(formula(step, *values)), order)


def _by(formula: Formula) -> Converter:
    return lambda step: _apply(step, formula, step.operands())


def _as(op: str, *constants: float, **attributes: Any) -> Converter:
    return _by(lambda step, *values: step.add(op, *values, *constants, **attributes))


def _square(step: ConversionStep, x: DraftValue) -> DraftValue:
    return step.add("Mul", x, x)


def _floor_mod(step: ConversionStep, x: DraftValue, y: DraftValue) -> DraftValue:
    if x.dtype.is_integer():
        return step.add("Mod", x, y)
    # For floats, ONNX has only C's fmod, whose result has the sign of x. FLOOR_MOD's result has the sign of
    # y.
    remainder = step.add("Mod", x, y, fmod=1)
    is_opposed = step.add("Less", step.add("Mul", remainder, step.add("Sign", y)), 0)
    return step.add("Where", is_opposed, step.add("Add", remainder, y), remainder)


def _floor_div(step: ConversionStep, x: DraftValue, y: DraftValue) -> DraftValue:
    if x.dtype.is_integer():
        return step.add("Div", step.add("Sub", x, step.add("Mod", x, y)), y)
    return step.add("Floor", step.add("Div", x, y))


def _atan2(step: ConversionStep, y: DraftValue, x: DraftValue) -> DraftValue:
    half_turn = np.array(math.pi, x.dtype.numpy())
    # At the origin, divide by 1 instead of 0, so that atan2(0, 0) is 0.
    is_origin = step.add("And", step.add("Equal", x, 0), step.add("Equal", y, 0))
    angle = step.add("Atan", step.add("Div", y, step.add("Where", is_origin, np.ones_like(half_turn), x)))
    turn = step.add("Where", step.add("Less", y, 0), np.array(-half_turn), half_turn)
    return step.add("Where", step.add("Less", x, 0), step.add("Add", angle, turn), angle)


def _fake_quant(step: ConversionStep, x: DraftValue) -> DraftValue:
    """Convert FAKE_QUANT, which rounds to a grid from min to max that is shifted to include zero exactly."""
    lowest, highest = int(step.option("NarrowRange")), 2 ** min(step.option("NumBits"), 32) - 1
    scale = (step.option("Max") - step.option("Min")) / (highest - lowest)
    zero_point = min(max(math.floor(lowest - step.option("Min") / scale + 0.5), lowest), highest)
    clipped = step.add("Clip", x, (lowest - zero_point) * scale, (highest - zero_point) * scale)
    # TFLite rounds halves up and ONNX's Round rounds them to even, so use Floor(x + 0.5).
    return step.add("Mul", step.add("Floor", step.add("Add", step.add("Div", clipped, scale), 0.5)), scale)


def where(step: ConversionStep, condition: DraftValue, chosen: DraftValue, other: DraftValue) -> DraftValue:
    if chosen.dtype != ir.DataType.BOOL:
        return step.add("Where", condition, chosen, other)
    # onnxruntime has no Where on booleans.
    otherwise = step.add("And", step.add("Not", condition), other)
    return step.add("Or", step.add("And", condition, chosen), otherwise)


def _select(step: ConversionStep) -> None:
    condition, chosen, other = step.operands()
    # In SELECT, unlike SELECT_V2, a vector of conditions selects whole rows along the first axis.
    if condition.rank == 1:
        condition = condition.reshaped(condition.shape + (1,) * (chosen.rank - 1))
    _apply(step, where, [condition, chosen, other])


def _cast(step: ConversionStep) -> None:
    """Convert CAST, which casts the stored numbers and ignores their quantisation."""
    source, output = step.operand(), step.output()
    is_narrow_weight = (
        source.content is not None and (source.widened_to or source.value.dtype).is_floating_point()
    )
    if is_narrow_weight and output.dtype == ir.DataType.FLOAT:
        _dequantise(step)
        return
    value = source.real(source.order) if source.widened_to else source.value
    step.bind(ConvertedOperand(step.graph, step.cast(value, output.dtype), source.order, output.quantisation))


def _dequantise(step: ConversionStep) -> None:
    source = step.operand()
    if source.content is None:
        step.write(source.real(source.order), source.order)
    else:
        # Add no node for a constant yet. Each consumer first transposes the stored weight as it needs, and
        # then dequantises it.
        step.bind(replace(source, widened_to=step.output().dtype))


def _quantise(step: ConversionStep) -> None:
    source = step.operand()
    step.write(source.real(source.order), source.order)


CONVERTERS: dict[str, Converter] = {
    **{kind: _as(op) for kind, op in _RENAMED.items()},
    "ADD_N": _by(lambda step, *values: reduce(lambda total, value: step.add("Add", total, value), values)),
    "ATAN2": _by(_atan2),
    "CAST": _cast,
    # DENSIFY has nothing to do, because sparse weights are made dense when the file is read.
    "DENSIFY": lambda step: step.bind(step.operand()),
    "DEQUANTIZE": _dequantise,
    "FAKE_QUANT": _by(_fake_quant),
    "FLOOR_DIV": _by(_floor_div),
    "FLOOR_MOD": _by(_floor_mod),
    "GELU": _by(
        lambda step, x: step.add("Gelu", x, approximate="tanh" if step.option("Approximate") else "none")
    ),
    "LEAKY_RELU": _by(lambda step, x: step.add("LeakyRelu", x, alpha=float(step.option("Alpha")))),
    "NOT_EQUAL": _by(lambda step, x, y: step.add("Not", step.add("Equal", x, y))),
    "QUANTIZE": _quantise,
    "RELU6": _as("Clip", 0, 6),
    "RELU_0_TO_1": _as("Clip", 0, 1),
    "RELU_N1_TO_1": _as("Clip", -1, 1),
    "RSQRT": _by(lambda step, x: step.add("Reciprocal", step.add("Sqrt", x))),
    "SELECT": _select,
    "SELECT_V2": _by(where),
    "SQUARE": _by(_square),
    "SQUARED_DIFFERENCE": _by(lambda step, x, y: _square(step, step.add("Sub", x, y))),
}
