"""List the layouts in which a node of a graph can run.

`rules.py` says which layouts the node's category accepts. If the node's axes don't line up with a layout's
batch, channels and positions, this module allows only the model's own order of axes.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import product

from npusweep.compiler.layout.channel_axes import ChannelAxes, keeps_axes
from npusweep.compiler.layout.layout_graph import LayoutChoice
from npusweep.compiler.layout.rules import PLAIN_LAYOUTS, WINDOWED, LayoutRules
from npusweep.devices.data_layout import DataLayout
from npusweep.ir.graph.compute_graph import ComputeNode, Tensor
from npusweep.ir.operators import kinds


def either_order(as_in_model: LayoutChoice) -> tuple[LayoutChoice, ...]:
    """Return the choices for a model input or output that may be either channels-first or channels-last."""

    def flipped(layouts: tuple[DataLayout, ...]) -> tuple[DataLayout, ...]:
        return tuple(PLAIN_LAYOUTS[layout.channels_last].at_rank(layout.rank or 4) for layout in layouts)

    other = LayoutChoice(flipped(as_in_model.reads), flipped(as_in_model.writes))
    return tuple(dict.fromkeys((as_in_model, other)))


@lru_cache(maxsize=1 << 10)
def _choices_among(
    layouts: tuple[DataLayout, ...],
    mixable: tuple[DataLayout, ...],
    model: tuple[DataLayout, ...],
    input_count: int,
    has_preference: bool,
    is_view: bool,
) -> tuple[LayoutChoice, ...]:
    """Return a node's choices, given the `layouts` that it accepts.

    `model` has the model's own layout for each input and then each output. It is the only choice if `layouts`
    is empty. The node may read one of the `mixable` layouts and write another.
    """
    if not layouts:
        return (LayoutChoice(model[:input_count], model[input_count:]),)
    ranks = [own.rank or 4 for own in model]
    highest = max(ranks)
    native = [layout for layout in layouts if layout in mixable]
    pairs = [(layout, layout) for layout in layouts]
    pairs += [(read, write) for read, write in product(native, native) if read is not write]
    choices = []
    for read, write in pairs:
        # An operand of lower rank, which is broadcast along new axes, keeps the model's order of axes.
        chosen = tuple(
            (read if at < input_count else write).at_rank(rank) if is_view or rank == highest else model[at]
            for at, rank in enumerate(ranks)
        )
        preferred = write is layouts[0] if has_preference else read is write
        choices.append(LayoutChoice(chosen[:input_count], chosen[input_count:], preferred=preferred))
    return tuple(choices)


class NodeChoices:
    """The layout choices of nodes on one unit.

    If the unit `mixes`, it can read one native layout and write another.
    """

    def __init__(self, axes: ChannelAxes, rules: LayoutRules, mixes: bool) -> None:
        self._axes, self._rules = axes, rules
        self._mixable = tuple(rules.native) if mixes else ()

    def choices(
        self,
        node: ComputeNode,
        inputs: Sequence[Tensor],
        outputs: Sequence[Tensor],
        *,
        copies: bool,
        weighted: bool,
    ) -> tuple[LayoutChoice, ...]:
        """Return the node's choices. `inputs` and `outputs` are only those of its tensors that have a layout.

        Only a node that `copies` its data can write a different layout from the one that it reads. `weighted`
        says that the node is a matrix product with weights, or a view that only such products read.
        """
        tensors = (*inputs, *outputs)
        layouts, has_preference = self._layouts(node, inputs, outputs, weighted) if tensors else ([], False)
        return _choices_among(
            tuple(layouts),
            self._mixable if copies and inputs and outputs else (),
            tuple(map(self._axes.model_layout, tensors)),
            len(inputs),
            has_preference,
            isinstance(node.kind, kinds.View),
        )

    def _layouts(
        self, node: ComputeNode, inputs: Sequence[Tensor], outputs: Sequence[Tensor], weighted: bool
    ) -> tuple[list[DataLayout], bool]:
        """Return the layouts that the node accepts, and whether it prefers the first of them.

        The list is empty if the node can run only in the model's own order of axes.
        """
        axes, kind, tensors = self._axes, node.kind, (*inputs, *outputs)
        if isinstance(kind, kinds.Convolution | kinds.Pooling):
            return self._rules.accepted(kind.category), True
        if not inputs:
            return [], False
        source = inputs[0]
        if isinstance(kind, kinds.View):
            return self._through_view(source, node.outputs[0], bool(outputs), weighted), False
        if isinstance(kind, kinds.Transpose):
            return (self._rules.every if axes.only_relabels(node, source) else []), False
        if isinstance(kind, kinds.MatMul):
            channels_last = all(axes.model_layout(tensor).channels_last for tensor in tensors)
            usable = [layout for layout in self._rules.native if not layout.channels_first]
            return (usable if weighted and channels_last else []), True
        if not keeps_axes(node):
            return [], False
        return self._along_axes(node, source, tensors), kind.category in WINDOWED

    def _through_view(
        self, source: Tensor, result: Tensor, has_layout: bool, weighted: bool
    ) -> list[DataLayout]:
        axes = self._axes
        if not has_layout:
            # The weights of a matrix product after a flattening can be reordered to match either plain
            # layout.
            flattens = result.shape[:1] == source.shape[:1] and len(result.shape) == 2
            return list(PLAIN_LAYOUTS) if weighted and flattens else []
        same_family = axes.model_layout(source).channels_first == axes.model_layout(result).channels_first
        return self._rules.through_view(
            keeps_channels=same_family and axes.sizes(source) == axes.sizes(result),
            keeps_rows=source.shape == result.shape,
        )

    def _along_axes(self, node: ComputeNode, source: Tensor, tensors: Sequence[Tensor]) -> list[DataLayout]:
        axes, kind = self._axes, node.kind
        rank, channel_axis = len(source.shape), axes.axis(source)
        if isinstance(kind, kinds.Softmax | kinds.Normalization):
            if kind.axes == (channel_axis,):
                return self._rules.accepted(kind.category)
            # An operator that works over all positions gives the same result in any layout. An operator over
            # only some of them needs the model's order.
            if not {*kind.axes} >= set(range(1, rank)) - {channel_axis}:
                return []
        result_rank = len(node.outputs[0].shape)
        if isinstance(kind, kinds.Reduction) and result_rank != rank:
            return (
                self._rules.every
                if result_rank < 2 or (result_rank == 2 and {0, channel_axis}.isdisjoint(kind.axes))
                else []
            )
        # An operand of lower rank is broadcast against the last axes, which needs the model's order unless
        # the operand is just a vector.
        if any(
            len(tensor.shape) != result_rank and max(tensor.shape) != tensor.elements for tensor in tensors
        ):
            return []
        if isinstance(kind, kinds.DataMovement):
            channel_counts = [axes.sizes(tensor)[1] for tensor in tensors]
            shift = sum(kind.offsets[channel_axis : channel_axis + 1])
            return self._rules.accepted(kind.category, channel_counts, shift)
        over_positions = isinstance(kind, kinds.Softmax | kinds.Normalization)
        return self._rules.every if over_positions else self._rules.accepted(kind.category)
