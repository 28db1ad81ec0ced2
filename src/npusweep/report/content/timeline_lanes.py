"""What a layer's time is put down to, in the page's timeline and in the terminal's."""

from typing import Literal

from npusweep.compiler.timing.cost import Bound
from npusweep.compiler.timing.layer import Layer

Lane = Bound | Literal["conversion", "hand-over", "host"]


def lane_of(layer: Layer) -> Lane:
    """`host` is for operators alone. The host also pays the fixed overhead, but no fallback causes that."""
    if layer.role == "conversion":
        return "conversion"
    if layer.role == "handover":
        return "hand-over"
    if layer.role == "overhead":
        return "overhead"
    return "host" if layer.unit == "host" else layer.bound
