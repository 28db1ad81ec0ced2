"""An operator with no ONNX spelling stays one node, in a domain of its own, with the file's shapes."""

import re
import struct
from collections.abc import Sequence

import numpy as np
import onnx_ir as ir
from flatbuffers import flexbuffers

from npusweep.tflite.axis_order import file_order
from npusweep.tflite.contents import ABSENT, Shape, Tensor
from npusweep.tflite.onnx_graph import Graph, Node, Value
from npusweep.tflite.operand import Operand
from npusweep.tflite.step import COMPLEX_PARTS, Step

DOMAIN = "tflite"

_MAX_NAMES_SHOWN = 3


def keep_as_it_is(step: Step, reason: str) -> None:
    operator, scope = step.operator, step.scope
    tensors = {index: scope.subgraph.tensors[index] for index in operator.outputs if index != ABSENT}
    shapes = [_as_pinned(step, tensor) for tensor in tensors.values()]
    if operator.kind == "TFLite_Detection_PostProcess" and len(shapes) == 4:
        shapes = _detection_shapes(step) or shapes
    elif not all(shapes) or any(tensor.dynamic_axes for tensor in tensors.values()):
        scope.conversion.has_guessed = True
    for (index, tensor), shape in zip(tensors.items(), shapes, strict=True):
        scope.operands[index] = declared(step.graph, tensor, shape)

    operands = [step.operand(at) if step.has(at) else None for at in range(len(operator.inputs))]
    inputs = [None if one is None else one.as_in_file() for one in operands]
    # ONNX wants a result even of an operator that only has an effect.
    outputs = [scope.operands[index].value for index in tensors] or [Value(step.name, ir.DataType.BOOL, (0,))]
    if not tensors:
        step.graph.effects += outputs
    attributes: dict[str, object] = {
        name: value for name, value in operator.options.items() if isinstance(value, int | float | str)
    }
    if operator.custom_options:
        attributes["custom_options"] = ir.tensor(np.frombuffer(operator.custom_options, np.uint8))
    op = re.sub(r"\W", "_", operator.kind, flags=re.ASCII)
    step.graph.append(Node(op, step.name, inputs, outputs, attributes, DOMAIN))
    scope.conversion.kept.append((operator.kind, step.name, reason))


def _as_pinned(step: Step, result: Tensor) -> Shape:
    """A dynamic size is only a placeholder in the file. It grows as the same axis of an input has grown."""
    shape = list(result.shape)
    for at in reversed([at for at in range(len(step.operator.inputs)) if step.has(at)]):
        source, actual = step.scope.subgraph.tensors[step.operator.inputs[at]], step.operand(at).shape
        for axis in set(source.dynamic_axes) & set(result.dynamic_axes):
            is_same_axis = axis == 0 or len(source.shape) == len(shape)
            if is_same_axis and len(actual) == len(source.shape) and source.shape[axis]:
                shape[axis] = result.shape[axis] * actual[axis] // source.shape[axis]
    return tuple(shape)


def declared(graph: Graph, tensor: Tensor, shape: Shape) -> Operand:
    """A new value of a tensor's declared type, for an input or for a result that can't be inferred."""
    is_complex = tensor.dtype in COMPLEX_PARTS
    value = Value(
        tensor.name, COMPLEX_PARTS.get(tensor.dtype, tensor.dtype), (*shape, 2) if is_complex else shape
    )
    return Operand(graph, value, file_order(len(value.shape)), tensor.quantisation, None, is_complex)


def notes_on(kept: Sequence[tuple[str, str, str]]) -> list[str]:
    """One for each kind of operator, with the first reason that it had."""
    notes = []
    for kind in dict.fromkeys(kind for kind, _, _ in kept):
        reasons = {name: reason for other, name, reason in kept if other == kind}
        names = [f"'{name}'" for name in reasons]
        more = len(names) - _MAX_NAMES_SHOWN
        shown = ", ".join(names[:_MAX_NAMES_SHOWN]) + (f" and {more} more" if more > 0 else "")
        notes.append(
            f"{kind} ({shown}) runs on the host with the shapes that the file gives, "
            f"because {next(iter(reasons.values()))}."
        )
    return notes


def _detection_shapes(step: Step) -> list[Shape] | None:
    """Boxes, classes, scores and their number. Files seldom declare these, but the options fix them."""
    try:
        options = flexbuffers.GetRoot(step.operator.custom_options).AsMap
        count = options["max_detections"].AsInt * options["max_classes_per_detection"].AsInt
    except (KeyError, IndexError, TypeError, ValueError, AssertionError, struct.error):
        return None
    batch = step.operand().shape[0]
    return [(batch, count, 4), (batch, count), (batch, count), (batch,)]
