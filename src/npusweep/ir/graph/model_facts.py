"""A summary of a lowered graph. A run stores it, so that a later run can report how the model changed."""

from collections import Counter
from dataclasses import dataclass

from npusweep.ir.graph.compute_graph import ComputeGraph, Tensor
from npusweep.ir.graph.number_types import quantised_types, weights_among
from npusweep.ir.operators import kinds


@dataclass(frozen=True)
class ModelFacts:
    """The device-independent figures of a model.

    `weights` and `weight_bytes` count all constants, in the model's own types.
    """

    input_shapes: dict[str, tuple[int, ...]]
    macs: int
    weights: int
    weight_bytes: int
    # The data and weight types that account for the most MACs in layers with weights; None if no layer has
    # any.
    precision: str | None
    operators: dict[str, int]


def facts_of(graph: ComputeGraph) -> ModelFacts:
    def made_by(kind: type[kinds.Kind]) -> list[Tensor]:
        return [tensor for node in graph.nodes if isinstance(node.kind, kind) for tensor in node.outputs]

    constants = made_by(kinds.Constant)
    operators = Counter(
        node.op
        for node in graph.nodes
        if not isinstance(node.kind, kinds.Input | kinds.Output | kinds.Constant)
    )
    return ModelFacts(
        input_shapes={tensor.name: tuple(tensor.shape) for tensor in made_by(kinds.Input)},
        macs=graph.macs,
        weights=sum(tensor.elements for tensor in constants),
        weight_bytes=sum(tensor.bytes for tensor in constants),
        precision=_main_types(graph),
        operators=dict(sorted(operators.items())),
    )


def _main_types(graph: ComputeGraph) -> str | None:
    real_types = quantised_types(graph)
    macs: Counter[str] = Counter()
    for node in graph.nodes:
        inputs = graph.inputs_of(node)
        weights = weights_among(node, inputs)
        data = next((tensor for tensor in inputs if not tensor.constant), None)
        if weights and data:
            dtype = real_types.get(data.name, data.dtype)
            name = dtype if dtype == weights.dtype else f"{dtype} with {weights.dtype} weights"
            macs[name] += graph.macs_of(node)
    return macs.most_common(1)[0][0] if macs else None
