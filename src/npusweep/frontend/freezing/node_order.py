"""Sort a few nodes of a large graph into execution order, without traversing the whole graph each time."""

import itertools
import math
from collections.abc import Collection

import onnx_ir as ir


class NodeOrder:
    """Sort keys for the nodes of each graph, which stay valid as nodes are inserted.

    A node starts with the key (position, infinity). A node inserted before it gets the key (position, serial
    number, infinity), which sorts just before that.
    """

    def __init__(self) -> None:
        self._keys: dict[ir.Graph | None, dict[ir.Node, tuple[float, ...]]] = {}
        self._serial = itertools.count()

    def inserted(self, node: ir.Node, before: ir.Node) -> None:
        keys = self._keys.get(before.graph)
        if keys is not None and before in keys:
            keys[node] = (*keys[before][:-1], next(self._serial), math.inf)

    def sort(self, nodes: Collection[ir.Node], graph: ir.Graph) -> list[ir.Node]:
        """Return the `nodes` that belong directly to `graph`, in execution order."""
        present = [node for node in nodes if node.graph is graph]
        keys = self._keys.get(graph, {})
        if not all(node in keys for node in present):
            keys = self._keys[graph] = {node: (place, math.inf) for place, node in enumerate(graph)}
        return sorted(present, key=keys.__getitem__)
