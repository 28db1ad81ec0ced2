"""Adjust the keys that no work rate can make up for, before rates are fitted to probes.

A rate can't pass a peak, create a fixed cost from nothing, or change which layers are padded. Only the probes
are used here, so the networks that check the fit have no part in it.
"""

from collections.abc import Sequence
from math import log
from statistics import fmean
from typing import Any

from npusweep.analysis.calibration.networks import Network
from npusweep.analysis.calibration.rate_fit import MeasuredDevice, RatedDevice, fit_rates
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind
from npusweep.ir.precision import Precision

# A fixed cost that the device leaves at zero starts from this value.
_FIRST_OVERHEADS = {"layer_overhead_cycles": 100, "inference_overhead_us": 10}
# Another value of a key replaces the device's own only if it leaves this share of the error, or less.
_CLEARLY_BETTER = 0.85
# A peak is raised if work that takes this share of some probe's time passes it by this factor.
_WELL_MEASURED_SHARE, _PAST_THE_PEAK = 0.3, 1.05
_PEAK_KEYS: dict[WorkKind, str] = {
    "sram": "sram_bytes_per_cycle",
    "link": "host.link_gb_s",
    "host-products": "host.clock_mhz",
}


def adjusted_keys(device: Device, probes: Sequence[Network]) -> dict[str, Any]:
    """Return the keys to change, with their new values."""
    changes: dict[str, Any] = {
        key: value for key, value in _FIRST_OVERHEADS.items() if device.value_of(key) == 0
    }
    best, error = _unbounded_fit(device.with_values(changes), probes)
    for key, values in device.hardware.CHOICES.items():
        for value in (one for one in values if one != device.value_of(key)):
            other, other_error = _unbounded_fit(device.with_values(changes | {key: value}), probes)
            if other_error < _CLEARLY_BETTER * error:
                best, error, changes = other, other_error, changes | {key: value}
    return changes | _raised_peaks(best, probes[0].graphs[0].precision)


def _unbounded_fit(device: Device, probes: Sequence[Network]) -> tuple[RatedDevice, float]:
    """Fit rates that may pass the device's peaks, and return the result with its mean error."""
    [rated] = fit_rates([MeasuredDevice(device, probes)], bounded=False)
    costs = CostModel(rated.device)
    return rated, fmean(
        abs(log(sum(times.values()) / total.measured_ms))
        for probe in probes
        for graph in probe.graphs
        for total, times in zip(graph.totals, graph.quick_totals_ms(costs), strict=True)
    )


def _raised_peaks(rated: RatedDevice, precision: Precision) -> dict[str, float]:
    device, raised = rated.device, dict[str, float]()
    for kind, work in rated.work.items():
        excess = device.hardware.work_rate(kind, precision) / device.hardware.highest_work_rate(kind)
        if work.max_share >= _WELL_MEASURED_SHARE and excess > _PAST_THE_PEAK:
            key = _peak_key(kind, device)
            if value := device.value_of(key):
                raised[key] = max(raised.get(key, 0), float(f"{value * excess * _PAST_THE_PEAK:.3g}"))
    return raised


def _peak_key(kind: WorkKind, device: Device) -> str:
    if kind in ("weights", "context-weights") and device.hardware.weight_bandwidth_gb_s:
        return "weight_bandwidth_gb_s"
    return _PEAK_KEYS.get(kind, "clock_mhz" if WORK_KINDS[kind].engine == "array" else "dram_bandwidth_gb_s")
