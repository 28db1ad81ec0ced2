"""The key under which a group's costs are memoised.

The key holds no names. Networks repeat their layers, and groups with equal keys are priced only once.
"""

from typing import NamedTuple

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.operations import Decomposition
from npusweep.compiler.plan.work import Work


class CostKey(NamedTuple):
    """Everything that a group's cost depends on, except its layouts, its schedule and its cached weights."""

    work: Work
    decomposition: Decomposition | None
    on_host: bool
    # Whether the group only moves data, as a slice or a look-up does.
    moves: bool
    input_count: int
    # `extents` and `has_layout` have an entry for each of the group's inputs and then for each output.
    extents: tuple[Extent, ...]
    has_layout: tuple[bool, ...]
    # Whether each input, output and scratch buffer would be on chip if the SRAM were unlimited.
    on_chip: tuple[bool, ...]
    # Whether each of those buffers is off chip only for lack of room.
    spilled: tuple[bool, ...]
