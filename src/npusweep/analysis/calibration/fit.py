"""Fit one device to its measured networks, and cross-validate the fit by leaving networks out."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import isclose
from pathlib import Path
from statistics import median
from typing import Literal

from npusweep.analysis.calibration.evidence import evidence_from
from npusweep.analysis.calibration.key_fit import FitMember
from npusweep.analysis.calibration.left_out import (
    Prediction,
    fit_members,
    folds_of,
    leaves_out_families,
    predict_left_out,
)
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import Network, load_networks, measured_ratios
from npusweep.analysis.calibration.parameters import affordable_count, ranges_of
from npusweep.analysis.calibration.probed_start import adjusted_keys, centred
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import Range
from npusweep.ir.precision import Precision

FEWEST_NETWORKS = 3
# A parameter is fitted only if some prediction differs by at least this share between its two bounds.
_LEAST_EFFECT = 0.02


@dataclass(frozen=True)
class Calibration:
    """The result of fitting a device: the fitted device, its parameters' values, and its predictions."""

    device: Device
    values: dict[str, float]
    # The parameters that ended at a bound, which hints at something missing from the device file.
    at_bounds: dict[str, Literal["lower", "upper"]]
    # Each network's prediction by a fit that left it out. A network whose total was not measured has a
    # prediction for each measured layer instead. The list is empty if there are too few networks.
    predictions: list[Prediction]
    # Whether each network was left out together with its whole family.
    leaves_out_families: bool
    networks: list[Network]
    # The parameters that could have been fitted but kept their values, each with the reason.
    unfitted: dict[str, str]
    # The device as the fit found it, and the median ratio of the measurements to its predictions.
    start: Device
    start_ratio: float
    # The keys that were changed because no rate could explain the probes otherwise, with their new values.
    adjusted: dict[str, object]
    # The probes whose rows had no time.
    untimed: list[str]
    # The fitted fixed cost of each harness.
    harness_ms: Mapping[str, float]


def calibrate(
    device: Device,
    measurements_path: Path,
    models: Path,
    *,
    fit: bool = True,
    precision: Precision | None = None,
    on_progress: Callable[[str, int, int], None] = lambda *_: None,
) -> Calibration:
    """Fit `device` to the measurements in a CSV file, or raise `ConfigError`.

    The fit begins at each range's `start` and at `start_work_rates`, so its result never depends on an
    earlier calibration of the same file, except through the keys that probes made it adjust.
    `on_progress` is called with the name of the stage, the steps done and the stage's total steps.
    """
    files = ModelFiles(models)
    untimed: list[str] = []
    measurements = read_measurements(measurements_path, device.name, precision, files.has, untimed.append)
    # Probes fix every rate, which leaves nothing for the keys under `calibration` to do. And those keys would
    # absorb a harness's cost, which only the fit of rates can tell apart.
    only_rates = any(one.graph == "probe" or one.harness for one in measurements)
    every_range = ranges_of(device) if fit and not only_rates else {}
    start_rates = device.hardware.work_rates if device.start_work_rates is None else device.start_work_rates
    # A file that lists its parameters has only those fitted, unless it also has work rates.
    has_rates = bool(start_rates) or device.start_work_rates is not None
    may_fit_rates = fit and (device.calibration is None or has_rates or only_rates)
    if may_fit_rates:
        device = device.with_values({"work_rates": start_rates, "start_work_rates": start_rates})
    start = device.with_values({key: limits.start for key, limits in every_range.items()})
    networks = load_networks(measurements, files, start, partial(on_progress, "Loading models"))
    adjusted = {}
    if may_fit_rates and (probes := [one for one in networks if one.is_probe]):
        on_progress("Fitting the peaks", 0, 1)
        # The board's own times overrule those of the vendor's compiler.
        device = device.with_values({"known_work": ()})
        adjusted = adjusted_keys(device, probes)
        device = centred(device.with_values(adjusted), probes)
    count = affordable_count(len(networks), sum(one.layer is not None for one in measurements))
    # A parameter keeps the device's own value if no measurement depends on it, or if there are too few
    # measurements to fit it.
    effective = [
        key for key, limits in every_range.items() if _affects_predictions(key, limits, start, networks)
    ]
    ranges = {key: every_range[key] for key in effective[:count]}
    unfitted = {
        key: "too few networks" if key in effective else "no measurement depends on it"
        for key in every_range
        if key not in ranges
    }
    # Rates are fitted only if the fit can be checked, because there are far more of them than of keys.
    fits_rates = may_fit_rates and len(networks) >= FEWEST_NETWORKS
    if may_fit_rates and not fits_rates:
        unfitted["work_rates"] = "too few networks"
    members = [FitMember(device, networks, ranges, fits_rates=fits_rates)]
    on_progress("Fitting", 0, 1)
    [rated] = fit_members(members)
    by_family = leaves_out_families(members)
    folds = folds_of(members) if len(networks) >= FEWEST_NETWORKS or not ranges else []
    predictions = []
    for done, fold in enumerate(folds):
        on_progress(f"Leaving out {'families' if by_family else 'networks'}", done, len(folds))
        predictions += predict_left_out(members, fold)[0]
    predictions = (
        sorted(predictions, key=lambda one: one.network) if len(predictions) >= FEWEST_NETWORKS else []
    )

    values = {key: rated.device.value_of(key) for key in ranges}
    origin = f"fitted: to {len(networks)} network(s) in {measurements_path.name}"
    origins = dict.fromkeys([*values, *adjusted, *(["work_rates"] if fits_rates else [])], origin)
    record = {
        "evidence": evidence_from(predictions, rated),
        "calibration": every_range or device.calibration,
        "provenance": device.provenance | origins,
    }
    at_bounds: dict[str, Literal["lower", "upper"]] = {
        key: "lower" if value <= ranges[key].low * 1.01 else "upper"
        for key, value in values.items()
        if not ranges[key].low * 1.01 < value < ranges[key].high * 0.99
    }
    fitted, start_ratio = rated.device.with_values(record), median(measured_ratios(start, networks) or [1])
    return Calibration(
        fitted,
        values,
        at_bounds,
        predictions,
        by_family,
        networks,
        unfitted,
        start,
        start_ratio,
        adjusted,
        untimed,
        rated.harness_ms,
    )


def _affects_predictions(key: str, limits: Range, device: Device, networks: Sequence[Network]) -> bool:
    at_low, at_high = (CostModel(device.with_values({key: end})) for end in (limits.low, limits.high))
    return any(
        not isclose(one_ms, other_ms, rel_tol=_LEAST_EFFECT)
        for network in networks
        for measured in network.graphs
        for one_ms, other_ms in zip(
            measured.quick_predictions_ms(at_low), measured.quick_predictions_ms(at_high), strict=True
        )
    )
