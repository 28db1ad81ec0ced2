"""Fit the hardware keys that a device lists under `calibration`, alone or with devices that share them."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log, sqrt
from typing import Final

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.networks import Network
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import Range

# A weak prior: moving a parameter from its start by a factor of e costs as much as this relative error on one
# network. The prior decides parameters that the data leaves open, and hardly affects the others.
PULL_TO_START = 0.02
# The scale of the robust loss. Larger errors get less and less weight, so one outlier can't steer the fit.
USUAL_ERROR = 0.1
LOSS: Final = "cauchy"
_DIGITS = 3
_STEP, _MAX_STEPS = 1e-3, 30

_Numbers = NDArray[np.float64]
# The fitted values of each `FitMember`, by the parameter's key.
FittedValues = list[dict[str, float]]


@dataclass(frozen=True)
class FitMember:
    """One device in a joint fit, with its measured networks and the ranges of the parameters to fit."""

    device: Device
    networks: Sequence[Network]
    ranges: Mapping[str, Range]
    # The owner of each shared parameter, such as a family of devices, by the parameter's key. Members that
    # name the same owner for a key get the same value. Any other parameter is the device's own.
    owners: Mapping[str, str] = field(default_factory=dict)
    # Whether the device's work rates are fitted after its keys.
    fits_rates: bool = True
    # Whether the members are one design, whose differences their keys describe.
    is_alike: bool = False

    def unknown(self, key: str) -> tuple[str, str]:
        """Return the owner and the key, which together identify a parameter in the joint fit."""
        return self.owners.get(key, self.device.name), key


def fit_keys(members: Sequence[FitMember]) -> FittedValues:
    """Return the parameter values that best fit the members' measurements, by bounded least squares."""
    ranges = {member.unknown(key): limits for member in members for key, limits in member.ranges.items()}
    if not ranges:
        return [{} for _ in members]
    origin, low, high = np.array([(one.start, one.low, one.high) for one in ranges.values()]).T
    # Each member's errors are cached by its values, since a step in one device's own parameter leaves the
    # other devices' errors unchanged.
    known: dict[tuple[float, ...], list[float]] = {}

    def values_at(position: _Numbers) -> FittedValues:
        values = dict(zip(ranges, (origin * np.exp(position - 1)).tolist(), strict=True))
        return [{key: values[member.unknown(key)] for key in member.ranges} for member in members]

    def residuals(position: _Numbers) -> _Numbers:
        errors = []
        for at, (member, values) in enumerate(zip(members, values_at(position), strict=True)):
            if (key := (at, *values.values())) not in known:
                known[key] = _member_errors(member, values)
            errors += known[key]
        return np.concatenate([errors, PULL_TO_START * (position - 1)])

    # The optimiser works on log(value / start) + 1. The 1 is added because SciPy scales its steps by the
    # starting point, which therefore can't be 0.
    bounds = (np.log(low / origin) + 1, np.log(high / origin) + 1)
    # A parameter that limits no layer's speed has a zero gradient at the start. So a second descent starts
    # from the middle of the ranges.
    starts = (np.ones(len(ranges)), (bounds[0] + bounds[1]) / 2)
    fits = [_descent(residuals, start, bounds) for start in starts]
    best = values_at(min(fits, key=lambda fit: fit[0])[1])
    return [
        {key: _rounded(value, member.ranges[key]) for key, value in values.items()}
        for member, values in zip(members, best, strict=True)
    ]


def _descent(
    residuals: Callable[[_Numbers], _Numbers],
    start: _Numbers,
    bounds: tuple[_Numbers, _Numbers],
) -> tuple[float, _Numbers]:
    """Run least squares from `start`, and return the final loss and the position that it reached."""
    fit = least_squares(
        residuals,
        start,
        bounds=bounds,
        method="dogbox",
        loss=LOSS,
        f_scale=USUAL_ERROR,
        diff_step=[_STEP] * len(start),
        ftol=1e-4,
        xtol=1e-3,
        max_nfev=_MAX_STEPS,
    )
    return float(fit.cost), fit.x


def relative_errors(measurements: Sequence[Measurement], predictions_ms: Iterable[float]) -> list[float]:
    """Return the residual of each measurement of one network.

    Layers are weighted by their time, so that all of a network's layers together weigh as much as its total.
    """
    layers_ms = sum(one.latency_ms for one in measurements if one.layer)
    return [
        (predicted_ms - one.latency_ms) / sqrt(one.latency_ms * layers_ms)
        if one.layer
        else log(predicted_ms / one.latency_ms)
        for one, predicted_ms in zip(measurements, predictions_ms, strict=True)
    ]


def _member_errors(member: FitMember, values: Mapping[str, float]) -> list[float]:
    costs = CostModel(member.device.with_values(values))
    return [
        error
        for network in member.networks
        for measured in network.graphs
        for error in relative_errors(measured.measurements, measured.quick_predictions_ms(costs))
    ]


def _rounded(value: float, limits: Range) -> float:
    return min(max(float(f"{value:.{_DIGITS}g}"), limits.low), limits.high)
