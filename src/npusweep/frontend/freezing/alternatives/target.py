"""What freezing needs to know of the device that it rewrites a model for."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from npusweep.ir.graph.compute_graph import Alternative, ComputeGraph


class Target(NamedTuple):
    """The caller supplies both functions, so that the front end does not depend on the compiler."""

    # Whether the device has the operator with this name.
    supports: Callable[[str], bool]
    # Those of a graph's alternatives that the device's compiler keeps.
    chosen_alternatives: Callable[[ComputeGraph], Sequence[Alternative]]
