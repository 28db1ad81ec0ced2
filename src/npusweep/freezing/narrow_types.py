"""How a file keeps its numbers narrow, which freezing must not undo.

A quantised group is an operator, perhaps with an activation, between DequantizeLinear and QuantizeLinear
nodes. A compiler turns each group into one integer kernel, so no two groups may share a node.

A half-precision weight is stored in 16 bits behind a Cast to float32. Folding that would double it.
"""

import onnx_ir as ir

from npusweep.freezing.graph_queries import WEIGHT_READERS, producer
from npusweep.freezing.weights import tensor_of
from npusweep.graph.node_names import operator_name
from npusweep.operators.entry import Trait
from npusweep.operators.table import CATEGORY_OF, entry_of, operators_with, plain_operator
from npusweep.shapes.facts import attribute

_HALF_PRECISION = (ir.DataType.FLOAT16, ir.DataType.BFLOAT16)
# They rearrange their first input into their only output, so they can be done before a Cast just as well.
REARRANGING_ONE = operators_with(Trait.REARRANGES) - {"Concat", "Split"}
# Which inputs can hold weights, by the category of their reader.
_WEIGHT_INPUTS: dict[str | None, tuple[int, ...]] = {"matmul": (0, 1), "recurrent": (1, 2)}


def _plain_name(node: ir.Node) -> str:
    return plain_operator(operator_name(node))


def is_quantised_after(node: ir.Node) -> bool:
    """Whether a QuantizeLinear reads the node's result, at once or after an activation."""
    readers = [reader for value in node.outputs for reader in value.consumers()]
    activations = [reader for reader in readers if CATEGORY_OF.get(operator_name(reader)) == "activation"]
    readers += [reader for activation in activations for reader in activation.outputs[0].consumers()]
    return any(_plain_name(reader) == "QuantizeLinear" for reader in readers)


def is_dequantised_before(node: ir.Node) -> bool:
    sources = [value.producer() for value in node.inputs if value is not None]
    return any(source is not None and _plain_name(source) == "DequantizeLinear" for source in sources)


def belongs_to_a_group(node: ir.Node) -> bool:
    return _plain_name(node) in ("DequantizeLinear", "QuantizeLinear") or is_quantised_after(node)


def is_half_precision_weight(value: ir.Value | None) -> bool:
    """Whether `value` is a stored 16-bit matrix or kernel, cast to float32 for a layer that has weights."""
    cast = producer(value, "Cast")
    if cast is None or attribute(cast, "to") != ir.DataType.FLOAT:
        return False
    tensor = tensor_of(cast.inputs[0])
    if tensor is None or tensor.dtype not in _HALF_PRECISION or len(tensor.shape) < 2:
        return False
    pending = list(cast.outputs)
    while pending:
        for reader, index in pending.pop().uses():
            if _reads_as_weights(reader, index):
                return True
            if index == 0 and operator_name(reader) in REARRANGING_ONE:
                pending += reader.outputs
    return False


def _reads_as_weights(reader: ir.Node, index: int) -> bool:
    op = _plain_name(reader)
    if Trait.LOOKS_UP in entry_of(op).traits:
        return index == 0
    return op == "Einsum" or (op in WEIGHT_READERS and index in _WEIGHT_INPUTS.get(CATEGORY_OF.get(op), (1,)))
