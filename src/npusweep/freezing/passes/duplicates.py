"""Merging equal weights, and nodes that compute the same thing."""

from collections.abc import Hashable

import onnx_ir as ir

from npusweep.freezing import weights
from npusweep.freezing.editor import Editor
from npusweep.freezing.structure import is_deterministic, is_stand_in, is_used
from npusweep.shapes.facts import subgraphs

_COMMUTATIVE = frozenset({"Add", "And", "Equal", "Mul", "Or", "Xor"})
_SAMPLED_ELEMENTS = 64


def merge_duplicates(editor: Editor) -> None:
    _merge(editor, editor.model.graph, {}, {})


def _merge(
    editor: Editor,
    graph: ir.Graph,
    tensors: dict[Hashable, tuple[ir.Value, ...]],
    nodes: dict[Hashable, ir.Node],
) -> None:
    for value in list(graph.initializers.values()):
        _merge_tensor(editor, value, tensors)
    for node in graph:
        if node.op_type == "Constant":
            _merge_tensor(editor, node.outputs[0], tensors)
        elif is_deterministic(node):
            _merge_node(editor, node, nodes)
        else:
            for body in subgraphs(node):
                # A body sees what came before its owner; what it adds is its own.
                _merge(editor, body, dict(tensors), dict(nodes))


def _merge_tensor(editor: Editor, value: ir.Value, seen: dict[Hashable, tuple[ir.Value, ...]]) -> None:
    tensor = weights.tensor_of(value)
    if tensor is None or value.is_graph_output() or tensor.dtype == ir.DataType.STRING:
        return
    fact = editor.fact(value)
    sampled = False
    if fact.array is not None:
        mark: Hashable = fact.array.tobytes()
    elif isinstance(tensor, ir.ExternalTensor):
        mark = (tensor.path, tensor.offset)
    elif weights.is_unread(tensor):
        return
    else:
        mark, sampled = _sample(editor, value, tensor), True
    key = (fact.dtype, fact.shape, mark)
    for earlier in seen.get(key, ()):
        other = None if earlier.graph is None else weights.tensor_of(earlier)
        if other is not None and (not sampled or other.tobytes() == tensor.tobytes()):
            editor.replace(value, earlier)
            return
    seen[key] = (*seen.get(key, ()), value)


def _sample(editor: Editor, value: ir.Value, tensor: ir.TensorProtocol) -> bytes:
    """A few elements from all over a tensor: enough to tell nearly all weights apart."""
    if value not in editor.samples:
        editor.samples[value] = tensor.numpy().flat[:: tensor.size // _SAMPLED_ELEMENTS + 1].tobytes()
    return editor.samples[value]


def _merge_node(editor: Editor, node: ir.Node, seen: dict[Hashable, ir.Node]) -> None:
    if is_stand_in(node) or node.op_type == "Identity":
        return
    inputs = frozenset(node.inputs) if node.op_type in _COMMUTATIVE else tuple(node.inputs)
    attributes = frozenset((name, _attribute_key(found)) for name, found in node.attributes.items())
    outputs = tuple(bool(value.name) for value in node.outputs)
    earlier = seen.setdefault((node.op_type, inputs, attributes, outputs), node)
    if earlier is not node and earlier.graph is not None:
        for old, new in zip(node.outputs, earlier.outputs, strict=True):
            if is_used(old):
                editor.replace(old, new)


def _attribute_key(attribute: ir.Attr) -> Hashable:
    if attribute.type is ir.AttributeType.TENSOR:
        tensor = attribute.value
        return (tensor.dtype, tensor.shape.numpy(), tensor.tobytes())
    if attribute.type in (ir.AttributeType.TENSORS, ir.AttributeType.SPARSE_TENSOR):
        return id(attribute)
    # As text, 0.0 and -0.0 differ.
    return repr(attribute.value)
