"""Decide whether a dynamic leading dimension is a length or a batch, from what the graph does along it.

Loading needs the answer before full shape inference can run, so shapes are propagated here with only the
operators' own shape rules. If those rules lose track of the dimension, it is not reported as a length.
"""

from collections.abc import Iterator, Mapping

import onnx_ir as ir

from npusweep.ir.operators.arithmetic import reduced_axes
from npusweep.ir.operators.entry import Operator, Trait
from npusweep.ir.operators.table import OPERATORS
from npusweep.ir.shapes import dims
from npusweep.ir.shapes.facts import UNKNOWN, Call, Fact, NotKnownError
from npusweep.ir.shapes.onnx_definitions import REFUSALS, infer_from_schema
from npusweep.ir.shapes.onnx_values import tensor_fact

# The errors on which a node is skipped. A node that is really invalid is reported later, once the sizes are
# fixed.
_NO_ANSWER = (NotKnownError, ArithmeticError, AttributeError, LookupError, TypeError, ValueError, *REFUSALS)


def lengths_among(model: ir.Model, shapes: Mapping[str, dims.SymbolicShape]) -> set[str]:
    """Return the names of the input dimensions along which a node convolves, pools, reduces or recurs."""
    graph = model.graph
    facts = {value: Fact(value.dtype, shapes.get(value.name or "")) for value in graph.inputs}
    for value in graph.initializers.values():
        if value.const_value is not None:
            facts[value] = tensor_fact(value.const_value)
    lengths: set[str] = set()
    for node in graph:
        if node.domain or (entry := OPERATORS.get(node.op_type)) is None or entry.bodies is not None:
            continue
        inputs = [None if value is None else facts.get(value, UNKNOWN) for value in node.inputs]
        call = Call(node, model.opset_imports.get("", 0), inputs)
        try:
            for size in _combined_sizes(call, entry):
                lengths.update(size.names if isinstance(size, dims.Symbol) else ())
            facts.update(zip(node.outputs, (entry.shape or infer_from_schema)(call), strict=False))
        except _NO_ANSWER:
            continue
    return lengths


def _combined_sizes(call: Call, entry: Operator) -> Iterator[dims.Dim]:
    """Yield the size of each axis of the node's first input along which the node combines elements."""
    if entry.category == "convolution":
        yield from (size for size, taps in zip(call.shape()[2:], call.shape(1)[2:], strict=True) if taps != 1)
    elif entry.category == "pooling":
        window = call.attribute("kernel_shape") or call.shape()[2:]
        yield from (size for size, taps in zip(call.shape()[2:], window, strict=True) if taps != 1)
    elif entry.category == "recurrent":
        yield call.shape()[call.attribute("layout", 0)]
    elif call.node.op_type == "MatMul":
        yield call.shape()[-1]
    elif Trait.REDUCES in entry.traits:
        # Count only a reduction over a single axis that leaves other axes. A loss, a tensor's range and batch
        # statistics do reduce over the batch, but together with other axes.
        sizes = [call.shape()[axis] for axis in reduced_axes(call) if call.shape()[axis] != 1]
        if len(sizes) == 1 and dims.product(call.shape()) != sizes[0]:
            yield sizes[0]
