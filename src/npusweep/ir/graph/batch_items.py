"""Shrink a graph to a fraction of its batch, if the batch items are provably independent.

Each activation that depends on the batch has one batch axis, on which the items lie one after another in
equal shares. An operator keeps the items independent if its result has such an axis too. The batch is not
split if the graph has any operator that is not known to keep them independent.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from math import prod

from npusweep.ir.graph.compute_graph import Alternative, ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.kinds import Shape
from npusweep.ir.operators.table import plain_operator

_COPIES_ALONG_AXES = ("Concat", "Slice", "Split", "Pad", "Tile", "DepthToSpace", "SpaceToDepth")


def batch_of(graph: ComputeGraph) -> int:
    """Return the batch size, taken from the first axis of the first input of the highest rank."""
    shapes = [node.kind.shape for node in graph.nodes if isinstance(node.kind, kinds.Input)]
    shape = max(shapes, key=len, default=())
    return shape[0] if len(shape) > 1 else 1


def one_of_runs(graph: ComputeGraph, runs: int) -> ComputeGraph | None:
    """Return the graph for one of `runs` equal parts of the batch, or None if items may affect each other.

    An input whose first axis is not the batch is given whole to every run.
    """
    batch = batch_of(graph)
    inputs = (node.outputs[0] for node in graph.nodes if isinstance(node.kind, kinds.Input))
    axes = {tensor.name: 0 for tensor in inputs if tensor.shape[:1] == (batch,)}
    if (nodes := _cut(graph.nodes, graph.tensors, axes, runs)) is None:
        return None
    alternatives = (_cut_alternative(alternative, graph, axes, runs) for alternative in graph.alternatives)
    return replace(graph, nodes=nodes, alternatives=tuple(filter(None, alternatives)))


def _cut_alternative(
    alternative: Alternative, graph: ComputeGraph, axes: dict[str, int], runs: int
) -> Alternative | None:
    made = {tensor.name: tensor for node in alternative.nodes for tensor in node.outputs}
    read = {name for node in alternative.nodes for name in node.inputs} - made.keys()
    if not read <= graph.tensors.keys():
        # The alternative belongs to a branch of an If that this graph doesn't take.
        return None
    nodes = _cut(alternative.nodes, made | {name: graph.tensors[name] for name in read}, axes, runs)
    return None if nodes is None else replace(alternative, nodes=tuple(nodes))


def _cut(
    nodes: Iterable[ComputeNode], tensors: Mapping[str, Tensor], axes: dict[str, int], runs: int
) -> list[ComputeNode] | None:
    """Return the nodes with their batch divided by `runs`, or None if a node may mix the batch items.

    `axes` maps a tensor's name to its batch axis. The nodes' outputs are added to it.
    """

    def part_of(tensor: Tensor) -> Tensor:
        if (axis := axes.get(tensor.name)) is None:
            return tensor
        shape = tensor.shape
        return replace(tensor, shape=(*shape[:axis], shape[axis] // runs, *shape[axis + 1 :]))

    parts = []
    for node in nodes:
        inputs, kind = [tensors[name] for name in node.inputs], node.kind
        if any(name in axes for name in node.inputs) and not isinstance(kind, kinds.Output):
            axis = _batch_axis(node, inputs, [axes.get(name) for name in node.inputs])
            if axis is None or not all(_divides(tensor.shape, axis, runs) for tensor in node.outputs):
                return None
            axes.update((tensor.name, axis) for tensor in node.outputs)
        outputs = [part_of(tensor) for tensor in node.outputs]
        if isinstance(kind, kinds.Input | kinds.Output):
            kind = replace(kind, shape=part_of((node.outputs or inputs)[0]).shape)
        elif isinstance(kind, kinds.MatMul):
            kind = replace(kind, output_shape=outputs[0].shape)
        parts.append(replace(node, kind=kind, outputs=outputs))
    return parts


def _divides(shape: Shape, axis: int, runs: int) -> bool:
    return 0 <= axis < len(shape) and shape[axis] % runs == 0


def _batch_axis(node: ComputeNode, inputs: Sequence[Tensor], axes: Sequence[int | None]) -> int | None:
    """Return the batch axis of the node's outputs, or None if the node may mix the batch items.

    `axes` has the batch axis of each input, or None for an input that has no batch axis.
    """
    if not node.outputs:
        return None
    op, kind, result = plain_operator(node.op), node.kind, node.outputs[0].shape
    if isinstance(kind, kinds.Activation | kinds.Elementwise) and op != "BatchNormalization":
        return _broadcast_axis([tensor.shape for tensor in inputs], axes, result)
    if isinstance(kind, kinds.MatMul):
        return _product_axis(op, kind, inputs, axes, result)
    source, axis = inputs[0].shape, axes[0]
    if op == "Gather" and axis is None and isinstance(kind, kinds.DataMovement) and kind.axes:
        # Only the indices have a batch axis, so each item looks up its own rows of a shared table.
        return None if axes[1] is None else kind.axes[0] + axes[1]
    if axis is None or any(other != (axis if op == "Concat" else None) for other in axes[1:]):
        return None
    keeps_size = all(tensor.shape[axis : axis + 1] == (source[axis],) for tensor in node.outputs)
    match kind:
        case kinds.Convolution() | kinds.Pooling() | kinds.Elementwise():
            return 0 if axis == 0 and len(node.outputs) == 1 else None
        case kinds.Softmax() | kinds.Normalization():
            # The items are independent only if the scale and the shift are the same for the whole batch.
            shapes = [tensor.shape for tensor in inputs if len(tensor.shape) > 1]
            is_apart = axis not in kind.axes and _broadcast_axis(shapes, axes, result) == axis
            return axis if is_apart else None
        case kinds.Reduction() if axis not in kind.axes:
            return axis if len(result) == len(source) else axis - sum(one < axis for one in kind.axes)
        case kinds.Resize() if keeps_size and kind.coordinates != "tf_crop_and_resize":
            return axis
        case kinds.Transpose():
            return kind.permutation.index(axis)
        # DynamicQuantizeLinear mixes the items, because it computes one scale from the whole batch.
        case kinds.View() if op != "DynamicQuantizeLinear":
            outer = prod(source[:axis])
            return next(
                (at for at, size in enumerate(result) if size > 1 and prod(result[:at]) == outer), None
            )
        case kinds.DataMovement(axes=(along,)) if op == "Gather" and along != axis:
            return axis if axis < along else axis + len(result) - len(source)
        case kinds.DataMovement() if op == "Expand":
            return _broadcast_axis([source], axes, result)
        case kinds.DataMovement() if op in _COPIES_ALONG_AXES and keeps_size:
            return None if kind.step < 0 or any(kind.offsets[axis : axis + 1]) else axis
    return None


def _broadcast_axis(shapes: Sequence[Shape], axes: Sequence[int | None], result: Shape) -> int | None:
    """Return the batch axis of a broadcast result, or None if the operands don't agree on one.

    All batched operands must map their batch to the same axis, and the others must have size 1 there.
    """
    operands = list(zip(shapes, axes, strict=False))
    from_end = {axis - len(shape) for shape, axis in operands if axis is not None}
    if len(from_end) != 1 or -(at := min(from_end)) > len(result):
        return None
    for shape, axis in operands:
        if len(shape) >= -at and shape[at] != (1 if axis is None else result[at]):
            return None
    return len(result) + at


def _product_axis(
    op: str, kind: kinds.MatMul, inputs: Sequence[Tensor], axes: Sequence[int | None], result: Shape
) -> int | None:
    """Return the batch axis of a matrix product's result, or None if the product may mix the batch items.

    The items may be whole matrices, or the rows of the first operand.
    """
    if op not in ("MatMul", "Gemm") or len(inputs) < 2:
        return None
    left, right, *bias = (tensor.shape for tensor in inputs)
    if min(len(left), len(right)) < 2 or axes[0] == len(left) - 1:
        return None
    if axes[1] is not None and axes[1] >= len(right) - 2:
        return None
    if op == "Gemm" and left[-2] == kind.depth_given([left]):
        # The kind doesn't record `transA`, and these shapes would also fit a transposed first operand.
        return None
    return _broadcast_axis([(*left[:-1], 1), (*right[:-2], 1, 1), *bias], axes, result)
