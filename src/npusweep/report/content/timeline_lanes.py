"""Assign each layer to a lane of the timeline charts, by what limits or causes its time."""

from typing import Literal

from npusweep.compiler.timing.cost import Bound
from npusweep.compiler.timing.layer import Layer

Lane = Bound | Literal["conversion", "hand-over", "host"]


def lane_of(layer: Layer) -> Lane:
    """Return the layer's lane in the timeline.

    The `host` lane holds only operators that fall back to the host. The fixed overhead of an inference is
    also spent on the host, but it has its own lane because no fallback causes it.
    """
    if layer.role == "conversion":
        return "conversion"
    if layer.role == "handover":
        return "hand-over"
    if layer.role == "overhead":
        return "overhead"
    return "host" if layer.unit == "host" else layer.bound
