"""Measure data-dependent sizes by converting the TFLite file once more for one sample input.

When an operator needs a value that is known only at run time, the graph built so far is run in onnxruntime,
and the value becomes a constant. The resulting graph is valid only for that sample, so only its shapes are
kept.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from math import prod

import numpy as np
import onnx_ir as ir

from npusweep.frontend.tflite.axis_order import file_order
from npusweep.frontend.tflite.contents import ABSENT, Contents, Shape, TfliteTensor
from npusweep.frontend.tflite.conversion import convert_graph
from npusweep.frontend.tflite.converters.table import CONVERTERS
from npusweep.frontend.tflite.data_sizes import GivenSizes
from npusweep.frontend.tflite.failures import RunTimeSizeError
from npusweep.frontend.tflite.onnx_graph import DraftGraph, DraftNode, DraftValue, constant
from npusweep.frontend.tflite.onnx_writer import onnx_model
from npusweep.frontend.tflite.size_limits import FileLimits
from npusweep.frontend.tflite.step import ConversionStep, Converter
from npusweep.ir.shapes.facts import NumpyArray
from npusweep.ir.shapes.sessions import CannotRunError, open_session


@dataclass
class SampledSizes:
    """The tensor shapes that were measured by running the model on one sample input, `feed`."""

    feed: Mapping[str, NumpyArray]
    # The shape of each tensor. A tensor that an unrolled loop produces several times has its largest shape
    # here.
    shapes: dict[TfliteTensor, Shape] = field(default_factory=dict)
    # Why a tensor's size could not be measured, by the tensor's name.
    obstacles: dict[str, str] = field(default_factory=dict)
    # The total number of elements in all computed tensors. The sample with the largest total is the one used.
    elements: int = 0


def measure(
    contents: Contents, input_shapes: Sequence[Shape], limits: FileLimits, feed: Mapping[str, NumpyArray]
) -> SampledSizes:
    """Measure the shapes on one sample. Raise `ModelError` if an operator can't take the resulting sizes."""
    measurement = SampledSizes(feed)
    converters = {
        kind: partial(_convert_for_sample, converter, measurement)
        for kind, converter in (CONVERTERS | _ON_KNOWN_VALUES).items()
    }
    graph = convert_graph(contents, input_shapes, limits, GivenSizes(), converters).main
    measurement.elements = sum(prod(value.shape) for node in graph.nodes for value in node.outputs)
    return measurement


def _convert_for_sample(converter: Converter, measurement: SampledSizes, step: ConversionStep) -> None:
    """Convert one operator, evaluating its inputs on the sample if needed, and record its output shapes.

    Shapes are recorded even if no evaluation was needed, because they may depend on a value that was
    evaluated for an earlier operator.
    """
    results = {
        index: step.scope.subgraph.tensors[index] for index in step.operator.outputs if index != ABSENT
    }
    try:
        converter(step)
        if step.scope.conversion.has_guessed:
            return
    except RunTimeSizeError:
        try:
            _fix_inputs(step, measurement.feed)
            converter(step)
        except CannotRunError as error:
            measurement.obstacles.update((result.name, str(error)) for result in results.values())
            raise RunTimeSizeError(str(error)) from None
    for index in results.keys() & step.scope.operands.keys():
        result, shape = results[index], step.scope.operands[index].shape
        measurement.shapes[result] = max(shape, measurement.shapes.get(result, shape), key=prod)


def _fix_inputs(step: ConversionStep, feed: Mapping[str, NumpyArray]) -> None:
    """Replace the operator's inputs by their values on the sample."""
    if step.graph is not step.scope.conversion.main:
        raise CannotRunError("it is made inside an IF or a WHILE")
    operands = {index: step.scope.operand(index) for index in step.operator.inputs if index != ABSENT}
    unknown = {index: operand for index, operand in operands.items() if operand.content is None}
    values = [operand.stored() for operand in unknown.values()]
    for (index, operand), content in zip(unknown.items(), _evaluated(step.graph, values, feed), strict=True):
        value = constant(content, operand.value.name)
        step.scope.operands[index] = replace(operand, value=value, order=file_order(operand.rank))


def _evaluated(
    graph: DraftGraph, values: Sequence[DraftValue], feed: Mapping[str, NumpyArray]
) -> list[NumpyArray]:
    """Compute `values` on the sample in onnxruntime, running only the nodes that they depend on."""
    if not values:
        return []
    needed, nodes = set(values), []
    for node in reversed(graph.nodes):
        if not needed.isdisjoint(node.outputs):
            if node.domain:
                raise CannotRunError(f"it follows {node.op} '{node.name}', which onnxruntime can't run")
            nodes.append(node)
            needed |= _read_by(node)
    inputs = [value for value in graph.inputs if value in needed]
    if lacking := [value.name for value in inputs if value.name not in feed]:
        raise CannotRunError(f"it depends on the variable '{lacking[0]}'")
    copies = [
        DraftNode("Identity", "result", [one], [DraftValue("result", one.dtype, ())], {}) for one in values
    ]
    outputs = [copy.outputs[0] for copy in copies]
    model = onnx_model(
        DraftGraph(graph.opset, graph.limits, inputs, [*nodes[::-1], *copies], outputs), "sizes"
    )
    for result in (result for written in model.graph for result in written.outputs):
        result.shape = None  # leave the shapes to onnxruntime, since some are not known yet
    arrays = {
        written.name or "": feed[value.name]
        for written, value in zip(model.graph.inputs, inputs, strict=True)
    }
    return open_session(ir.to_proto(model).SerializeToString())(arrays)


def _read_by(node: DraftNode) -> set[DraftValue]:
    """Return the values that a node reads, including those read by nodes in its subgraphs."""
    bodies = [body for body in node.attributes.values() if isinstance(body, DraftGraph)]
    inner = (value for body in bodies for one in body.nodes for value in _read_by(one))
    return {*filter(None, node.inputs), *inner}


def _write_known(step: ConversionStep, results: Sequence[NumpyArray]) -> None:
    for at, content in enumerate(results):
        step.write(constant(content, step.name), at=at)


def _unique(step: ConversionStep) -> None:
    """Evaluate UNIQUE on a constant input. TFLite lists the values in order of first occurrence."""
    stored = step.known(0)
    _, firsts, places = np.unique(stored, return_index=True, return_inverse=True)
    order = np.argsort(firsts)
    step.bind(replace(step.operand(), value=constant(stored[firsts[order]], step.name)))
    step.write(constant(np.argsort(order)[places], step.name), at=1)


def _suppress(step: ConversionStep) -> None:
    boxes, scores, limit, overlap, least_score = (step.known(at) for at in range(5))
    if step.has(5) and step.known(5).item():
        raise CannotRunError("onnxruntime has no soft NON_MAX_SUPPRESSION")
    operands = (boxes[None], scores[None, None], limit.astype(np.int64), overlap, least_score)
    found = DraftValue(step.name, ir.DataType.INT64, ())
    node = DraftNode("NonMaxSuppression", step.name, [constant(one) for one in operands], [found], {})
    [selected] = _evaluated(DraftGraph(step.graph.opset, step.graph.limits, nodes=[node]), [found], {})
    indices = selected[:, 2]
    step.graph.limits.count_expansion(8 * int(limit.item()), f"the result of '{step.name}'")
    lists = [indices, scores[indices]][: len(step.operator.outputs) - 1]
    padded = [np.pad(one, (0, int(limit.item()) - len(one))) for one in lists]
    _write_known(step, [*padded, np.array(len(indices))])


# These operators have no ordinary converter, because their output sizes always depend on the data. While
# measuring a sample, they are evaluated on their known inputs instead.
_ON_KNOWN_VALUES: dict[str, Converter] = {
    "NON_MAX_SUPPRESSION_V4": _suppress,
    "NON_MAX_SUPPRESSION_V5": _suppress,
    "UNIQUE": _unique,
    "WHERE": lambda step: _write_known(step, [np.argwhere(step.known(0))]),
}
