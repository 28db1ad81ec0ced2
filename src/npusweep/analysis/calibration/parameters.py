"""Which of a device's parameters are fitted, and setting them."""

from collections.abc import Mapping
from functools import reduce
from typing import Any, TypeVar

from pydantic import BaseModel

from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import MAX_PARAMETERS, Range

_LAYER_ROWS_PER_PARAMETER = 8
Model = TypeVar("Model", bound=BaseModel)


def ranges_of(device: Device) -> dict[str, Range]:
    """The device's own list, most important first; or the four that every device has."""
    if device.calibration is not None:
        return {str(key): limits for key, limits in device.calibration.items()}
    bandwidth, per_layer = device.dram_bandwidth_gb_s, max(device.layer_overhead_cycles, 100)
    per_inference = max(device.inference_overhead_us, 10)
    return {
        "efficiency": Range(start=min(device.efficiency, 0.9), low=min(device.efficiency / 2, 0.02), high=1),
        "dram_bandwidth_gb_s": Range(start=bandwidth, low=bandwidth / 20, high=bandwidth * 4),
        "layer_overhead_cycles": Range(start=per_layer, low=1, high=per_layer * 1000),
        "inference_overhead_us": Range(start=per_inference, low=0.01, high=per_inference * 1000),
    }


def affordable_count(networks: int, layer_rows: int) -> int:
    """Fewer than there are figures to fit, with eight rows of single layers counting as one figure."""
    return max(1, min(MAX_PARAMETERS, networks + layer_rows // _LAYER_ROWS_PER_PARAMETER - 1))


def with_values(section: Model, values: Mapping[str, Any]) -> Model:
    """A copy with dotted keys set. The ranges were validated, so the values need not be."""

    def put(target: Any, key: str, value: Any) -> Any:
        head, _, rest = key.partition(".")
        if isinstance(target, dict):
            return target | {head: value}
        return target.model_copy(update={head: put(getattr(target, head), rest, value) if rest else value})

    return reduce(lambda target, item: put(target, *item), values.items(), section)
