"""Find the axis of each tensor that holds its channels. A layout such as NHWC is defined by that axis."""

from collections import defaultdict
from dataclasses import dataclass
from math import prod
from typing import Self

from npusweep.devices.data_layout import LAYOUT_RANKS, DataLayout
from npusweep.ir.graph.compute_graph import ComputeGraph, ComputeNode, Tensor
from npusweep.ir.operators import kinds
from npusweep.ir.operators.entry import Trait
from npusweep.ir.operators.table import operators_with

_CHANNELS_FIRST_OPS = operators_with(Trait.CHANNELS_FIRST)


def has_layout(tensor: Tensor) -> bool:
    """Return whether the tensor has a layout to choose.

    Constants don't: they are arranged at compile time.
    """
    return len(tensor.shape) in LAYOUT_RANKS and not tensor.constant


def keeps_axes(node: ComputeNode) -> bool:
    """Return whether each axis of the node's inputs corresponds to the same axis of its outputs."""
    return node.kind.keeps_axes or (isinstance(node.kind, kinds.DataMovement) and node.kind.per_axis)


@dataclass(frozen=True)
class ChannelAxes:
    """The channel axis of every tensor in a graph.

    The channels are axis 1 for the tensors of convolutions and poolings, and for tensors that are connected
    to those by operators which keep the axes. For every other tensor, the channels are the last axis.
    """

    # The names of the tensors whose channels are axis 1.
    channels_first: frozenset[str] = frozenset()

    @classmethod
    def of(cls, graph: ComputeGraph) -> Self:
        alike: dict[str, list[str]] = defaultdict(list)
        pending: list[str] = []
        for node in graph.nodes:
            tensors = [tensor for tensor in (*graph.inputs_of(node), *node.outputs) if has_layout(tensor)]
            if not tensors:
                continue
            last = tensors[-1]
            if isinstance(node.kind, kinds.Convolution | kinds.Pooling) or node.op in _CHANNELS_FIRST_OPS:
                pending += [tensor.name for tensor in tensors]
            elif keeps_axes(node) or isinstance(node.kind, kinds.View):
                for tensor in tensors[:-1]:
                    same = (
                        len(tensor.shape) == len(last.shape)
                        if keeps_axes(node)
                        else tensor.shape[:2] == last.shape[:2]
                    )
                    if same:
                        alike[tensor.name].append(last.name)
                        alike[last.name].append(tensor.name)
        reached: set[str] = set()
        while pending:
            name = pending.pop()
            if name not in reached:
                reached.add(name)
                pending += alike[name]
        return cls(frozenset(reached))

    def axis(self, tensor: Tensor) -> int:
        return 1 if tensor.name in self.channels_first else len(tensor.shape) - 1

    def model_layout(self, tensor: Tensor) -> DataLayout:
        """Return the layout that corresponds to the tensor's order of axes in the model."""
        return (DataLayout.NCHW if tensor.name in self.channels_first else DataLayout.NHWC).at_rank(
            len(tensor.shape)
        )

    def sizes(self, tensor: Tensor) -> tuple[int, int, int]:
        """Return the tensor's batch size, its number of channels, and the product of its other axes."""
        if len(tensor.shape) < 2:
            return 1, tensor.elements, 1
        axis = self.axis(tensor)
        return tensor.shape[0], tensor.shape[axis], prod(tensor.shape[1:axis] + tensor.shape[axis + 1 :])

    def only_relabels(self, node: ComputeNode, source: Tensor) -> bool:
        """Return whether the node is a Transpose between channels-first and channels-last.

        Such a Transpose moves no data in a plan, because the choice of layouts accounts for it.
        """
        if not (isinstance(node.kind, kinds.Transpose) and has_layout(source)):
            return False
        rank = len(source.shape)
        moves = {(1, rank - 1): (0, *range(2, rank), 1), (rank - 1, 1): (0, rank - 1, *range(1, rank - 1))}
        return tuple(node.kind.permutation) == moves.get((self.axis(source), self.axis(node.outputs[0])))
