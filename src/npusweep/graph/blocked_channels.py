"""Which channels of a model in onnxruntime's NCHWc layout only fill up the last block.

The optimiser pads every convolution's channels to whole blocks, with weights of zero. Their MACs are not the
model's. The true count shows where a tensor enters or leaves the layout, and otherwise only in the zeros.
"""

from collections.abc import Iterator

import numpy as np
import onnx_ir as ir

from npusweep.graph.node_names import operator_name
from npusweep.graph.static_shapes import StaticShapes
from npusweep.operators.spellings.convolutions import BLOCK_SIZES, BLOCKED_DOMAIN
from npusweep.operators.table import entry_of
from npusweep.shapes.facts import attribute

_CONV, _ENTRY, _EXIT = (f"{BLOCKED_DOMAIN}.{op}" for op in ("Conv", "ReorderInput", "ReorderOutput"))
_RESIDUAL_INPUT = 3


class FillerChannels:
    def __init__(self, shapes: StaticShapes) -> None:
        self._shapes = shapes
        self._fillers: dict[ir.Value, int] = {}

    def of(self, node: ir.Node) -> tuple[int, int]:
        """Of one group's inputs, and of all outputs. Only a dense or a depthwise convolution is padded."""
        if operator_name(node) != _CONV or (source := node.inputs[0]) is None:
            return 0, 0
        return self._in(source) if attribute(node, "group", 1) == 1 else 0, self._in(node.outputs[0])

    def _in(self, value: ir.Value) -> int:
        if value not in self._fillers:
            alike = self._with_the_same_channels(value)
            stated = [count for other in alike for count in self._stated_channels(other)]
            zeros = [count for other in alike if (count := _zero_filters(other.producer())) is not None]
            fillers = self._channels(value) - stated[0] if stated else min(zeros, default=0)
            self._fillers.update(dict.fromkeys(alike, fillers))
        return self._fillers[value]

    def _channels(self, value: ir.Value) -> int:
        shape = self._shapes.shape_of(value)
        return shape[1] if len(shape) > 2 else 0

    def _with_the_same_channels(self, start: ir.Value) -> list[ir.Value]:
        found, pending = {start: None}, [start]
        while pending:
            value = pending.pop()
            for node in filter(None, (value.producer(), *value.consumers())):
                if value in (tied := _tied_values(node)):
                    fresh = [v for v in tied if v not in found and self._channels(v) == self._channels(start)]
                    found.update(dict.fromkeys(fresh))
                    pending += fresh
        return list(found)

    def _stated_channels(self, value: ir.Value) -> Iterator[int]:
        maker = value.producer()
        if maker is not None and operator_name(maker) == _ENTRY and (source := maker.inputs[0]) is not None:
            yield self._shapes.shape_of(source)[-1 if attribute(maker, "channels_last", 0) else 1]
        for reader in value.consumers():
            if operator_name(reader) == _EXIT and isinstance(channels := attribute(reader, "channels"), int):
                yield channels


def _tied_values(node: ir.Node) -> list[ir.Value]:
    """The node's tensors that have the same true channels as its output."""
    op, inputs = operator_name(node), node.inputs
    if op == _CONV:
        inputs = [*(inputs[:1] if attribute(node, "group", 1) > 1 else ()), *inputs[_RESIDUAL_INPUT:]]
    elif op in (_ENTRY, _EXIT) or not (node.domain or entry_of(op).category in ("activation", "elementwise")):
        return []
    return [
        value for value in (*inputs, *node.outputs[:1]) if value is not None and value.const_value is None
    ]


def _zero_filters(node: ir.Node | None) -> int | None:
    """How many filters at the end of a convolution's weight are all zero; None if it doesn't show."""
    weight = node.inputs[1] if node is not None and operator_name(node) == _CONV else None
    if weight is None or weight.const_value is None:
        return None
    try:
        values = weight.const_value.numpy()
    except (OSError, ValueError):
        return None
    counts = []
    for size in BLOCK_SIZES:
        if len(values) % size == 0:
            # The filters of a block are interleaved, so that they are the fastest axis in memory.
            used = np.flatnonzero(values[-size:].reshape(-1, size).any(axis=0))
            counts += [size - 1 - int(used[-1])] if used.size else []
    # A wrong block size mixes true filters with the filler, and so finds less of it.
    return max(counts, default=None)
