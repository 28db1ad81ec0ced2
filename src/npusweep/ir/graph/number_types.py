"""Work out how a graph is quantised from the types of its tensors. Types have their NumPy names."""

from collections.abc import Sequence

from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor, bits_of
from npusweep.ir.operators import kinds

# Nodes of these categories pass their input values on unchanged.
_COPIES = ("view", "movement")
# Nodes of these categories may lie between a layer and its QuantizeLinear. A compiler folds them into the
# layer.
_BEFORE_ROUNDING = (*_COPIES, "activation", "elementwise")


def is_quantised(dtype: str | None) -> bool:
    """Return whether the type is an integer of up to 16 bits, or a float of up to 8 bits."""
    if dtype is None or not ("int" in dtype or "float" in dtype):
        return False
    return bits_of(dtype) <= (16 if "int" in dtype else 8)


def is_half(dtype: str | None) -> bool:
    return dtype in ("float16", "bfloat16")


def is_number(dtype: str) -> bool:
    """Return whether a precision applies to tensors of this type. None applies to indices or strings."""
    return "float" in dtype or dtype == "bool" or is_quantised(dtype)


def weights_among(node: ComputeNode, inputs: Sequence[Tensor]) -> Tensor | None:
    """Return the constant operand of a convolution, a matrix product or a recurrent cell, if it has one."""
    if isinstance(node.kind, kinds.MatMul):
        operands = inputs[:2]
    else:
        operands = inputs[1:2] if isinstance(node.kind, kinds.Convolution | kinds.Recurrent) else ()
    return next((tensor for tensor in operands if tensor.constant), None)


def quantised_types(graph: ComputeGraph) -> dict[str, str]:
    """Return the quantised type of each activation that is float only because of ONNX's QDQ form, by name.

    A quantised layer reads from a DequantizeLinear and writes to a QuantizeLinear. A device runs the three as
    one, so the floats between them never exist.
    """
    tensors = graph.tensors
    if not any(is_quantised(tensor.dtype) and not tensor.constant for tensor in tensors.values()):
        return {}
    types: dict[str, str] = {}

    def only_input(node: ComputeNode) -> Tensor | None:
        variable = [tensor for tensor in graph.inputs_of(node) if not tensor.constant]
        return variable[0] if len(variable) == 1 and node.outputs else None

    def hand_on(source: Tensor, target: Tensor) -> None:
        dtype = types.get(source.name, source.dtype)
        if is_quantised(dtype) and "float" in target.dtype and not is_quantised(target.dtype):
            types.setdefault(target.name, dtype)

    for node in graph.nodes:
        if node.kind.category in _COPIES and (source := only_input(node)):
            for result in node.outputs:
                hand_on(source, result)
    for node in reversed(graph.nodes):
        if node.kind.category in _BEFORE_ROUNDING and (source := only_input(node)):
            hand_on(node.outputs[0], source)
    return types
