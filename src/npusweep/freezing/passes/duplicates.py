"""Common subexpression elimination: merge equal weights, and nodes that compute the same thing."""

from collections import Counter
from collections.abc import Hashable, Set
from typing import TypeAlias

import onnx_ir as ir

from npusweep.freezing import weights
from npusweep.freezing.editor import Editor
from npusweep.freezing.graph_queries import is_deterministic, is_literal, is_stand_in, is_used
from npusweep.freezing.narrow_types import belongs_to_a_group
from npusweep.operators.entry import Trait
from npusweep.operators.table import operators_with
from npusweep.shapes.facts import Fact
from npusweep.shapes.onnx_values import subgraphs

_COMMUTATIVE = operators_with(Trait.COMMUTES)
_SAMPLED_ELEMENTS = 64

# What has been seen so far, by a cheap key. Only those with the same key are compared in full.
_Tensors: TypeAlias = dict[Hashable, tuple[ir.Value, ...]]
_Nodes: TypeAlias = dict[Hashable, tuple[ir.Node, ...]]


def merge_duplicates(editor: Editor) -> None:
    # Sampling a weight copies it. One whose type and shape are unique has no duplicate, so it is skipped.
    shapes = Counter(fact[:2] for value, fact in editor.inference.facts.items() if _is_large(value, fact))
    _merge(editor, editor.model.graph, {}, {}, {kind for kind, count in shapes.items() if count == 1})


def _is_large(value: ir.Value, fact: Fact) -> bool:
    return fact.content is None and value.graph is not None and is_literal(value)


def _merge(editor: Editor, graph: ir.Graph, tensors: _Tensors, nodes: _Nodes, lone: Set[Hashable]) -> None:
    for value in list(graph.initializers.values()):
        _merge_tensor(editor, value, tensors, lone)
    for node in graph:
        if node.op_type == "Constant":
            _merge_tensor(editor, node.outputs[0], tensors, lone)
        elif is_deterministic(node):
            _merge_node(editor, node, nodes)
        else:
            for body in subgraphs(node):
                # A body may reuse what came before it, but nothing outside may reuse what is in the body.
                _merge(editor, body, dict(tensors), dict(nodes), lone)


def _merge_tensor(editor: Editor, value: ir.Value, seen: _Tensors, lone: Set[Hashable]) -> None:
    tensor, fact = weights.tensor_of(value), editor.fact(value)
    if tensor is None or value.is_graph_output() or fact.dtype in (None, ir.DataType.STRING):
        return
    sampled = False
    if fact.array is not None:
        mark: Hashable = fact.array.tobytes()
    elif isinstance(tensor, ir.ExternalTensor):
        mark = (tensor.path, tensor.offset)
    elif weights.is_unread(tensor) or fact[:2] in lone:
        return
    else:
        mark, sampled = _sample(editor, value, tensor), True
    if _is_quantised_stand_in(fact, mark):
        return
    key = (fact.dtype, fact.shape, mark)
    for earlier in seen.get(key, ()):
        other = None if earlier.graph is None else weights.tensor_of(earlier)
        if other is None or editor.annotations.conflict(value, earlier):
            continue
        if not sampled or other.tobytes() == tensor.tobytes():
            editor.replace(value, earlier)
            return
    seen[key] = (*seen.get(key, ()), value)


def _is_quantised_stand_in(fact: Fact, mark: Hashable) -> bool:
    """Whether it is a matrix or kernel of one repeated byte.

    A quantiser makes the same integers of any uniform weights. Merging those would merge the layers that
    read them, such as the three projections of an attention, which real weights would never allow.
    """
    is_weight = fact.dtype is not None and fact.dtype.bitwidth <= 8 and len(fact.shape or ()) >= 2
    return is_weight and fact.dtype != ir.DataType.BOOL and isinstance(mark, bytes) and len(set(mark)) == 1


def _sample(editor: Editor, value: ir.Value, tensor: ir.TensorProtocol) -> bytes:
    """A few elements from all over a tensor: enough to tell nearly all weights apart."""
    if value not in editor.samples:
        editor.samples[value] = tensor.numpy().flat[:: tensor.size // _SAMPLED_ELEMENTS + 1].tobytes()
    return editor.samples[value]


def _merge_node(editor: Editor, node: ir.Node, seen: _Nodes) -> None:
    if node.op_type == "Identity" or is_stand_in(node):
        return
    key = (node.op_type, frozenset(node.inputs) if node.op_type in _COMMUTATIVE else tuple(node.inputs))
    alike = seen.get(key, ())
    for earlier in alike:
        if earlier.graph is not None and _settings(earlier) == _settings(node):
            # Merging must not make two quantised groups overlap, or give one tensor two scales.
            if belongs_to_a_group(node):
                return
            if belongs_to_a_group(earlier) or any(
                map(editor.annotations.conflict, node.outputs, earlier.outputs)
            ):
                continue
            for old, new in zip(node.outputs, earlier.outputs, strict=True):
                if is_used(old):
                    editor.replace(old, new)
            return
    seen[key] = (*alike, node)


def _settings(node: ir.Node) -> object:
    """What two nodes with the same operator and inputs can still differ in."""
    attributes = {name: _attribute_key(found) for name, found in node.attributes.data.items()}
    return attributes, [bool(value.name) for value in node.outputs]


def _attribute_key(attribute: ir.Attr) -> Hashable:
    if attribute.type is ir.AttributeType.TENSOR:
        tensor = attribute.value
        return (tensor.dtype, tensor.shape.numpy(), tensor.tobytes())
    if attribute.type in (ir.AttributeType.TENSORS, ir.AttributeType.SPARSE_TENSOR):
        return id(attribute)
    # As text, 0.0 and -0.0 differ.
    return repr(attribute.value)
