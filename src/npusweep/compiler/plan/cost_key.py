"""A group without its names. Networks repeat their layers, and groups with equal workloads cost the same."""

from typing import NamedTuple

from npusweep.compiler.layout.extent import Extent
from npusweep.compiler.plan.operations import Decomposition
from npusweep.compiler.plan.work import Work


class CostKey(NamedTuple):
    """All that a group's cost depends on, but for its layouts, its schedule and its cached weights."""

    work: Work
    decomposition: Decomposition | None
    on_host: bool
    # Whether it only moves data, as a slice or a look-up does.
    moves: bool
    input_count: int
    # These two are for its inputs and then its outputs.
    extents: tuple[Extent, ...]
    has_layout: tuple[bool, ...]
    # For those and then its scratch buffers, as they lie when the SRAM is ample.
    on_chip: tuple[bool, ...]
