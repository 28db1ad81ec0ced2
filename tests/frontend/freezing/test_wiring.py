"""The fast graph edits and the fast copy must match onnx-ir's public functions.

Run these tests before allowing a newer version of onnx-ir.
"""

import random
from contextlib import nullcontext

import onnx_ir as ir
import pytest
from onnx_text import parse
from random_graphs import random_graph

from npusweep.frontend.freezing import wiring
from npusweep.frontend.freezing.graph_queries import graphs, values_of
from npusweep.frontend.freezing.model_copy import copy_model
from npusweep.frontend.freezing.node_order import NodeOrder


def tangle(seed):
    """Return a random graph and its values.

    Nodes have few or many inputs, some of them repeated or omitted, and some outputs are listed twice.
    """
    draw = random.Random(seed)
    values, nodes = [ir.Value(name="x")], []
    for number in range(30):
        inputs = draw.choices([*values, None], k=draw.choice([1, 2, 3, 100]))
        nodes.append(ir.node("Any", inputs, name=f"n{number}", outputs=[ir.Value(name=f"v{number}")]))
        values += nodes[-1].outputs
    return ir.Graph(values[:1], draw.choices(values[1:], k=12), nodes=nodes), values


def connections(graph, values):
    return (
        [(node.name, type(node.inputs), [value and value.name for value in node.inputs]) for node in graph],
        [value.name for value in graph.outputs],
        [[(node.name, index) for node, index in value.uses()] for value in values],
        [(value.is_graph_output(), value.graph is graph) for value in values],
    )


@pytest.mark.parametrize("batched", [False, True])
@pytest.mark.parametrize("seed", range(10))
def test_edits_match_those_of_onnx_ir(seed, batched):
    (ours, our_values), (theirs, their_values) = tangle(seed), tangle(seed)
    draw, rewiring = random.Random(seed), wiring.Rewiring()
    with rewiring.batch() if batched else nullcontext():
        for _ in range(60):
            old, new = draw.sample(range(1, len(our_values)), 2)
            our_node, their_node = our_values[old].producer(), their_values[old].producer()
            edit = draw.choice(["replace", "replace", "inputs", "remove", "reorder outputs"])
            if their_node.graph is None or their_values[new].graph is None:
                continue
            if edit == "replace":
                rewiring.replace(our_values[old], our_values[new])
                their_values[old].replace_all_uses_with(their_values[new], replace_graph_outputs=True)
            elif edit == "inputs":
                wiring.set_inputs(our_node, [our_values[new], None, our_values[0]])
                their_node.resize_inputs(3)
                for index, value in enumerate([their_values[new], None, their_values[0]]):
                    their_node.replace_input_with(index, value)
            elif edit == "remove":
                wiring.remove_node(our_node)
                their_node.resize_inputs(0)
                theirs.remove(their_node)
            else:
                for graph in (ours, theirs):
                    graph.outputs.append(graph.outputs.pop(0))
    assert connections(ours, our_values) == connections(theirs, their_values)
    for value in our_values:
        assert wiring.use_count(value) == len(value.uses())
        assert wiring.is_used(value) == bool(value.uses() or value.is_graph_output())


def test_meta_is_read_without_being_made():
    value = ir.Value(name="x")
    assert wiring.meta_of(value) is None
    value.meta["key"] = 1
    assert wiring.meta_of(value) == {"key": 1}


def test_inserted_nodes_are_sorted_into_their_places():
    graph, _ = tangle(0)
    draw, order = random.Random(0), NodeOrder()
    for number in range(200):
        before, node = draw.choice(list(graph)), ir.node("Any", [])
        before.prepend(node)
        if number % 50:  # `order` isn't told of some nodes, as happens when a branch is inlined
            order.inserted(node, before)
        chosen = draw.sample(list(graph), 20)
        assert order.sort([*chosen, ir.node("Elsewhere", [])], graph) == [n for n in graph if n in chosen]


@pytest.mark.parametrize("seed", range(40))
def test_a_copy_equals_a_clone_and_shares_no_node_or_value(seed):
    proto = random_graph(seed)
    proto.doc_string, proto.producer_name, proto.model_version = "model", "producer", 3
    for part in (proto, proto.graph, *proto.graph.node, *proto.graph.input, *proto.graph.output):
        part.doc_string = "described"
        part.metadata_props.add(key="key", value="value")
    model = ir.from_proto(proto)
    for item in (model.graph, model.graph[0], model.graph.inputs[0]):
        item.meta["note"] = seed
    copy = copy_model(model)
    assert ir.to_proto(copy) == ir.to_proto(model.clone())
    assert [item.meta["note"] for item in (copy.graph, copy.graph[0], copy.graph.inputs[0])] == [seed] * 3
    ours, theirs = (
        {item for graph in graphs(one.graph) for item in (*graph, *values_of(graph))} for one in (copy, model)
    )
    assert len(ours) == len(theirs)
    assert not ours & theirs
    copy.graph.inputs[0].shape[0] = "batch"
    assert model.graph.inputs[0].shape[0] != "batch"


def test_a_list_of_bodies_is_copied_too():
    model = ir.from_proto(parse("(float[2] x) => (float[2] y) { y = vendor.Choose(x) }"))
    inner = ir.node("Neg", model.graph.inputs)
    model.graph[0].attributes.add(ir.AttrGraphs("arms", [ir.Graph([], inner.outputs, nodes=[inner])]))
    copy = copy_model(model)
    assert copy.graph[0].attributes["arms"].value[0][0].inputs == tuple(copy.graph.inputs)
