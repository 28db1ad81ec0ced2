"""Check that an ONNX graph is well formed, sort its nodes and inline its local functions."""

from collections.abc import Iterable, Iterator

import onnx_ir as ir

from npusweep.errors import ModelError
from npusweep.frontend.loading.graph_limits import describe_node
from npusweep.frontend.loading.node_definitions import fault_of, schema_of
from npusweep.frontend.loading.onnx_file import root_cause
from npusweep.ir.shapes.onnx_values import subgraphs


def put_in_order(graph: ir.Graph) -> None:
    """Sort the nodes topologically, unless they already are. Refuse dangling inputs and cycles."""
    if is_in_order(graph):
        return
    try:
        graph.sort()
    except ValueError:
        node, value = next(_uses_before_definition(graph, set()))
        raise ModelError(
            f"the graph has a cycle; the first node out of order is {describe(node)}, "
            f"which reads '{value.name}'."
        ) from None
    for node, value in _uses_before_definition(graph, set()):
        raise ModelError(f"{describe(node)} reads '{value.name}' from outside its scope.")


def is_in_order(graph: ir.Graph) -> bool:
    return not list(_uses_before_definition(graph, set()))


def inline_functions(model: ir.Model) -> None:
    if not model.functions:
        return
    from onnx_ir.passes.common import InlinePass, RemoveUnusedFunctionsPass  # slow to import

    for function in model.functions.values():
        put_in_order(function.graph)
    calls = [node for node in model.graph.all_nodes() if node.op_identifier() in model.functions]
    described = {(node.graph, value.name): value for node in calls for value in node.outputs}
    try:
        RemoveUnusedFunctionsPass()(model)  # type: ignore[no-untyped-call]
        for function in model.functions.values():
            _adopt_opsets(function, model)
        InlinePass()(model)
    except (ir.passes.InvariantError, ir.passes.PassError, RuntimeError, ValueError) as failure:
        raise ModelError(f"its local functions can't be inlined: {root_cause(failure)}") from None
    model.functions.clear()
    # onnx-ir's inliner keeps only the names and types of a call's outputs, so restore their doc strings and
    # metadata.
    for node in model.graph.all_nodes():
        for value in node.outputs:
            if (before := described.get((node.graph, value.name))) is not None:
                value.doc_string = before.doc_string
                value.metadata_props.update(before.metadata_props)
                value.meta.update(before.meta)


def _adopt_opsets(function: ir.Function, model: ir.Model) -> None:
    """Make a local function import the model's opset versions, so that it can be inlined.

    Raise `ModelError` if the two versions define one of the function's operators differently.
    """
    imports = function.opset_imports
    if "ai.onnx" in imports:
        imports.setdefault("", imports.pop("ai.onnx"))
    ours = {domain: model.opset_imports.setdefault(domain, version) for domain, version in imports.items()}
    for node in function.all_nodes():
        if node.domain in imports:
            versions = imports[node.domain], ours[node.domain]
            schemas = [schema_of(node.op_type, node.domain, version) for version in versions]
            if len({schema and schema.since_version for schema in schemas}) > 1:
                raise ModelError(
                    f"its local function '{function.name}' imports opset {versions[0]} and the model "
                    f"{versions[1]}, which define {node.op_type} differently; export both with one opset."
                )
    imports.update(ours)


def check_names(model: ir.Model, nodes: Iterable[ir.Node]) -> None:
    """Refuse a model with a name that isn't valid UTF-8. protobuf returns such a name as bytes."""
    names: list[object] = [*model.opset_imports, *model.graph.initializers]
    for value in model.graph.inputs:
        names += [value.name, *(dim.value for dim in value.shape or () if not isinstance(dim, int))]
    for node in nodes:
        names += node.name, node.op_type, node.domain
        for value in node.outputs:
            names.append(value.name)
    for name in names:
        if type(name) is bytes:
            raise ModelError(f"the file is damaged: the name {name!r} is not UTF-8 text.")


def check_operands(model: ir.Model, nodes: Iterable[ir.Node]) -> None:
    """Refuse a graph with no outputs, an input with no type, or a node that violates its ONNX schema."""
    if not model.graph.outputs:
        raise ModelError("the graph has no outputs.")
    for value in model.graph.inputs:
        if value.type is None and not value.is_initializer():
            raise ModelError(f"the input '{value.name}' has no type.")
    opsets = model.opset_imports
    for node in nodes:
        if fault := fault_of(node, opsets.get(node.domain, 1)):
            raise ModelError(f"{describe(node)} {fault}.")


def _uses_before_definition(graph: ir.Graph, known: set[ir.Value]) -> Iterator[tuple[ir.Node, ir.Value]]:
    """Yield each (node, input) whose producer comes later. Raise `ModelError` if a value has no producer."""
    known.update(graph.inputs, graph.initializers.values())
    for node in graph:
        for value in node.inputs:
            if value is None or value in known:
                continue
            if value.producer() is None:
                raise ModelError(f"{describe(node)} reads '{value.name}', which nothing produces.")
            yield node, value
        for body in subgraphs(node):
            yield from _uses_before_definition(body, known)
        known.update(node.outputs)
    for value in graph.outputs:
        if value not in known:
            raise ModelError(f"nothing in the graph '{graph.name}' produces its output '{value.name}'.")


def describe(node: ir.Node) -> str:
    return describe_node(node.op_type, node.name, [value.name for value in node.outputs])
