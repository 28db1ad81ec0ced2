"""Divide a time among the kinds of work that it rests on, so that ranges and fits can tell them apart."""

from collections import defaultdict
from collections.abc import Iterable
from math import fsum

from npusweep.compiler.plan.work import Loops, Work
from npusweep.devices.work_kinds import WorkKind

# Kinds of work, each with its cycles. A kind may be listed more than once.
Parts = tuple[tuple[WorkKind, float], ...]
# The time of each kind of work, in any one unit.
WorkTimes = dict[WorkKind, float]

# An image has at most this many channels, which leaves most of a MAC array's inputs idle.
_IMAGE_CHANNELS = 4
_VECTOR_KINDS: dict[str | None, WorkKind] = {
    "broadcast": "broadcast",
    "interpolation": "bilinear-resize",
    "transpose": "transpose",
    "pixel_shuffle": "pixel-shuffle",
    "conversion": "conversion",
    "convolution": "fused-add",
    "matmul": "fused-add",
    "recurrent": "recurrent",
    "pooling": "pooling",
    "normalization": "normalization",
    "softmax": "softmax",
    "reduction": "reduction",
    "resize": "nearest-resize",
    "movement": "copy",
}


def product_kind(loops: Loops, work: Work) -> WorkKind:
    """Return the kind of one of a layer's convolutions or matrix products."""
    if work.category == "recurrent":
        return "recurrent"
    if work.category == "matmul":
        return "attention" if not work.weights else "matrix-product" if loops.pixels > 1 else "matrix-vector"
    if loops.depthwise:
        return "depthwise"
    if loops.frames > 1:
        return "convolution-3d"
    if loops.form:
        return loops.form
    if loops.groups > 1:
        return "grouped"
    if loops.input_channels <= _IMAGE_CHANNELS:
        return "first-layer"
    return "convolution" if loops.taps > 1 else "pointwise"


def vector_kind(work: Work) -> WorkKind:
    """Return the kind of a layer's work on single elements."""
    is_thin = work.image and work.image[2] <= _IMAGE_CHANNELS
    return _VECTOR_KINDS.get(work.case or work.category, "thin" if is_thin else "elementwise")


def main_kind(work: Work) -> WorkKind:
    return product_kind(work.products[-1], work) if work.products else vector_kind(work)


def total(parts: Parts) -> float:
    return sum([cycles for _, cycles in parts])


def scaled(parts: Parts, factor: float) -> Parts:
    return parts if factor == 1 else tuple([(kind, cycles * factor) for kind, cycles in parts])


def stretched(parts: Parts, cycles: float) -> Parts:
    """Return parts in the same proportions that add up to `cycles`."""
    return scaled(parts, cycles / total(parts)) if cycles else ()


def overlapped(first: Parts, second: Parts, overlap: float = 1) -> Parts:
    """Return the time of two jobs, when the share `overlap` of the shorter hides behind the longer."""
    if not (first and second):
        return first or second
    longer, shorter = (first, second) if total(first) >= total(second) else (second, first)
    return longer if overlap == 1 else longer + scaled(shorter, 1 - overlap)


def work_times(runs: Iterable[tuple[Parts, float]]) -> WorkTimes:
    """Add up parts by their kind, each multiplied by its factor. Kinds without any time are left out."""
    times: WorkTimes = defaultdict(float)
    for parts, factor in runs:
        for kind, cycles in parts:
            times[kind] += cycles * factor
    return {kind: time for kind, time in times.items() if time}


def shares_of(times: WorkTimes) -> WorkTimes:
    whole = fsum(times.values())
    return {kind: time / whole for kind, time in times.items()}
