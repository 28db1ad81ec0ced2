"""Draw a pair's charts as lines of ASCII, which need neither colour nor a particular font."""

from collections import defaultdict
from collections.abc import Sequence
from math import ceil, log10

from npusweep.analysis.result import Simulation
from npusweep.compiler.timing.layer import Layer
from npusweep.devices.device import Device
from npusweep.report.content.figures import number, percent, quantity, size
from npusweep.report.content.timeline_lanes import Lane, lane_of

_MEMORY_ROWS = 4
# The roofline's axis extends this many powers of ten to each side of the ridge point.
_ROOFLINE_DECADES = 2
# The letter that marks each lane in the timeline, and the lane's name in the legend.
_CAUSES: dict[Lane, tuple[str, str]] = {
    "compute": ("C", "compute"),
    "weights": ("W", "weights"),
    "activations": ("A", "activations"),
    "overhead": ("O", "overhead"),
    "host": ("H", "host"),
    "hand-over": ("T", "hand-overs"),
    "conversion": ("L", "layout conversions"),
}


def timeline_chart(simulation: Simulation, width: int) -> list[str]:
    """Return the timeline and its legend.

    Each column is an equal slice of time, and shows the letter of the lane that takes up most of that slice.
    """
    strip = ""
    for overlaps in _slices(simulation, width):
        longest, _ = _time_by_lane(overlaps)[0]
        strip += _CAUSES[longest][0]
    totals = _time_by_lane([(layer, layer.latency_ms) for layer in simulation.layers])
    latency_ms = sum(time_ms for _, time_ms in totals)
    legend = [
        f"{' '.join(_CAUSES[lane]):<22}{quantity(time_ms, 'ms'):>12}{percent(time_ms / latency_ms):>8}"
        for lane, time_ms in totals
        if time_ms
    ]
    return [strip, _time_axis(simulation, width), *legend]


def memory_chart(simulation: Simulation, device: Device, width: int) -> list[str]:
    """Return a bar chart of on-chip memory, where each column shows the peak during its slice of time."""
    peak = simulation.peak_sram_bytes
    used = [max(layer.sram_bytes for layer, _ in overlaps) for overlaps in _slices(simulation, width)]
    heights = [ceil(_MEMORY_ROWS * amount / (peak or 1)) for amount in used]
    rows = [
        "".join("#" if height >= row else " " for height in heights).rstrip()
        for row in range(_MEMORY_ROWS, 0, -1)
    ]
    scale = (
        f"The top is the peak, {size(peak)}; the device has {size(round(device.hardware.sram_kib * 1024))}."
    )
    return [*rows, _time_axis(simulation, width), scale]


def roofline_chart(simulation: Simulation, device: Device, width: int) -> list[str]:
    """Return a roofline with one point for all layers but the host's, or [] if they have no MACs."""
    layers = [layer for layer in simulation.layers if layer.unit != "host"]
    macs, dram_bytes = sum(layer.macs for layer in layers), sum(layer.dram_bytes for layer in layers)
    if not macs:
        return []
    peak_gmacs = device.hardware.peak_macs_per_cycle * device.hardware.clock_mhz / 1e3
    reached_gmacs = macs / sum(layer.latency_ms for layer in layers) / 1e6
    reached = f"The {device.processor} reaches {number(reached_gmacs)} GMAC/s"
    if not dram_bytes:
        return [
            "No off-chip traffic, so only the compute roof applies.",
            f"{reached}; that roof is {number(peak_gmacs)} GMAC/s.",
        ]
    # Weights may have a memory path of their own. Use the faster of the two bandwidths, so that no model lies
    # above the roof.
    ridge = peak_gmacs / max(device.hardware.dram_bandwidth_gb_s, device.hardware.weight_bandwidth_gb_s or 0)
    share = macs / dram_bytes / ridge
    column = round((log10(share) / _ROOFLINE_DECADES + 1) / 2 * (width - 1))
    intensity = f"{number(macs / dram_bytes)} MACs per off-chip byte"
    roof, roof_gmacs = ("memory", peak_gmacs * share) if share < 1 else ("compute", peak_gmacs)
    return [
        " memory roof ".center(width // 2, "/") + " compute roof ".center(width - width // 2, "="),
        " " * min(max(column, 0), width - 1) + "^",
        f"{intensity}, with the ridge at {number(ridge)}: under the {roof} roof.",
        f"{reached}; the roof there is {number(roof_gmacs)} GMAC/s.",
    ]


def _time_by_lane(overlaps: Sequence[tuple[Layer, float]]) -> list[tuple[Lane, float]]:
    """Return the total time in each lane, the longest first."""
    time_ms: dict[Lane, float] = defaultdict(float)
    for layer, overlap_ms in overlaps:
        time_ms[lane_of(layer)] += overlap_ms
    return sorted(time_ms.items(), key=lambda lane: -lane[1])


def _slices(simulation: Simulation, width: int) -> list[list[tuple[Layer, float]]]:
    """Cut the latency into `width` equal slices, and return the layers in each with their time in it."""
    slices: list[list[tuple[Layer, float]]] = [[] for _ in range(width)]
    slice_ms, start_ms = sum(layer.latency_ms for layer in simulation.layers) / width, 0.0
    for layer in simulation.layers:
        end_ms = start_ms + layer.latency_ms
        for column in range(int(start_ms / slice_ms), min(width, ceil(end_ms / slice_ms))):
            overlap_ms = min(end_ms, (column + 1) * slice_ms) - max(start_ms, column * slice_ms)
            slices[column].append((layer, overlap_ms))
        start_ms = end_ms
    return slices


def _time_axis(simulation: Simulation, width: int) -> str:
    return "0 " + f" {quantity(simulation.latency_ms, 'ms')}".rjust(width - 2, "-")
