"""Find the channels of a model in onnxruntime's NCHWc layout that only pad the last block.

onnxruntime's optimiser pads every convolution's channels to whole blocks with zero weights, whose MACs are
not the model's. The true channel count is stated where a tensor enters or leaves the layout. Elsewhere it has
to be deduced from the zero weights.
"""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import onnx_ir as ir

from npusweep.ir.inference.node_names import operator_name
from npusweep.ir.operators.expansions.convolutions import BLOCK_SIZES, BLOCKED_DOMAIN, BLOCKED_MUL
from npusweep.ir.operators.table import entry_of
from npusweep.ir.shapes.dims import SymbolicShape
from npusweep.ir.shapes.facts import NumpyArray, attribute

_CONV, _ENTRY, _EXIT = (f"{BLOCKED_DOMAIN}.{op}" for op in ("Conv", "ReorderInput", "ReorderOutput"))
_RESIDUAL_INPUT = 3
_TINY = np.finfo(float).tiny


class FillerChannels:
    """A memo of how many of each tensor's channels are padding."""

    def __init__(self, shape_of: Callable[[ir.Value], SymbolicShape]) -> None:
        self._shape_of = shape_of
        self._fillers: dict[ir.Value, int] = {}

    def of(self, node: ir.Node) -> tuple[int, int]:
        """Return the number of padding channels in one group's inputs, and in all of the node's outputs.

        Only dense and depthwise convolutions are padded.
        """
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

    def _channels(self, value: ir.Value, axis: int = 1) -> int:
        shape = self._shape_of(value)
        return size if len(shape) > 2 and isinstance(size := shape[axis], int) else 0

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
        producer = value.producer()
        if (
            producer is not None
            and operator_name(producer) == _ENTRY
            and (source := producer.inputs[0]) is not None
        ):
            yield self._channels(source, -1 if attribute(producer, "channels_last", 0) else 1)
        for consumer in value.consumers():
            if operator_name(consumer) == _EXIT and isinstance(
                channels := attribute(consumer, "channels"), int
            ):
                yield channels
            elif operator_name(consumer) == "Concat":
                # The optimiser concatenates only whole blocks, so an input of a Concat has no padding.
                yield self._channels(value)


def _tied_values(node: ir.Node) -> list[ir.Value]:
    """Return the node's activations that have the same unpadded channel count as its output."""
    op, inputs = operator_name(node), node.inputs
    if op == _CONV:
        inputs = [*(inputs[:1] if attribute(node, "group", 1) > 1 else ()), *inputs[_RESIDUAL_INPUT:]]
    elif op in (_ENTRY, _EXIT) or not (node.domain or entry_of(op).category in ("activation", "elementwise")):
        return []
    return [
        value for value in (*inputs, *node.outputs[:1]) if value is not None and value.const_value is None
    ]


def _zero_filters(node: ir.Node | None) -> int | None:
    """Return the number of all-zero filters at the end of a convolution's weight, or None if unknown."""
    # A Mul that was turned into a convolution doesn't have its factors padded with zeros.
    if node is None or operator_name(node) != _CONV or (node.name or "").endswith(BLOCKED_MUL):
        return None
    if (values := stored_values(node.inputs[1])) is None:
        return None
    counts = []
    for size in BLOCK_SIZES:
        if len(values) % size == 0:
            used = np.flatnonzero(by_filter(values[-size:], size).any(axis=1))
            counts += [size - 1 - int(used[-1])] if used.size else []
    # A wrong block size mixes real filters with the padding and finds less of it, so the largest count wins.
    return max(counts, default=None)


def stored_values(weight: ir.Value | None) -> NumpyArray | None:
    """Return a weight's values, or None if the weight is computed or its weights file is missing."""
    try:
        return None if weight is None or weight.const_value is None else weight.const_value.numpy()
    except (OSError, ValueError):
        return None


def by_filter(values: NumpyArray, size: int) -> NumpyArray:
    """Rearrange a blocked weight to one row per filter.

    In memory, a block's filters are the innermost axis.
    """
    return values.reshape(len(values) // size, -1, size).swapaxes(1, 2).reshape(len(values), -1)


def block_size(weights: Sequence[ir.Value]) -> int | None:
    """Return the block size that a model's weights were reordered for, or None if no size fits them.

    The file doesn't state the size. A wrong size mixes the filters with each other and with the padding,
    which evens out their energies (sums of squares). So the size that gives the lowest geometric mean of the
    energies is chosen.
    """
    arrays = [values for values in map(stored_values, weights) if values is not None and values.size]

    def evenness(size: int) -> float:
        energies = (by_filter(_relative_energies(values), size).sum(axis=1) for values in arrays)
        return sum(float(np.log(one + _TINY).sum()) for one in energies)

    fitting = [size for size in BLOCK_SIZES if all(len(values) % size == 0 for values in arrays)]
    return min(fitting, key=evenness) if len(fitting) > 1 else next(iter(fitting), None)


def _relative_energies(values: NumpyArray) -> NumpyArray:
    """Return the squared weights of the last filters, normalised over each run of neighbours in memory.

    Neighbours share an input channel, so this removes the differences in scale between input channels.
    """
    size = max(BLOCK_SIZES)
    squares = np.square(values[-size:], dtype=float).reshape(-1, size)
    return np.asarray(squares / (squares.sum(axis=1, keepdims=True) + _TINY)).reshape(size, -1)
