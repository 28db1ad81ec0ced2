"""Fit parameters to all networks, and again without each one to see how well it is predicted."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from math import log, sqrt
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from npusweep.calibration.evidence import Check, accuracy_from
from npusweep.calibration.measurements import Measurement, read_measurements
from npusweep.calibration.networks import Network, load_networks
from npusweep.calibration.parameters import affordable_count, ranges_of, with_values
from npusweep.devices.accuracy import Accuracy
from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import Range
from npusweep.simulation.simulate import simulate
from npusweep.simulation.traits import Traits

# A weak prior: moving a parameter from its start by a factor of e costs as much as this relative error on
# one network. It settles what thin data leaves open, and little else.
PULL_TO_START = 0.02
# Errors beyond this count linearly, so that one odd network can't steer the fit.
USUAL_ERROR = 0.05
_FEWEST_NETWORKS = 3
_DIGITS = 3
_MAX_EVALUATIONS = 30


@dataclass(frozen=True)
class Prediction:
    """A measurement, beside what a device that was not fitted to its network gives."""

    network: str
    measurement: Measurement
    predicted_ms: float
    traits: Traits

    @property
    def label(self) -> str:
        return f"{self.network} {self.measurement.layer or ''}".rstrip()

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measurement.latency_ms - 1)


@dataclass(frozen=True)
class Calibration:
    device: Device
    values: dict[str, float]
    # Those that ended at a bound, which hints at something missing from the device file.
    at_bounds: list[str]
    # Of whole networks; of layers only where a network has no total. Empty with too few networks.
    predictions: list[Prediction]
    networks: list[Network]


def calibrate(
    device: Device,
    measurements_path: Path,
    models: Path,
    *,
    fit: bool = True,
    on_progress: Callable[[int, int], None] = lambda *_: None,
) -> Calibration:
    """Raises `ConfigError`. The result depends on the ranges' starts, never on values fitted before."""
    measurements = read_measurements(measurements_path, device.name)
    every_range = ranges_of(device) if fit else {}
    start = with_values(device, {key: limits.start for key, limits in every_range.items()})
    networks = load_networks(measurements, models, start)
    count = affordable_count(len(networks), sum(one.layer is not None for one in measurements))
    ranges = dict(islice(every_range.items(), count))
    # Parameters beyond what this much data can fit keep the values that the device had.
    start = with_values(device, {key: limits.start for key, limits in ranges.items()})

    values = _fit(start, ranges, networks)
    predictions: list[Prediction] = []
    if not ranges or len(networks) >= _FEWEST_NETWORKS:
        for done, network in enumerate(networks):
            on_progress(done, len(networks))
            others = [other for other in networks if other is not network]
            predictions += _predictions(network, with_values(start, _fit(start, ranges, others)))
    if len(predictions) < _FEWEST_NETWORKS:
        predictions = []

    origins = dict.fromkeys(values, f"fitted: to {len(networks)} network(s) in {measurements_path.name}")
    record = {
        "accuracy": _accuracy(predictions, with_values(start, values)),
        "calibration": every_range or device.calibration,
        "provenance": device.provenance | origins,
    }
    at_bounds = [
        key for key, value in values.items() if not ranges[key].low * 1.01 < value < ranges[key].high * 0.99
    ]
    return Calibration(with_values(start, values | record), values, at_bounds, predictions, networks)


def _fit(start: Device, ranges: Mapping[str, Range], networks: Sequence[Network]) -> dict[str, float]:
    return fit_shared([(start, networks)], ranges)


def fit_shared(
    devices: Sequence[tuple[Device, Sequence[Network]]], ranges: Mapping[str, Range]
) -> dict[str, float]:
    """One set of values for several devices, each with its own networks."""
    if not ranges:
        return {}
    origin, low, high = np.array([(one.start, one.low, one.high) for one in ranges.values()]).T

    def values_at(position: NDArray[np.float64]) -> dict[str, float]:
        return dict(zip(ranges, (origin * np.exp(position - 1)).tolist(), strict=True))

    def residuals(position: NDArray[np.float64]) -> NDArray[np.float64]:
        changed = [(with_values(start, values_at(position)), networks) for start, networks in devices]
        misses = [
            miss
            for device, networks in changed
            for network in networks
            for trial in network.trials
            for miss in relative_misses(trial.measurements, trial.quick_predictions_ms(device))
        ]
        return np.concatenate([misses, PULL_TO_START * (position - 1)])

    # The fit moves log(value / start) + 1. SciPy scales its steps by the starting point, so that can't be 0.
    bounds = (np.log(low / origin) + 1, np.log(high / origin) + 1)
    # A parameter that bounds no layer has no slope, so a second descent sets out from the ranges' middle.
    fits = [
        least_squares(
            residuals,
            position,
            bounds=bounds,
            method="dogbox",
            loss="soft_l1",
            f_scale=USUAL_ERROR,
            diff_step=[1e-3] * len(ranges),
            ftol=1e-4,
            xtol=1e-3,
            max_nfev=_MAX_EVALUATIONS,
        )
        for position in (np.ones(len(ranges)), (bounds[0] + bounds[1]) / 2)
    ]
    position = min(fits, key=lambda fit: fit.cost).x
    return {
        key: min(max(float(f"{value:.{_DIGITS}g}"), ranges[key].low), ranges[key].high)
        for key, value in values_at(position).items()
    }


def relative_misses(measurements: Sequence[Measurement], predictions_ms: Iterable[float]) -> list[float]:
    """A network's layers, each weighted by its time, together weigh as much as its total."""
    layers_ms = sum(one.latency_ms for one in measurements if one.layer)
    return [
        (predicted_ms - one.latency_ms) / sqrt(one.latency_ms * layers_ms)
        if one.layer
        else log(predicted_ms / one.latency_ms)
        for one, predicted_ms in zip(measurements, predictions_ms, strict=True)
    ]


def _predictions(network: Network, device: Device) -> list[Prediction]:
    found = [
        Prediction(network.name, one, predicted_ms, simulation.traits)
        for trial in network.trials
        for simulation in [simulate(trial.graph, device)]
        for one, predicted_ms in zip(trial.measurements, trial.predictions_ms(simulation.layers), strict=True)
    ]
    return [one for one in found if not one.measurement.layer] or found


def _accuracy(predictions: Sequence[Prediction], device: Device) -> Accuracy:
    checks = [
        Check(
            one.network,
            None,
            one.measurement.latency_ms,
            one.predicted_ms,
            one.measurement.evidence,
            one.traits,
        )
        for one in predictions
    ]
    return accuracy_from(checks, device)
