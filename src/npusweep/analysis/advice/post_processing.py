"""Find the post-processing at the end of a graph, such as a detector's box decoding or a final Softmax.

The network proper consists of every convolution and matrix product, everything that feeds them, and the
operators that finish the last of them: a bias, an activation, a gate, pooling, normalisation or quantisation.
The rest is post-processing.
"""

from collections.abc import Sequence

from npusweep.analysis.advice.model_changes import ModelChange
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode
from npusweep.ir.graph.number_types import weights_among
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import entry_of, plain_operator

_FINISHING = ("activation", "elementwise", "pooling", "normalization")
_COPYING = ("view", "movement")
# These opaque operators are post-processing although they read a constant table, which holds anchors and not
# weights.
_KNOWN_STEPS = ("tflite.TFLite_Detection_PostProcess",)
_OPERATORS_NAMED = 4


def cuts_of(graph: ComputeGraph) -> tuple[ModelChange, ...]:
    """Return the changes that cut the post-processing off the graph.

    One change cuts where the network proper ends. If data movement such as a Concat follows, a second change
    cuts after that, since either may be faster. There is no change if the network is followed by nothing, or
    only by data movement.
    """
    producers = {tensor.name: node for node in graph.nodes for tensor in node.outputs}
    network = _network_of(graph, producers)
    working = [node for node in graph.nodes if _computes(node) and network.isdisjoint(_output_names(node))]
    if not (network and working):
        return ()
    processed = {name for node in working for name in _output_names(node)}
    for node in graph.nodes:
        if processed.intersection(node.inputs):
            processed.update(_output_names(node))
    # An output that needs no post-processing, such as a recurrent state, is kept.
    outputs = {name for node in graph.nodes if isinstance(node.kind, kinds.Output) for name in node.inputs}
    early = network | _with_sources(graph, outputs - processed)
    late = {
        name for name, node in producers.items() if name not in processed and not _dequantises(node)
    } | early
    copies = any(
        producers[name].kind.category == "movement" and _is_computed(producers[name]) for name in late - early
    )

    operators = list(dict.fromkeys(plain_operator(node.op) for node in working))
    named = ", ".join(operators[:_OPERATORS_NAMED]) + (", ..." * (len(operators) > _OPERATORS_NAMED))
    return tuple(
        ModelChange(
            f"Leave the post-processing ({named}) to the application",
            optimizer={"name": "cut_outputs", "parameter_map": {"tensors": ends}},
            caveat="changes the outputs",
        )
        for kept in ((early, _with_sources(graph, late)) if copies else (early,))
        if (ends := _ends(graph, kept, producers))
    )


def _ends(graph: ComputeGraph, kept: set[str], producers: dict[str, ComputeNode]) -> list[str]:
    """Return the kept tensors that the removed nodes read, which become the model's new outputs."""
    read = (name for node in graph.nodes if kept.isdisjoint(_output_names(node)) for name in node.inputs)
    ends = [name for name in dict.fromkeys(read) if name in kept and _is_computed(producers[name])]
    # A tensor that is produced inside a loop or a branch of an If can't be an output of the model.
    return [] if any(producers[name].branches or producers[name].repeats > 1 for name in ends) else ends


def _network_of(graph: ComputeGraph, producers: dict[str, ComputeNode]) -> set[str]:
    """Return the names of the tensors that belong to the network proper."""
    layers = (node for node in graph.nodes if _is_layer(node, graph, producers))
    network = _with_sources(graph, {name for node in layers for name in _output_names(node)})
    # A Sigmoid whose output multiplies an activation is a gate, as in SiLU, and belongs to the network. Any
    # other Sigmoid produces scores or a mask, and is post-processing.
    products = {
        node.name: sources
        for node in graph.nodes
        if plain_operator(node.op) == "Mul"
        and len(sources := _sources(node, graph, producers, also=("view",))) == 2
        and all(_is_computed(producers[name]) for name in sources)
    }
    gates = {name for sources in products.values() for name in sources}
    for node in graph.nodes:
        sources = products.get(node.name) or _sources(node, graph, producers)
        gives_scores = plain_operator(node.op) == "Sigmoid" and gates.isdisjoint(_output_names(node))
        # A quantised network's outputs are integers, so a final dequantisation is not part of it.
        is_end = gives_scores or _dequantises(node) or not _finishes(node)
        if sources and network.issuperset(sources) and not is_end:
            network.update(_output_names(node))
    return _with_sources(graph, network)


def _with_sources(graph: ComputeGraph, names: set[str]) -> set[str]:
    """Return the named tensors and every tensor that they are computed from."""
    found = set(names)
    for node in reversed(graph.nodes):
        if found.intersection(_output_names(node)):
            found.update(_output_names(node), node.inputs)
    return found


def _is_layer(node: ComputeNode, graph: ComputeGraph, producers: dict[str, ComputeNode]) -> bool:
    """Return whether the node is a convolution, a matrix product or another layer of the network proper."""
    inputs = graph.inputs_of(node)
    if isinstance(node.kind, kinds.Opaque):  # any constant matrix of an unknown operator may be weights
        has_table = any(tensor.constant and len(tensor.shape) > 1 for tensor in inputs)
        return has_table and node.op not in _KNOWN_STEPS
    if (weights := weights_among(node, inputs)) is None:
        return graph.macs_of(node) > 0
    # A single row of weights after a Softmax only takes the mean of a distribution. YOLO decodes its boxes
    # that way, so it is post-processing.
    before = producers[_source(node.inputs[0], producers, also=_COPYING)]
    return not (before.kind.category == "softmax" and weights.elements == max(weights.shape, default=1))


def _output_names(node: ComputeNode) -> list[str]:
    return [tensor.name for tensor in node.outputs]


def _sources(
    node: ComputeNode, graph: ComputeGraph, producers: dict[str, ComputeNode], also: Sequence[str] = ()
) -> list[str]:
    return [_source(tensor.name, producers, also) for tensor in graph.inputs_of(node) if not tensor.constant]


def _source(name: str, producers: dict[str, ComputeNode], also: Sequence[str] = ()) -> str:
    """Trace a tensor back through type conversions and operators of the categories in `also`."""
    while (node := producers[name]).inputs and (_converts(node) or node.kind.category in also):
        name = node.inputs[0]
    return name


def _finishes(node: ComputeNode) -> bool:
    return node.kind.category in _FINISHING or node.op == "ReduceMean" or _converts(node)


def _converts(node: ComputeNode) -> bool:
    return _dequantises(node) or bool(entry_of(node.op).traits & {Trait.QUANTISES, Trait.CASTS})


def _dequantises(node: ComputeNode) -> bool:
    return node.op == "DequantizeLinear"


def _computes(node: ComputeNode) -> bool:
    return _is_computed(node) and node.kind.category not in _COPYING and not _converts(node)


def _is_computed(node: ComputeNode) -> bool:
    return bool(node.outputs) and not (isinstance(node.kind, kinds.Input) or node.outputs[0].constant)
