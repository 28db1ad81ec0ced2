"""Keep a graph's `quantization_annotation` correct while the graph is edited.

An annotation gives a tensor's scale and zero point as the names of other tensors, called its parameters. A
parameter must stay in the graph even if no node reads it.
"""

from collections import ChainMap, defaultdict
from collections.abc import Iterable, Iterator, Mapping

import onnx_ir as ir

from npusweep.frontend.freezing.graph_queries import graphs, values_of
from npusweep.frontend.freezing.wiring import meta_of
from npusweep.ir.shapes.onnx_values import subgraphs

# The metadata key under which onnx-ir stores a value's annotation, as a map from role to tensor name.
_KEY = "quant_parameter_tensor_names"


class Annotations:
    """A model's quantisation annotations, with names resolved to values. Changes also update the model."""

    def __init__(self, graph: ir.Graph, values: Iterable[ir.Value]) -> None:
        """Collect the annotations. `values` must hold every value of the graph and of its subgraphs."""
        self._main_graph = graph
        self._parameters: dict[ir.Value, dict[str, ir.Value]] = {}
        # For each scale or zero point, the tensors whose annotations refer to it.
        self._users: defaultdict[ir.Value, set[ir.Value]] = defaultdict(set)
        if any(_KEY in meta for meta in filter(None, map(meta_of, values))):
            for value, parameters in _resolved(graph, ChainMap()):
                self._set(value, parameters)

    def __bool__(self) -> bool:
        return bool(self._parameters)

    def is_parameter(self, value: ir.Value) -> bool:
        return bool(self._users.get(value))

    def conflict(self, first: ir.Value, second: ir.Value) -> bool:
        """Return whether both tensors have quantisation annotations, and the annotations differ."""
        ours, theirs = self._parameters.get(first), self._parameters.get(second)
        return bool(ours and theirs and ours != theirs)

    def drop(self, value: ir.Value) -> list[ir.Value]:
        """Remove a tensor's annotation, and return the scale and zero point tensors that it referred to."""
        parameters = list(self._parameters.pop(value, {}).values())
        for parameter in parameters:
            self._users[parameter].discard(value)
        if parameters:
            del value.meta[_KEY]
        return parameters

    def hand_over(self, old: ir.Value, new: ir.Value) -> list[ir.Value]:
        """Update the annotations when `new` replaces `old`, and return the parameters that may be unused.

        Annotations that refer to `old` then refer to `new`, and `new` inherits the annotation of `old`. If
        both are annotated, `new` keeps its own annotation unless `old` is a graph output.
        """
        if not self._parameters:
            return []
        for user in list(self._users.get(old, ())):
            self._set(
                user, {role: new if one is old else one for role, one in self._parameters[user].items()}
            )
        inherited = self._parameters.get(old, {})
        loosened = self.drop(old)
        in_scope = all(one.graph in (self._main_graph, new.graph) for one in inherited.values())
        if inherited and in_scope and (old.is_graph_output() or new not in self._parameters):
            loosened += self.drop(new)
            self._set(new, inherited)
        return loosened

    def renamed(self, parameter: ir.Value) -> None:
        for user in list(self._users.get(parameter, ())):
            self._set(user, self._parameters[user])

    def _set(self, value: ir.Value, parameters: dict[str, ir.Value]) -> None:
        self.drop(value)
        # A copy of the model shares these dictionaries, so they are replaced and never edited.
        value.meta[_KEY] = {role: parameter.name for role, parameter in parameters.items()}
        self._parameters[value] = parameters
        for parameter in parameters.values():
            self._users[parameter].add(value)


def drop_dangling(graph: ir.Graph) -> None:
    """Remove each annotation that refers to a tensor which does not exist or is out of scope."""
    sound = {value for value, _ in _resolved(graph, ChainMap())}
    for each in graphs(graph):
        for value in set(values_of(each)) - sound:
            value.meta.pop(_KEY, None)


def _resolved(
    graph: ir.Graph, outer: ChainMap[str | None, ir.Value]
) -> Iterator[tuple[ir.Value, dict[str, ir.Value]]]:
    """Yield each annotated tensor with its parameters by role, if all of the parameters are in scope."""
    values = values_of(graph)
    scope = outer.new_child({value.name: value for value in values})
    for value in values:
        names: Mapping[str, str] = value.meta.get(_KEY, {})
        if names and all(name in scope for name in names.values()):
            yield value, {role: scope[name] for role, name in names.items()}
    for node in graph:
        for body in subgraphs(node):
            yield from _resolved(body, scope)
