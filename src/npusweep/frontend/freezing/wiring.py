"""Read and change a graph's connections in constant time.

onnx-ir copies all of a value's uses to count them, all of a node's inputs to change one input, and all of a
graph's outputs to remove a node. Editing a wide graph through its public API therefore takes quadratic time.
This is the only module that uses onnx-ir's private fields. `tests/frontend/freezing/test_wiring.py` checks
each function against its public counterpart.
"""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

import onnx_ir as ir

# A node with at most this many inputs keeps them as a tuple, because copying so few on each edit is cheap.
_FEW_INPUTS = 64


def use_count(value: ir.Value) -> int:
    return len(value._uses)


def is_used(value: ir.Value) -> bool:
    """Return whether the value has a consumer or is an output of its graph."""
    return bool(value._uses) or value.is_graph_output()


def meta_of(item: ir.Value | ir.Node) -> Mapping[str, Any] | None:
    """Return the item's metadata store, or None. Reading `item.meta` instead would create an empty store."""
    return item._metadata


def set_inputs(node: ir.Node, inputs: Sequence[ir.Value | None]) -> None:
    if node.device_configurations:  # only onnx-ir's API updates these along with the inputs
        node.resize_inputs(len(inputs))
        for index, value in enumerate(inputs):
            node.replace_input_with(index, value)
        return
    for index, value in enumerate(node._inputs):
        if value is not None:
            value._remove_usage(node, index)
    node._inputs = tuple(inputs)
    for index, value in enumerate(inputs):
        if value is not None:
            value._add_usage(node, index)


def remove_node(node: ir.Node) -> None:
    """Disconnect a node from its inputs, and take it out of its graph."""
    set_inputs(node, ())
    if node.graph is not None:
        node.graph._nodes.remove(node)
        node.graph = None


class Rewiring:
    """Redirects the uses of one value to another value."""

    def __init__(self) -> None:
        # The nodes whose input tuples have become lists for the current batch, so that an input can be
        # changed in place. It is None outside a batch.
        self._opened: list[ir.Node] | None = None
        # The last known positions of each value among its graph's outputs. Other code may edit the outputs,
        # so a position is checked before it is used.
        self._output_places: dict[ir.Value, list[int]] = {}

    @contextmanager
    def batch(self) -> Iterator[None]:
        """Speed up a series of edits to nodes that have many inputs.

        Inside this block, `node.inputs` of such a node may be a list that later edits change in place.
        """
        opened: list[ir.Node] = []
        self._opened = opened
        try:
            yield
        finally:
            self._opened = None
            for node in opened:
                node._inputs = tuple(node._inputs)

    def replace(self, old: ir.Value, new: ir.Value) -> None:
        """Replace `old` by `new` in the inputs of every consumer, and among the graph's outputs."""
        if old is new:
            return
        if old.is_graph_output():
            self._replace_output(old, new)
        for node, index in old.uses():
            if node.device_configurations:
                node.replace_input_with(index, new)
                continue
            inputs: Any = node._inputs
            if type(inputs) is tuple and len(inputs) > _FEW_INPUTS and self._opened is not None:
                inputs = node._inputs = list(inputs)  # type: ignore[assignment]
                self._opened.append(node)
            if type(inputs) is list:
                inputs[index] = new
            else:
                node._inputs = (*inputs[:index], new, *inputs[index + 1 :])
            old._remove_usage(node, index)
            new._add_usage(node, index)

    def _replace_output(self, old: ir.Value, new: ir.Value) -> None:
        assert old.graph is not None
        outputs = old.graph.outputs
        while old.is_graph_output():
            hinted = self._output_places.pop(old, ())
            places = [place for place in hinted if place < len(outputs) and outputs[place] is old]
            for place in places:
                outputs[place] = new
            self._output_places[new] = places
            if not places:
                found: dict[ir.Value, list[int]] = {}
                for place, value in enumerate(outputs):
                    found.setdefault(value, []).append(place)
                self._output_places.update(found)
                assert old in found
