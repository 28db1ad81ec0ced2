"""Refuse a model that would have too many nodes, or nest too deeply, once its functions are inlined."""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import onnx
import onnx_ir as ir

from npusweep.errors import ModelError

MAX_NODES = 500_000
MAX_BODY_NESTING = 24  # levels of subgraphs; protobuf itself can parse only about 32
MAX_CALL_NESTING = 100

# The checks accept protos as well as onnx-ir objects, so that a file can be refused before the slow step of
# building its onnx-ir form.
_Node: TypeAlias = onnx.NodeProto | ir.Node
_Nodes: TypeAlias = Sequence[onnx.NodeProto] | Sequence[ir.Node]
_Attributes: TypeAlias = Sequence[onnx.AttributeProto] | Sequence[ir.Attr]
_FunctionId: TypeAlias = tuple[str, str, str]
_BODY_TYPES = frozenset({onnx.AttributeProto.GRAPH, onnx.AttributeProto.GRAPHS})


class _Function(NamedTuple):
    nodes: _Nodes
    defaults: _Attributes


class _InlinedSize(NamedTuple):
    nodes: int = 0
    body_nesting: int = 0
    call_nesting: int = 0
    # The number of copies that inlining makes of a subgraph which the caller passes to the function as an
    # attribute.
    body_copies: int = 0


def check_graph_size(model: onnx.ModelProto | ir.Model) -> None:
    """Raise `ModelError` if the model, with its functions inlined, would exceed a limit on size or nesting.

    The check takes time linear in the stored model, however large the inlined model would be.
    """
    if isinstance(model, ir.Model):
        functions = {
            key: _Function(item.graph, list(item.attributes.values()))
            for key, item in model.functions.items()
        }
        _SizeChecker(functions).check(model.graph)
    else:
        functions = {
            _identify(item.domain, item.name, item.overload): _Function(item.node, item.attribute_proto)
            for item in model.functions
        }
        _SizeChecker(functions).check(model.graph.node)


def too_deep(place: str) -> ModelError:
    return ModelError(f"{place} nests subgraphs deeper than the limit of {MAX_BODY_NESTING} levels.")


class _SizeChecker:
    """Computes the size of a model as if it were inlined, by measuring each function once."""

    def __init__(self, functions: dict[_FunctionId, _Function]) -> None:
        self._functions = functions
        self._measured: dict[_FunctionId, _InlinedSize] = {}
        self._calling: list[_FunctionId] = []

    def check(self, nodes: _Nodes) -> None:
        total = self._graph(nodes, "the graph", 0).nodes
        for key in self._functions:
            if key not in self._measured:  # an unused function is loaded too, so it counts
                total += self._function(key, 0).nodes
                _check_count(total, "the model, with its unused functions,")

    def _graph(self, nodes: _Nodes, place: str, depth: int) -> _InlinedSize:
        count, body_nesting, call_nesting, body_copies = len(nodes), 0, 0, 0
        _check_count(count, place)
        for node in nodes:
            # Test for the proto class, because a failing `isinstance` is slow on onnx-ir's classes.
            attributes = (
                node.attribute[:] if isinstance(node, onnx.NodeProto) else [*node.attributes.values()]
            )
            bodies, references = _bodies(attributes)
            key = _identify(node.domain, node.op_type, node.overload) if self._functions else None
            if not bodies and not references and key not in self._functions:
                continue
            callee = self._function(key, depth) if key and key in self._functions else _InlinedSize()
            inner = self._with_bodies(callee, bodies, _describe(node), depth)
            count += inner.nodes
            body_nesting = max(body_nesting, inner.body_nesting, min(references, 1))
            call_nesting = max(call_nesting, inner.call_nesting)
            body_copies += inner.body_copies + references * max(callee.body_copies, 1)
            _check_count(count, f"{place}, with subgraphs and function calls up to {_describe(node)},")
        return _InlinedSize(count, body_nesting, call_nesting, body_copies)

    def _with_bodies(
        self, callee: _InlinedSize, bodies: list[_Nodes], place: str, depth: int
    ) -> _InlinedSize:
        """Return the inlined size of one node: the function that it calls, if any, plus its subgraphs."""
        level = max(callee.body_nesting, 1) if bodies else callee.body_nesting
        if depth + level > MAX_BODY_NESTING:
            raise too_deep(place)
        parts = [self._graph(body, f"a subgraph of {place}", depth + level) for body in bodies]
        copies = max(callee.body_copies, 1)
        return _InlinedSize(
            callee.nodes + copies * sum(part.nodes for part in parts),
            level + max((part.body_nesting for part in parts), default=0),
            max(part.call_nesting for part in (callee, *parts)),
            copies * sum(part.body_copies for part in parts),
        )

    def _function(self, key: _FunctionId, depth: int) -> _InlinedSize:
        place = f"the function '{key[1]}'"
        if key in self._calling:
            cycle = " -> ".join(str(name) for _, name, _ in (*self._calling[self._calling.index(key) :], key))
            raise ModelError(
                f"its local functions call each other in a cycle, which is not allowed: {cycle}."
            )
        known = self._measured.get(key)
        if len(self._calling) + (known.call_nesting if known else 1) > MAX_CALL_NESTING:
            raise ModelError(f"calls to {place} nest deeper than the limit of {MAX_CALL_NESTING} levels.")
        if known is None:
            self._calling.append(key)
            own = self._graph(self._functions[key].nodes, place, depth)
            whole = self._with_bodies(own, _bodies(self._functions[key].defaults)[0], place, depth)
            self._calling.pop()
            known = whole._replace(call_nesting=whole.call_nesting + 1, body_copies=own.body_copies)
            self._measured[key] = known
        return known


def _bodies(attributes: _Attributes) -> tuple[list[_Nodes], int]:
    """Return the subgraphs among the attributes, and the number of subgraph attributes that are references.

    A reference occurs inside a function, and stands for a subgraph that the function's caller passes in.
    """
    bodies: list[_Nodes] = []
    references = 0
    for item in attributes:
        if item.type not in _BODY_TYPES:
            continue
        is_single = item.type == onnx.AttributeProto.GRAPH
        if item.ref_attr_name:
            references += 1
        elif isinstance(item, ir.Attr):
            bodies += [item.value] if is_single else item.value
        else:
            bodies += [graph.node for graph in ([item.g] if is_single else item.graphs)]
    return bodies, references


def _identify(domain: str, name: str, overload: str) -> _FunctionId:
    return "" if domain == "ai.onnx" else domain, name, overload


def _check_count(count: int, place: str) -> None:
    if count > MAX_NODES:
        raise ModelError(f"{place} has {count:,} nodes, over the limit of {MAX_NODES:,}.")


def _describe(node: _Node) -> str:
    outputs = [value.name for value in node.outputs] if isinstance(node, ir.Node) else node.output
    return describe_node(node.op_type, node.name, outputs)


def describe_node(op_type: str, name: str | None, outputs: Sequence[str | None]) -> str:
    if name or not outputs:
        return f"the {op_type} node '{name}'"
    return f"the {op_type} node that makes '{outputs[0]}'"
