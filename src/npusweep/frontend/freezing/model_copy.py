"""Copy a model for editing. The result equals that of `onnx_ir.Model.clone`, in a third of the time."""

from typing import TypeAlias

import onnx_ir as ir

from npusweep.frontend.freezing.graph_queries import graphs, values_of
from npusweep.frontend.freezing.wiring import meta_of
from npusweep.garbage_collection import collector_paused

_GRAPH, _GRAPHS = ir.AttributeType.GRAPH, ir.AttributeType.GRAPHS
# A map from each original value to its copy. None, which stands for an omitted input, maps to None.
_Copies: TypeAlias = dict[ir.Value | None, ir.Value | None]


class _UnusualError(Exception):
    """The graph uses a feature that this module doesn't handle, so `Model.clone` must copy it instead."""


@collector_paused()
def copy_model(model: ir.Model) -> ir.Model:
    """Return a copy of a model whose nodes are in topological order.

    The copy shares its tensors, types, attributes and immutable shapes with the original.
    """
    try:
        graph = _graph(model.graph, {None: None})
    except (_UnusualError, KeyError):
        return model.clone()
    for value in (*graph.inputs, *graph.outputs):
        value.shape = None if value.shape is None else value.shape.copy()
    return ir.Model(
        graph,
        ir_version=model.ir_version,
        producer_name=model.producer_name,
        producer_version=model.producer_version,
        domain=model.domain,
        model_version=model.model_version,
        doc_string=model.doc_string,
        functions=[function.clone() for function in model.functions.values()],
        metadata_props=dict(model.metadata_props),
        device_configurations=model.device_configurations,
    )


def unshare_shapes(model: ir.Model) -> None:
    """Replace shared, immutable shapes by copies, so that whoever receives the model can edit a shape."""
    for graph in graphs(model.graph):
        for value in values_of(graph):
            if (shape := value.shape) is not None and shape.frozen:
                value.shape = shape.copy()


def _graph(graph: ir.Graph, copies: _Copies) -> ir.Graph:
    inputs = [copies.get(value) or _value(value, copies) for value in graph.inputs]
    initializers = [copies.get(value) or _value(value, copies) for value in graph.initializers.values()]
    nodes = [_node(node, copies) for node in graph]
    copy = ir.Graph(
        inputs,
        [output for value in graph.outputs if (output := copies[value]) is not None],
        nodes=nodes,
        initializers=initializers,
        doc_string=graph.doc_string,
        opset_imports=dict(graph.opset_imports),
        name=graph.name,
        metadata_props=dict(graph.metadata_props),
    )
    copy.meta.update(graph.meta)
    return copy


def _value(value: ir.Value, copies: _Copies) -> ir.Value:
    shape = value.shape
    copy = copies[value] = ir.Value(
        name=value.name,
        shape=shape if shape is None or shape.frozen else shape.copy(),
        type=value.type,
        doc_string=value.doc_string,
        const_value=value.const_value,
        metadata_props=dict(value.metadata_props),
    )
    if meta := meta_of(value):
        copy.meta.update(meta)
    return copy


def _node(node: ir.Node, copies: _Copies) -> ir.Node:
    if node.device_configurations:
        raise _UnusualError
    inputs = [copies[value] for value in node.inputs]
    attributes = dict(node.attributes.data)
    for name, found in attributes.items():
        if (kind := found.type) is _GRAPH and not found.is_ref():
            attributes[name] = ir.AttrGraph(name, _graph(found.value, copies), found.doc_string)
        elif kind is _GRAPHS:
            raise _UnusualError
    copy = ir.Node(
        node.domain,
        node.op_type,
        inputs,
        overload=node.overload,
        outputs=[_value(value, copies) for value in node.outputs],
        version=node.version,
        name=node.name,
        doc_string=node.doc_string,
        metadata_props=dict(node.metadata_props),
    )
    copy.attributes.data = attributes
    if meta := meta_of(node):
        copy.meta.update(meta)
    return copy
