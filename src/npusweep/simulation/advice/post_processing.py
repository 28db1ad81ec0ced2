"""Find the post-processing at the end of a graph, such as a detector's box decoding or a last Softmax.

The network proper is every layer with learnt weights, all that feeds one, and what finishes the last ones:
a bias, an activation, pooling, normalisation or rounding. The rest is post-processing.
"""

from collections import Counter
from collections.abc import Sequence

from npusweep.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.graph.number_types import weights_among
from npusweep.operators import kinds
from npusweep.operators.entry import Trait
from npusweep.operators.table import entry_of, plain_operator
from npusweep.simulation.advice.model_changes import ModelChange

_FINISHING = ("activation", "elementwise", "pooling", "normalization")
_COPYING = ("view", "movement")
# Its constant is a table of anchors, and no weight.
_KNOWN_STEPS = ("TFLite_Detection_PostProcess",)
_OPERATORS_NAMED = 4


def cut_of(graph: ComputeGraph) -> ModelChange | None:
    """None if the graph ends with its network, or with nothing but copies."""
    makers = {tensor.name: node for node in graph.nodes for tensor in node.outputs}
    network = _network_of(graph, makers)
    rest = [node for node in graph.nodes if not network.intersection(one.name for one in node.outputs)]
    working = [node for node in rest if _computes(node)]
    kept = network | _only_copied(graph, working)
    read = (
        name
        for node in rest
        if not kept.intersection(one.name for one in node.outputs)
        for name in node.inputs
    )
    ends = [name for name in dict.fromkeys(read) if name in kept and _is_computed(makers[name])]
    # What a loop or an arm of an If makes can't be a model's output.
    if not (working and ends) or any(makers[name].arms or makers[name].repeats > 1 for name in ends):
        return None
    operators = Counter(plain_operator(node.op) for node in working)
    named = ", ".join(list(operators)[:_OPERATORS_NAMED]) + (", …" * (len(operators) > _OPERATORS_NAMED))
    return ModelChange(
        f"Leave the post-processing ({named}) to the application",
        optimizer={"name": "cut_outputs", "parameter_map": {"tensors": ends}},
        caveat="changes the outputs",
    )


def _network_of(graph: ComputeGraph, makers: dict[str, ComputeNode]) -> set[str]:
    """The names of its tensors."""
    network: set[str] = set()
    for node in reversed(graph.nodes):
        made = [tensor.name for tensor in node.outputs]
        if network.intersection(made) or _is_learnt(node, graph.inputs_of(node), makers):
            network.update(made, node.inputs)
    # The Sigmoid of a SiLU finishes a layer. Any other makes scores.
    multiplied = {_source(name, makers) for node in graph.nodes if node.op == "Mul" for name in node.inputs}
    finished = set(network)
    for node in graph.nodes:
        sources = [_source(one.name, makers) for one in graph.inputs_of(node) if not one.constant]
        made = [tensor.name for tensor in node.outputs]
        gives_scores = plain_operator(node.op) == "Sigmoid" and not multiplied.issuperset([*sources, *made])
        if sources and finished.issuperset(sources) and _finishes(node) and not gives_scores:
            finished.update(made)
            if not _dequantises(node):  # a quantised network ends in integers
                network.update(made, node.inputs)
    return network


def _only_copied(graph: ComputeGraph, working: Sequence[ComputeNode]) -> set[str]:
    """The outputs that need no post-processing, such as a recurrent state, and what they are copied from."""
    processed = {tensor.name for node in working for tensor in node.outputs}
    for node in graph.nodes:
        if processed.intersection(node.inputs):
            processed.update(tensor.name for tensor in node.outputs)
    copied: set[str] = set()
    for node in reversed(graph.nodes):
        is_untouched_end = isinstance(node.kind, kinds.Output) and processed.isdisjoint(node.inputs)
        if is_untouched_end or copied.intersection(tensor.name for tensor in node.outputs):
            copied.update(node.inputs)
    return copied


def _is_learnt(node: ComputeNode, inputs: Sequence[Tensor], makers: dict[str, ComputeNode]) -> bool:
    if isinstance(node.kind, kinds.Opaque):  # it may hold weights in a way that is not known
        return node.op not in _KNOWN_STEPS and any(
            tensor.constant and len(tensor.shape) > 1 for tensor in inputs
        )
    if (weights := weights_among(node, inputs)) is None:
        return False
    # One row of weights over a Softmax takes the mean of a distribution, as YOLO's boxes are decoded.
    before = makers[_source(node.inputs[0], makers, also=_COPYING)]
    return not (before.kind.category == "softmax" and weights.elements == max(weights.shape, default=1))


def _source(name: str, makers: dict[str, ComputeNode], also: Sequence[str] = ()) -> str:
    """The tensor that this one is, but for quantising and the operators of the categories in `also`."""
    while (node := makers[name]).inputs and (_converts(node) or node.kind.category in also):
        name = node.inputs[0]
    return name


def _finishes(node: ComputeNode) -> bool:
    return node.kind.category in _FINISHING or _converts(node)


def _converts(node: ComputeNode) -> bool:
    return _dequantises(node) or bool(entry_of(node.op).traits & {Trait.QUANTISES, Trait.CASTS})


def _dequantises(node: ComputeNode) -> bool:
    return node.op == "DequantizeLinear"


def _computes(node: ComputeNode) -> bool:
    return _is_computed(node) and node.kind.category not in _COPYING and not _converts(node)


def _is_computed(node: ComputeNode) -> bool:
    return bool(node.outputs) and not (isinstance(node.kind, kinds.Input) or node.outputs[0].constant)
