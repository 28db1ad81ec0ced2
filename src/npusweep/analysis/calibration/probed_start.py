"""Adjust the keys that no work rate can make up for, before rates are fitted to probes.

A rate can't pass a peak, create a fixed cost from nothing, or change which layers are padded. Only the probes
are used here, so the networks that check the fit have no part in it.
"""

from collections import defaultdict
from collections.abc import Sequence
from math import inf, log
from statistics import fmean, median
from typing import Any

from npusweep.analysis.calibration.networks import Network, measured_ratios
from npusweep.analysis.calibration.rate_fit import MeasuredDevice, RatedDevice, fit_rates
from npusweep.devices.device import Device
from npusweep.devices.work_kinds import WORK_KINDS, Engine, WorkKind
from npusweep.ir.precision import Precision

# A fixed cost that the device leaves at zero starts from this value.
_FIRST_OVERHEADS = {"layer_overhead_cycles": 100, "inference_overhead_us": 10}
# A key takes another value only if that leaves this share of the mean error, less a margin.
_CLEARLY_BETTER, _NEGLIGIBLE_ERROR = 0.85, 0.001
# A peak is raised if work that takes this share of some probe's time passes it by this factor.
_WELL_MEASURED_SHARE, _PAST_THE_PEAK = 0.3, 1.05
_PEAK_KEYS: dict[WorkKind, str] = {
    "sram": "sram_bytes_per_cycle",
    "link": "host.link_gb_s",
    "host-products": "host.clock_mhz",
}


def adjusted_keys(device: Device, probes: Sequence[Network]) -> dict[str, Any]:
    """Return the keys to change, with their new values."""
    trials: list[dict[str, Any]] = [
        {key: value}
        for key, values in device.hardware.CHOICES.items()
        for value in values
        if value != device.value_of(key)
    ]
    trials += [{key: value} for key, value in _FIRST_OVERHEADS.items() if device.value_of(key) == 0]
    changes: dict[str, Any] = {}
    device = centred(device, probes, bounded=False)
    best, error = _unbounded_fit(device, probes)
    for trial in trials:
        other, other_error = _unbounded_fit(device.with_values(changes | trial), probes)
        if other_error < _CLEARLY_BETTER * error - _NEGLIGIBLE_ERROR:
            best, error, changes = other, other_error, changes | trial
    return changes | _raised_peaks(best, probes[0].graphs[0].precision)


def centred(device: Device, probes: Sequence[Network], *, bounded: bool = True) -> Device:
    """Scale each engine's rates to the board's speed, so that a fit's priors suit even a distant board."""
    rated, _ = _unbounded_fit(device, probes)
    before, after, precision = device.hardware, rated.device.hardware, probes[0].graphs[0].precision
    ratios: dict[Engine, list[float]] = defaultdict(list)
    for kind, work in rated.work.items():
        if work.max_share >= _WELL_MEASURED_SHARE:
            ratios[WORK_KINDS[kind].engine].append(
                after.work_rate(kind, precision) / before.work_rate(kind, precision)
            )
    overall = median([ratio for some in ratios.values() for ratio in some] or [1])
    rates = {
        kind: {
            one: min(
                before.work_rate(kind, one) * median(ratios[engine] or [overall]),
                before.highest_work_rate(kind) if bounded else inf,
            )
            for one in before.rates
        }
        for kind, (engine, *_) in WORK_KINDS.items()
    }
    return device.with_values({"work_rates": rates})


def _unbounded_fit(device: Device, probes: Sequence[Network]) -> tuple[RatedDevice, float]:
    """Fit rates that may pass the device's peaks, and return the result with its mean error."""
    [rated] = fit_rates([MeasuredDevice(device, probes)], bounded=False)
    return rated, fmean(abs(log(ratio)) for ratio in measured_ratios(rated.device, probes))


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
