"""The interface through which freezing asks about the device that it optimises a model for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from npusweep.ir.graph.compute_graph import Alternative, ComputeGraph


class Target(NamedTuple):
    """Two queries about a device. The caller supplies them, so the front end need not import the compiler."""

    # Returns whether the device supports the operator with this name.
    supports: Callable[[str], bool]
    # Returns the alternatives in a graph that the device's compiler chooses to use.
    chosen_alternatives: Callable[[ComputeGraph], Sequence[Alternative]]
