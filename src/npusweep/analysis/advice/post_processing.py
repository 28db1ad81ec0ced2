"""Find the post-processing at the end of a graph, such as a detector's box decoding or a last Softmax.

The network proper is every convolution and product, all that feeds one, and what finishes the last ones: a
bias, an activation, a gate, pooling, normalisation or rounding. The rest is post-processing.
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
# Its constant is a table of anchors, and no weight.
_KNOWN_STEPS = ("tflite.TFLite_Detection_PostProcess",)
_OPERATORS_NAMED = 4


def cuts_of(graph: ComputeGraph) -> tuple[ModelChange, ...]:
    """At the network's end; and, if copies such as a Concat follow that, after those. Either may be faster.

    There is none if the graph ends with its network, or with nothing but copies.
    """
    makers = {tensor.name: node for node in graph.nodes for tensor in node.outputs}
    network = _network_of(graph, makers)
    working = [node for node in graph.nodes if _computes(node) and network.isdisjoint(_made(node))]
    if not (network and working):
        return ()
    processed = {name for node in working for name in _made(node)}
    for node in graph.nodes:
        if processed.intersection(node.inputs):
            processed.update(_made(node))
    # An output that needs no post-processing, such as a recurrent state, stays.
    outputs = {name for node in graph.nodes if isinstance(node.kind, kinds.Output) for name in node.inputs}
    early = network | _with_sources(graph, outputs - processed)
    late = {name for name, node in makers.items() if name not in processed and not _dequantises(node)} | early
    copies = any(
        makers[name].kind.category == "movement" and _is_computed(makers[name]) for name in late - early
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
        if (ends := _ends(graph, kept, makers))
    )


def _ends(graph: ComputeGraph, kept: set[str], makers: dict[str, ComputeNode]) -> list[str]:
    """Those of the kept tensors that the rest reads."""
    read = (name for node in graph.nodes if kept.isdisjoint(_made(node)) for name in node.inputs)
    ends = [name for name in dict.fromkeys(read) if name in kept and _is_computed(makers[name])]
    # What a loop or an arm of an If makes can't be a model's output.
    return [] if any(makers[name].arms or makers[name].repeats > 1 for name in ends) else ends


def _network_of(graph: ComputeGraph, makers: dict[str, ComputeNode]) -> set[str]:
    """The names of its tensors."""
    layers = (node for node in graph.nodes if _is_layer(node, graph, makers))
    network = _with_sources(graph, {name for node in layers for name in _made(node)})
    # A Sigmoid that multiplies features is a gate, as in SiLU. Any other makes scores or a mask.
    products = {
        node.name: sources
        for node in graph.nodes
        if plain_operator(node.op) == "Mul"
        and len(sources := _sources(node, graph, makers, also=("view",))) == 2
        and all(_is_computed(makers[name]) for name in sources)
    }
    gates = {name for sources in products.values() for name in sources}
    for node in graph.nodes:
        sources = products.get(node.name) or _sources(node, graph, makers)
        gives_scores = plain_operator(node.op) == "Sigmoid" and gates.isdisjoint(_made(node))
        # A quantised network ends in integers.
        is_end = gives_scores or _dequantises(node) or not _finishes(node)
        if sources and network.issuperset(sources) and not is_end:
            network.update(_made(node))
    return _with_sources(graph, network)


def _with_sources(graph: ComputeGraph, names: set[str]) -> set[str]:
    """These tensors, and all that they are made from."""
    found = set(names)
    for node in reversed(graph.nodes):
        if found.intersection(_made(node)):
            found.update(_made(node), node.inputs)
    return found


def _is_layer(node: ComputeNode, graph: ComputeGraph, makers: dict[str, ComputeNode]) -> bool:
    inputs = graph.inputs_of(node)
    if isinstance(node.kind, kinds.Opaque):  # it may hold weights in a way that is not known
        has_table = any(tensor.constant and len(tensor.shape) > 1 for tensor in inputs)
        return has_table and node.op not in _KNOWN_STEPS
    if (weights := weights_among(node, inputs)) is None:
        return graph.macs_of(node) > 0
    # One row of weights over a Softmax takes the mean of a distribution, as YOLO's boxes are decoded.
    before = makers[_source(node.inputs[0], makers, also=_COPYING)]
    return not (before.kind.category == "softmax" and weights.elements == max(weights.shape, default=1))


def _made(node: ComputeNode) -> list[str]:
    return [tensor.name for tensor in node.outputs]


def _sources(
    node: ComputeNode, graph: ComputeGraph, makers: dict[str, ComputeNode], also: Sequence[str] = ()
) -> list[str]:
    return [_source(tensor.name, makers, also) for tensor in graph.inputs_of(node) if not tensor.constant]


def _source(name: str, makers: dict[str, ComputeNode], also: Sequence[str] = ()) -> str:
    """The tensor that this one is, but for quantising and the operators of the categories in `also`."""
    while (node := makers[name]).inputs and (_converts(node) or node.kind.category in also):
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
