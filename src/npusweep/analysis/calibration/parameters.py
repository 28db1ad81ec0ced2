"""Choose which of a device's parameters are fitted."""

from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import MAX_PARAMETERS, Range

_LAYER_ROWS_PER_PARAMETER = 8


def ranges_of(device: Device) -> dict[str, Range]:
    """Return the ranges that the device lists, most important first, or else a few general ones."""
    if device.calibration is not None:
        return device.calibration
    hardware = device.hardware
    efficiency, bandwidth = device.value_of("efficiency") or 1, hardware.dram_bandwidth_gb_s
    # Where work rates say what share of a bandwidth is reached, the bandwidth itself is the chip's peak.
    most_bandwidth = bandwidth if hardware.work_rates else 4 * bandwidth
    per_layer = max(device.value_of("layer_overhead_cycles") or 0, 100)
    per_inference = max(hardware.inference_overhead_us, 10)
    general = {
        "efficiency": Range(start=min(efficiency, 0.9), low=min(efficiency / 2, 0.02), high=1),
        "dram_bandwidth_gb_s": Range(start=bandwidth, low=bandwidth / 20, high=most_bandwidth),
        "layer_overhead_cycles": Range(start=per_layer, low=1, high=per_layer * 1000),
        "inference_overhead_us": Range(start=per_inference, low=0.01, high=per_inference * 1000),
    }
    return {key: bounds for key, bounds in general.items() if key in hardware.FITTABLE_KEYS}


def affordable_count(networks: int, layer_rows: int) -> int:
    """Return how many parameters the data can support, which is one fewer than its number of figures.

    Each network counts as one figure, and so do eight rows of single layers. At least one parameter is
    fitted.
    """
    return max(1, min(MAX_PARAMETERS, networks + layer_rows // _LAYER_ROWS_PER_PARAMETER - 1))
