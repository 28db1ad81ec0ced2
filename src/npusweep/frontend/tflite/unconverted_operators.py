"""Keep a TFLite operator that can't be expressed in ONNX as a single node in the custom domain `tflite`."""

import re
import struct
from collections.abc import Sequence

import numpy as np
import onnx_ir as ir
from flatbuffers import flexbuffers

from npusweep.frontend.tflite.axis_order import file_order
from npusweep.frontend.tflite.contents import ABSENT, Shape, TfliteTensor
from npusweep.frontend.tflite.data_sizes import DataSize, KeptOperator, ShapeBasis
from npusweep.frontend.tflite.onnx_graph import DraftGraph, DraftNode, DraftValue
from npusweep.frontend.tflite.operand import ConvertedOperand
from npusweep.frontend.tflite.result_shapes import result_shape
from npusweep.frontend.tflite.step import COMPLEX_PARTS, ConversionStep

DOMAIN = "tflite"

_MAX_NAMES_SHOWN = 3


def keep_unconverted(step: ConversionStep, reason: str, *, depends_on_data: bool) -> None:
    """Add the operator to the graph as one node of the `tflite` domain, and record the `reason` for that.

    `depends_on_data` says whether the sizes of the operator's outputs depend on the values of its inputs.
    """
    operator, scope = step.operator, step.scope
    places = [at for at, index in enumerate(operator.outputs) if index != ABSENT]
    tensors = {operator.outputs[at]: step.output(at) for at in places}
    is_detector = operator.kind == "TFLite_Detection_PostProcess" and len(tensors) == 4
    shapes, sizes = _detection_shapes(step) if is_detector else None, []
    if shapes is None:
        results = [result_shape(step, at, depends_on_data=depends_on_data) for at in places]
        shapes, sizes = [shape for shape, _ in results], [size for _, size in results if size]
        if any(map(_may_be_wrong, tensors.values(), (size for _, size in results))):
            scope.conversion.has_guessed = True
    for (index, tensor), shape in zip(tensors.items(), shapes, strict=True):
        scope.operands[index] = declared(step.graph, tensor, shape)

    operands = [step.operand(at) if step.has(at) else None for at in range(len(operator.inputs))]
    inputs = [None if one is None else one.as_in_file() for one in operands]
    # An ONNX node needs an output, so an operator with only a side effect gets an empty dummy output.
    outputs = [scope.operands[index].value for index in tensors] or [
        DraftValue(step.name, ir.DataType.BOOL, (0,))
    ]
    if not tensors:
        step.graph.effects += outputs
    attributes: dict[str, object] = {
        name: value for name, value in operator.options.items() if isinstance(value, int | float | str)
    }
    if operator.custom_options:
        attributes["custom_options"] = ir.tensor(np.frombuffer(operator.custom_options, np.uint8))
    op = re.sub(r"\W", "_", operator.kind, flags=re.ASCII)
    step.graph.append(DraftNode(op, step.name, inputs, outputs, attributes, DOMAIN))
    scope.conversion.kept.append(
        KeptOperator(operator.kind, step.name, reason, tuple(sizes), depends_on_data)
    )


def _may_be_wrong(result: TfliteTensor, size: DataSize | None) -> bool:
    if size is None:
        return not result.shape or bool(result.dynamic_axes)
    return size.basis in (ShapeBasis.BOUND, ShapeBasis.OPEN)


def declared(graph: DraftGraph, tensor: TfliteTensor, shape: Shape) -> ConvertedOperand:
    """Create an operand of a tensor's declared type, for a model input or an unconverted node's output."""
    is_complex = tensor.dtype in COMPLEX_PARTS
    value = DraftValue(
        tensor.name, COMPLEX_PARTS.get(tensor.dtype, tensor.dtype), (*shape, 2) if is_complex else shape
    )
    return ConvertedOperand(graph, value, file_order(len(value.shape)), tensor.quantisation, None, is_complex)


def notes_on(kept: Sequence[KeptOperator]) -> list[str]:
    """Return one note per kind of unconverted operator, saying that no NPU runs it and why."""
    notes = []
    for kind in dict.fromkeys(one.kind for one in kept):
        alike = [one for one in kept if one.kind == kind]
        reasons = {one.name: one.reason for one in alike}
        is_as_declared = all(size.basis is ShapeBasis.DECLARED for one in alike for size in one.sizes)
        shapes = " with the shapes that the file gives" if is_as_declared else ""
        names = [f"'{name}'" for name in reasons]
        more = len(names) - _MAX_NAMES_SHOWN
        shown = ", ".join(names[:_MAX_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
        notes.append(f"{kind} ({shown}) is left to a CPU{shapes}, because {next(iter(reasons.values()))}.")
    return notes


def _detection_shapes(step: ConversionStep) -> list[Shape] | None:
    """Return the shapes of TFLite_Detection_PostProcess's outputs: boxes, classes, scores and their count.

    Files seldom declare these shapes, so they are computed from the operator's options. Return None if the
    options can't be read.
    """
    try:
        options = flexbuffers.GetRoot(step.operator.custom_options).AsMap
        count = options["max_detections"].AsInt * options["max_classes_per_detection"].AsInt
    except (KeyError, IndexError, TypeError, ValueError, AssertionError, struct.error):
        return None
    batch = step.operand().shape[0]
    return [(batch, count, 4), (batch, count), (batch, count), (batch,)]
