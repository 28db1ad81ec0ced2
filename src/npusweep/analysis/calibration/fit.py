"""Fit one device to all of its networks, and again without each to see how well that is predicted."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from math import isclose
from pathlib import Path
from typing import Literal

from npusweep.analysis.calibration.joint_fit import Member, fit_jointly
from npusweep.analysis.calibration.left_out import (
    Fold,
    Prediction,
    accuracy_of,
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
# A parameter is fitted only if some prediction moves by this share between the ends of its range.
_LEAST_EFFECT = 0.02


@dataclass(frozen=True)
class Calibration:
    device: Device
    values: dict[str, float]
    # The parameters that ended at a bound, which hints at something missing from the device file.
    at_bounds: dict[str, Literal["lower", "upper"]]
    # Of whole networks; of layers only where a network has no total. Empty with too few networks.
    predictions: list[Prediction]
    # The same with whole families left out. Empty unless the measurements name several.
    family_predictions: list[Prediction]
    networks: list[Network]
    # The listed parameters that keep their values, with the reason.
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
    """Raises `ConfigError`. The result depends on the ranges' starts, never on values fitted before.

    `on_progress` gets the stage, and how many of its steps are done out of how many.
    """
    files = ModelFiles(models)
    measurements = read_measurements(measurements_path, device.name, precision, files.has)
    every_range = ranges_of(device) if fit else {}
    start = device.with_values({key: limits.start for key, limits in every_range.items()})
    networks = load_networks(measurements, files, start, partial(on_progress, "Loading models"))
    count = affordable_count(len(networks), sum(one.layer is not None for one in measurements))
    # Parameters that this data can't see, or has too few figures for, keep the values that the device had.
    seen = [key for key, limits in every_range.items() if _bears_on(key, limits, start, networks)]
    ranges = {key: every_range[key] for key in seen[:count]}
    unfitted = {
        key: "too few networks" if key in seen else "no measurement depends on it"
        for key in every_range
        if key not in ranges
    }
    members = [Member(device, networks, ranges)]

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
        "evidence": accuracy_of(fitted, by_network, by_family),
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


def _bears_on(key: str, limits: Range, device: Device, networks: Sequence[Network]) -> bool:
    at_low, at_high = (CostModel(device.with_values({key: end})) for end in (limits.low, limits.high))
    return any(
        not isclose(one_ms, other_ms, rel_tol=_LEAST_EFFECT)
        for network in networks
        for trial in network.trials
        for one_ms, other_ms in zip(
            trial.quick_predictions_ms(at_low), trial.quick_predictions_ms(at_high), strict=True
        )
    )


def fitted_origin(device: Device, key: str, to_what: str) -> str:
    """A parameter that only absorbs error keeps its label, whatever it is fitted to next."""
    is_empirical = "empirical" in device.provenance.get(key, "").casefold()
    return f"fitted: {'empirical; ' if is_empirical else ''}{to_what}"
