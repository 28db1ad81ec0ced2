"""Find the chains of layers that can run as a cascade, and size the rolling buffers between them.

The layers of a cascade take turns, each computing one stripe of rows at a time. A tensor between two of them
then needs only a rolling buffer of a few rows.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from npusweep.compiler.memory.lifetimes import LiveRange
from npusweep.compiler.plan.operations import Operation
from npusweep.compiler.plan.plan import Group
from npusweep.compiler.plan.tensor_index import TensorIndex
from npusweep.compiler.rounding import ceil_div, round_up
from npusweep.ir.operators import kinds

MAX_CASCADE_GROUPS = 16
# The stripe heights that are tried for the last layer of a cascade.
_STRIPE_ROWS = (1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 128)
_WORKS_ON_ROWS = (kinds.Convolution, kinds.Pooling, kinds.Elementwise)


class ScheduledLayer:
    """A group that takes time, with its input, output and scratch buffers, in that order."""

    def __init__(self, position: int, group: Group, owner: dict[str, LiveRange]) -> None:
        self.position, self.group = position, group
        names = [tensor.name for tensor in group.inputs + group.outputs]
        self.buffers = [owner[name] for name in (*names, *dict(group.scratch))]
        self.operation = _striped_operation(group)
        # `link` is the buffer that this layer could receive in stripes from the previous layer, if the two
        # can be cascaded. `link_rows` is the height of the whole tensor in that buffer.
        self.link: LiveRange | None = None
        self.link_rows = 0


class Stripes(NamedTuple):
    """A cascade's geometry: each layer's stripe height, and the rolling buffers' heights and total size."""

    rows: tuple[int, ...]
    rolling_rows: tuple[int, ...]
    rolling_bytes: int


def scheduled_layers(groups: Sequence[Group], live_ranges: Sequence[LiveRange]) -> list[ScheduledLayer]:
    """Return the groups that take time, each linked to the previous one if the two can be cascaded."""
    owner = {name: live_range for live_range in live_ranges for name in live_range.tensors}
    index = TensorIndex(groups)
    layers = [ScheduledLayer(at, group, owner) for at, group in enumerate(groups) if group.unit is not None]
    for before, after in pairwise(layers):
        if not (before.operation and after.operation) or after.group.layout_changes or after.group.handover:
            continue
        link, box = before.buffers[-1], before.operation.write.box
        passed_on = (link.first_group, link.last_group) == (before.position, after.position)
        if not passed_on or link.on_host or link.off_chip_reason:
            continue
        # The tensor's rows must be contiguous in memory, and both layers must see the tensor in the same
        # shape.
        in_rows = (
            len({index.tensor(name).shape for name in link.tensors}) == 1
            and not before.group.writes[0].channels_first
        )
        reads = {
            read.box
            for read in after.operation.reads
            if read.home == "tensor" and after.buffers[read.slot] is link
        }
        if in_rows and reads == {box} and before.group.main.repeats == after.group.main.repeats:
            after.link, after.link_rows = link, box.height
    return layers


def _striped_operation(group: Group) -> Operation | None:
    """Return the group's operation, if it has only one and that can run one stripe at a time.

    An operation with a chain of elementwise functions can't run in stripes.
    """
    decomposition = group.decomposition
    if not (
        decomposition
        and len(decomposition.operations) == 1
        and isinstance(group.main.kind, _WORKS_ON_ROWS)
        and group.writes
    ):
        return None
    [operation] = decomposition.operations
    is_chain = len(operation.functions) > (operation.engine == "elementwise")
    whole = operation.repeats > 1 or operation.upscale > 1 or operation.write.box.height == 1
    return None if is_chain or whole else operation


def rolling_bytes(layer: ScheduledLayer, rows: int) -> int:
    assert layer.link
    return ceil_div(layer.link.bytes * rows, layer.link_rows)


def cascades_ending_at(
    layers: Sequence[ScheduledLayer], last: int, *, thinnest_only: bool = False
) -> Iterator[tuple[int, list[Stripes]]]:
    """Yield the possible cascades that end at layer `last`, shortest first.

    Each is given as its first layer, and the stripe geometries in which every rolling buffer is smaller than
    its whole tensor.
    """
    operation = layers[last].operation
    if not (operation and layers[last].link):
        return
    heights = _STRIPE_ROWS[: 1 if thinnest_only else None]
    options = [Stripes((rows,), (), 0) for rows in heights if 2 * rows <= operation.write.box.height]
    for first in range(last - 1, max(-1, last - MAX_CASCADE_GROUPS), -1):
        consumer = layers[first + 1]
        if not (consumer.link and consumer.operation):
            return
        stride, span, height = consumer.operation.stride[0], consumer.operation.span[0], consumer.link_rows
        longer = []
        for stripes in options:
            written, read = stripes.rows[0] * stride, (stripes.rows[0] - 1) * stride + span
            # The buffer holds the stripe that is being read and the stripe that is being written. Its height
            # is rounded up to a multiple of the rows that are read at once.
            if (rows := round_up(written + read, read)) < height:
                longer.append(
                    Stripes(
                        (written, *stripes.rows),
                        (rows, *stripes.rolling_rows),
                        stripes.rolling_bytes + rolling_bytes(consumer, rows),
                    )
                )
        if not (options := longer):
            return
        yield first, options
