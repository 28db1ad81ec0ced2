"""Follow a weight through the operators that rearrange or repeat it, so that a device stores it once."""

from collections.abc import Sequence
from dataclasses import replace
from math import gcd, prod

from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Origin, Tensor
from npusweep.ir.graph.unique_names import Names
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.kinds import Shape
from npusweep.ir.operators.table import entry_of, plain_operator

_KEEP_VALUES = ("DequantizeLinear", "QuantizeLinear", "Cast", "Identity")


def origin_of(result: Tensor, op: str, inputs: Sequence[Tensor]) -> Origin | None:
    """Return the stored weight that `result` derives from, where `op` computes `result` from constants.

    Returns None if the result has to be stored as a weight of its own, with no repeats left out.
    """
    source, traits, rank = inputs[0], entry_of(op).traits, len(result.shape)
    name, shape = _origin(source)
    if op in ("Expand", "Tile") or (op == "Concat" and len({tensor.name for tensor in inputs}) == 1):
        # A tensor that is filled with a single number is taken as a stand-in for a weight of the full size.
        return Origin(name, _with_rank(shape, rank)) if source.elements > 1 else None
    if op in _KEEP_VALUES:
        return Origin(name, shape)
    if op == "Transpose" or Trait.RESHAPES in traits:
        moved = _with_copies_in_front(result.shape, source.elements // max(1, prod(shape)))
        keeps_matrices = shape[-2:] == source.shape[-2:]
        return Origin(name, moved) if moved and keeps_matrices else None
    if Trait.BROADCASTS in traits and any(tensor.origin for tensor in inputs):
        shapes = (_with_rank(_origin(tensor).shape, rank) for tensor in inputs)
        distinct = tuple(map(max, zip(*shapes, strict=True)))
        return Origin(result.name, distinct) if distinct != result.shape else None
    return None


def without_copies(graph: ComputeGraph) -> ComputeGraph:
    """Return a graph in which operators that broadcast read a single copy of each repeated weight."""
    derived = (tensor for tensor in graph.tensors.values() if tensor.origin)
    repeated = {tensor.name: tensor for tensor in derived if tensor.distinct_elements < tensor.elements}
    if not repeated:
        return graph
    names, nodes = Names("#", first=2), []
    names.reserve(list(graph.tensors))
    single: dict[tuple[str, Shape], Tensor] = {}
    for node in graph.nodes:
        inputs = list(node.inputs)
        for at, name in enumerate(inputs):
            if name not in repeated or (shape := _shape_read(node, repeated[name])) is None:
                continue
            if (name, shape) not in single:
                weight = single[name, shape] = _cut_to(repeated[name], shape, names.take(name))
                nodes.append(ComputeNode(weight.name, kinds.Constant(), (), (weight,), "Constant"))
            inputs[at] = single[name, shape].name
        nodes.append(node if tuple(inputs) == node.inputs else replace(node, inputs=inputs))
    return replace(graph, nodes=nodes)


def _origin(tensor: Tensor) -> Origin:
    return tensor.origin or Origin(tensor.name, tensor.shape)


def _with_rank(shape: Shape, rank: int) -> Shape:
    return (1,) * (rank - len(shape)) + shape


def _with_copies_in_front(shape: Shape, copies: int) -> Shape | None:
    """Return the shape of one of the `copies`, or None if a repeat lies in the last two axes."""
    sizes = list(shape)
    for axis, size in enumerate(shape[:-2]):
        times = gcd(size, copies) or 1
        sizes[axis], copies = size // times, copies // times
    return tuple(sizes) if copies == 1 else None


def _shape_read(node: ComputeNode, weight: Tensor) -> Shape | None:
    """Return the shape of the part of a repeated weight that the node needs; None if it needs it all."""
    shape = _origin(weight).shape
    if plain_operator(node.op) == "MatMul":
        # A MatMul broadcasts only its batch axes, so a compiler has to store repeated rows and columns.
        shape = (*shape[:-2], *weight.shape[-2:])
    elif Trait.BROADCASTS in entry_of(node.op).traits:
        shape = tuple(1 if one == 1 else size for one, size in zip(shape, weight.shape, strict=True))
    else:
        return None
    return None if shape == weight.shape else shape


def _cut_to(weight: Tensor, shape: Shape, name: str) -> Tensor:
    scale_bytes = weight.scale_bytes * prod(shape) // weight.elements
    return replace(weight, name=name, shape=shape, scale_bytes=scale_bytes)
