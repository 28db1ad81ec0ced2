"""Fit one device to its measured networks, and cross-validate the fit by leaving networks out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import isclose
from pathlib import Path
from typing import Literal

from npusweep.analysis.calibration.joint_fit import FitMember, fit_jointly
from npusweep.analysis.calibration.left_out import (
    Fold,
    Prediction,
    evidence_of,
    family_folds,
    network_folds,
    predict_left_out,
)
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import Network, load_networks
from npusweep.analysis.calibration.parameters import affordable_count, ranges_of
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import Range
from npusweep.ir.precision import Precision

_FEWEST_NETWORKS = 3
# A parameter is fitted only if some prediction differs by at least this share between its two bounds.
_LEAST_EFFECT = 0.02


@dataclass(frozen=True)
class Calibration:
    """The result of fitting a device: the fitted device, its parameters' values, and its predictions."""

    device: Device
    values: dict[str, float]
    # The parameters that ended at a bound, which hints at something missing from the device file.
    at_bounds: dict[str, Literal["lower", "upper"]]
    # Each network's prediction by a fit that left the network out. A network whose total was not measured has
    # a prediction for each measured layer instead. The list is empty if there are too few networks.
    predictions: list[Prediction]
    # Each network's prediction by a fit that left its whole family out. The list is empty unless the
    # measurements name several families.
    family_predictions: list[Prediction]
    networks: list[Network]
    # The parameters that could have been fitted but kept their values, each with the reason.
    unfitted: dict[str, str]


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

    The fit begins at each range's `start`, so its result never depends on values that were fitted earlier.
    `on_progress` is called with the name of the stage, the steps done and the stage's total steps.
    """
    files = ModelFiles(models)
    measurements = read_measurements(measurements_path, device.name, precision, files.has)
    every_range = ranges_of(device) if fit else {}
    start = device.with_values({key: limits.start for key, limits in every_range.items()})
    networks = load_networks(measurements, files, start, partial(on_progress, "Loading models"))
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
    members = [FitMember(device, networks, ranges)]

    def left_out(stage: str, folds: list[Fold]) -> list[Prediction]:
        found = []
        for done, fold in enumerate(folds):
            on_progress(stage, done, len(folds))
            found += predict_left_out(members, fold, [values])[0]
        return sorted(found, key=lambda one: one.network)

    on_progress("Fitting", 0, 1)
    [values] = fit_jointly(members)
    can_check = not ranges or len(networks) >= _FEWEST_NETWORKS
    by_network = left_out("Leaving out networks", network_folds(members) if can_check else [])
    if len(by_network) < _FEWEST_NETWORKS:
        by_network = []
    by_family = left_out("Leaving out families", family_folds(members) if ranges and by_network else [])

    fitted = device.with_values(values)
    origins = {
        key: fitted_origin(device, key, f"to {len(networks)} network(s) in {measurements_path.name}")
        for key in values
    }
    record = {
        "evidence": evidence_of(fitted, by_network, by_family),
        "calibration": every_range or device.calibration,
        "provenance": device.provenance | origins,
    }
    at_bounds: dict[str, Literal["lower", "upper"]] = {
        key: "lower" if value <= ranges[key].low * 1.01 else "upper"
        for key, value in values.items()
        if not ranges[key].low * 1.01 < value < ranges[key].high * 0.99
    }
    return Calibration(
        fitted.with_values(record), values, at_bounds, by_network, by_family, networks, unfitted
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


def fitted_origin(device: Device, key: str, to_what: str) -> str:
    """Return the `provenance` text for a fitted parameter.

    A parameter that is marked "empirical" has no physical meaning and only absorbs error. It keeps that mark.
    """
    is_empirical = "empirical" in device.provenance.get(key, "").casefold()
    return f"fitted: {'empirical; ' if is_empirical else ''}{to_what}"
