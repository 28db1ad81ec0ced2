"""Common subexpression elimination: merge equal weights, and nodes that compute the same thing."""

from collections import ChainMap, Counter
from collections.abc import Hashable, MutableMapping, Set
from typing import TypeAlias

import onnx_ir as ir

from npusweep.frontend.freezing import weights
from npusweep.frontend.freezing.editor import Editor
from npusweep.frontend.freezing.graph_queries import FILLS, is_deterministic, is_literal, is_stand_in, is_used
from npusweep.frontend.freezing.narrow_types import belongs_to_a_group
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with
from npusweep.ir.shapes.facts import Fact
from npusweep.ir.shapes.onnx_values import subgraphs

_COMMUTATIVE = operators_with(Trait.COMMUTES)
_SAMPLED_ELEMENTS = 64
_NOT_NUMBERS = (None, ir.DataType.STRING)

# The constants and nodes seen so far, by a key that is cheap to compute. Only entries with the same key are
# compared in full.
_SeenTensors: TypeAlias = MutableMapping[Hashable, tuple[ir.Value, ...]]
_SeenNodes: TypeAlias = MutableMapping[Hashable, tuple[ir.Node, ...]]


def merge_duplicates(editor: Editor) -> None:
    # Sampling a weight copies it. One whose type and shape are unique has no duplicate, so it is skipped.
    stored = [value for graph in editor.graphs() for value in graph.initializers.values()]
    stored += [node.outputs[0] for node in editor.nodes() if node.op_type == "Constant"]
    shapes = Counter(
        fact[:2] for value in stored if (fact := editor.fact(value)).content is None and is_literal(value)
    )
    _merge(editor, editor.model.graph, {}, {}, {kind for kind, count in shapes.items() if count == 1})


def _merge(
    editor: Editor, graph: ir.Graph, tensors: _SeenTensors, nodes: _SeenNodes, lone: Set[Hashable]
) -> None:
    for value in list(graph.initializers.values()):
        _merge_tensor(editor, value, tensors, lone)
    for node in graph:
        if node.op_type == "Constant":
            _merge_tensor(editor, node.outputs[0], tensors, lone)
        elif is_deterministic(node):
            _merge_node(editor, node, nodes)
        else:
            for body in subgraphs(node):
                # A subgraph may reuse earlier values of the outer graph, but the outer graph can't use the
                # subgraph's values.
                _merge(editor, body, ChainMap({}, tensors), ChainMap({}, nodes), lone)


def _merge_tensor(editor: Editor, value: ir.Value, seen: _SeenTensors, lone: Set[Hashable]) -> None:
    tensor, fact = weights.tensor_of(value), editor.fact(value)
    if tensor is None or value.is_graph_output() or fact.dtype in _NOT_NUMBERS:
        return
    sampled = False
    if (array := fact.array) is not None:
        mark: Hashable = array.tobytes()
    elif weights.is_unread(tensor) and isinstance(tensor, ir.ExternalTensor):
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
    """Return whether a constant is a quantised matrix or kernel that consists of one repeated byte.

    Quantising any uniform placeholder weights gives the same integers. Merging such weights would also merge
    the layers that read them, such as an attention's three projections, which trained weights would not
    allow.
    """
    is_weight = len(fact.shape or ()) >= 2 and fact.dtype is not None and fact.dtype.bitwidth <= 8
    return is_weight and fact.dtype != ir.DataType.BOOL and isinstance(mark, bytes) and len(set(mark)) == 1


def _sample(editor: Editor, value: ir.Value, tensor: ir.TensorProtocol) -> bytes:
    """Return a few evenly spaced elements of a tensor, which are enough to tell nearly all weights apart."""
    if value not in editor.samples:
        editor.samples[value] = tensor.numpy().flat[:: tensor.size // _SAMPLED_ELEMENTS + 1].tobytes()
    return editor.samples[value]


def _merge_node(editor: Editor, node: ir.Node, seen: _SeenNodes) -> None:
    op = node.op_type
    if op == "Identity" or (op in FILLS and is_stand_in(node)):
        return
    key = (op, frozenset(node.inputs) if op in _COMMUTATIVE else tuple(node.inputs))
    if (first := seen.get(key)) is None:
        seen[key] = (node,)
        return
    # Attributes are read only when a second node has the same operator and inputs, because that is rare.
    if first:
        seen[key, _settings(first[0])], seen[key] = first, ()
    full_key = key, _settings(node)
    alike = seen.get(full_key, ())
    for earlier in alike:
        if earlier.graph is not None:
            # Merging must not make two quantised groups overlap, or give one tensor two scales.
            if belongs_to_a_group(node):
                return
            if _is_in_a_group(editor, earlier) or any(
                map(editor.annotations.conflict, node.outputs, earlier.outputs)
            ):
                continue
            for old, new in zip(node.outputs, earlier.outputs, strict=True):
                if is_used(old):
                    editor.replace(old, new)
            return
    seen[full_key] = (*alike, node)


def _is_in_a_group(editor: Editor, node: ir.Node) -> bool:
    """Return `belongs_to_a_group(node)`, cached for the pass.

    Each merge gives the node more consumers to examine, but no merge changes the answer.
    """
    answers: dict[ir.Node, bool] = editor.findings.setdefault(_is_in_a_group, {})
    if node not in answers:
        answers[node] = belongs_to_a_group(node)
    return answers[node]


def _settings(node: ir.Node) -> Hashable:
    """Return a key for the node's attributes and for which of its optional outputs it has."""
    attributes = frozenset((name, _attribute_key(found)) for name, found in node.attributes.data.items())
    return attributes, tuple(bool(value.name) for value in node.outputs)


def _attribute_key(attribute: ir.Attr) -> Hashable:
    if attribute.type is ir.AttributeType.TENSOR:
        tensor = attribute.value
        return (tensor.dtype, tensor.shape.numpy(), tensor.tobytes())
    if attribute.type in (ir.AttributeType.TENSORS, ir.AttributeType.SPARSE_TENSOR):
        return id(attribute)
    # Compare by repr, because 0.0 and -0.0 are equal as numbers but are different attributes.
    return repr(attribute.value)
