"""Recognise the quantised and half-precision parts of a model, which freezing must preserve.

A quantised group is an operator, perhaps with an activation, between DequantizeLinear and QuantizeLinear
nodes. A compiler turns each group into one integer kernel, so no two groups may share a node.

A half-precision weight is stored in 16 bits and read through a Cast to float32. Folding the Cast would double
the weight's size.
"""

import numpy as np
import onnx_ir as ir

from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import WEIGHT_READERS, producer
from npusweep.frontend.freezing.weights import tensor_of
from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import CATEGORY_OF, entry_of, operators_with, plain_operator
from npusweep.ir.shapes.facts import NumpyArray, attribute

_HALF_PRECISION = (ir.DataType.FLOAT16, ir.DataType.BFLOAT16)
# These operators only rearrange their first input into a single output, so they can be moved before a Cast.
REARRANGING_ONE = operators_with(Trait.REARRANGES) - {"Concat", "Split"}
# The positions of the inputs that can hold weights, by operator category. The default is input 1.
_WEIGHT_INPUTS: dict[str | None, tuple[int, ...]] = {"matmul": (0, 1), "recurrent": (1, 2)}


def _plain_name(node: ir.Node) -> str:
    return plain_operator(operator_name(node))


def is_quantiser(node: ir.Node) -> bool:
    return node.op_type == "QuantizeLinear" == _plain_name(node)


def is_dequantiser(node: ir.Node) -> bool:
    return node.op_type == "DequantizeLinear" == _plain_name(node)


def dequantised(editor: Editor, value: ir.Value) -> NumpyArray | None:
    """Return the real values of a constant that a DequantizeLinear produces.

    Returns None for any other value, and for a constant that is too large to load or is quantised in blocks.
    """
    node, dtype = value.producer(), editor.fact(value).dtype
    if node is None or dtype is None or not is_dequantiser(node) or attribute(node, "block_size", 0):
        return None
    arrays = [editor.array(one) for one in node.inputs if one is not None]
    known = [array.astype(np.float64) for array in arrays if array is not None]
    if len(known) < len(arrays):
        return None
    integers, *parameters = known
    trailing = (1,) * (integers.ndim - 1 - attribute(node, "axis", 1) % max(integers.ndim, 1))
    scale, *zero_point = (one.reshape(-1, *trailing) if one.size > 1 else one.item() for one in parameters)
    return np.asarray((integers - sum(zero_point)) * scale).astype(dtype.numpy())


def is_quantised_after(node: ir.Node) -> bool:
    """Return whether a QuantizeLinear reads the node's output, directly or through an activation."""
    readers = [reader for value in node.outputs for reader in value.consumers()]
    activations = [reader for reader in readers if CATEGORY_OF.get(operator_name(reader)) == "activation"]
    readers += [reader for activation in activations for reader in activation.outputs[0].consumers()]
    return any(map(is_quantiser, readers))


def is_dequantised_before(node: ir.Node) -> bool:
    sources = [value.producer() for value in node.inputs if value is not None]
    return any(source is not None and is_dequantiser(source) for source in sources)


def belongs_to_a_group(node: ir.Node) -> bool:
    """Return whether the node is part of a quantised group (DequantizeLinear, operator, QuantizeLinear)."""
    return is_dequantiser(node) or is_quantiser(node) or is_quantised_after(node)


def is_half_precision_weight(value: ir.Value | None) -> bool:
    """Return whether `value` is a stored 16-bit matrix or kernel, cast to float32 as a layer's weights."""
    cast = producer(value, "Cast")
    if cast is None or attribute(cast, "to") != ir.DataType.FLOAT:
        return False
    tensor = tensor_of(cast.inputs[0])
    if tensor is None or tensor.dtype not in _HALF_PRECISION or len(tensor.shape) < 2:
        return False
    pending = list(cast.outputs)
    while pending:
        for reader, index in pending.pop().uses():
            if reads_as_weights(reader, index):
                return True
            if index == 0 and operator_name(reader) in REARRANGING_ONE:
                pending += reader.outputs
    return False


def reads_as_weights(reader: ir.Node, index: int) -> bool:
    op = _plain_name(reader)
    if Trait.LOOKS_UP in entry_of(op).traits:
        return index == 0
    return op == "Einsum" or (op in WEIGHT_READERS and index in _WEIGHT_INPUTS.get(CATEGORY_OF.get(op), (1,)))
