"""Bounded least squares over one device or several, which may share parameters."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import log, sqrt
from typing import Final, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import approx_fprime, least_squares

from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.networks import Network
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.fit_ranges import Range

# A weak prior: moving a parameter from its start by a factor of e costs as much as this relative error on
# one network. It settles what thin data leaves open, and little else.
PULL_TO_START = 0.02
# Errors beyond this count for ever less, so that one odd network can't steer the fit.
USUAL_ERROR = 0.1
LOSS: Final = "cauchy"
_DIGITS = 3
_STEP, _MAX_STEPS = 1e-3, 30

_Numbers = NDArray[np.float64]
# For each member, by key.
Values = list[dict[str, float]]


@dataclass(frozen=True)
class Member:
    """A device with its networks. Members that name one owner for a key get one value for it."""

    device: Device
    networks: Sequence[Network]
    ranges: Mapping[str, Range]
    # By key. A key without an owner is this device's own.
    owners: Mapping[str, str] = field(default_factory=dict)

    def unknown(self, key: str) -> tuple[str, str]:
        return self.owners.get(key, self.device.name), key


def fit_jointly(
    members: Sequence[Member], left_out: Collection[str] = (), near: Values | None = None
) -> Values:
    """The networks named in `left_out` count on no member. `near` is a similar fit, to set out from."""
    ranges = {member.unknown(key): limits for member in members for key, limits in member.ranges.items()}
    if not ranges:
        return [{} for _ in members]
    origin, low, high = np.array([(one.start, one.low, one.high) for one in ranges.values()]).T
    # A step in one device's own parameter leaves the others' misses as they were.
    known: dict[tuple[float, ...], list[float]] = {}

    def values_at(position: _Numbers) -> Values:
        values = dict(zip(ranges, (origin * np.exp(position - 1)).tolist(), strict=True))
        return [{key: values[member.unknown(key)] for key in member.ranges} for member in members]

    def residuals(position: _Numbers) -> _Numbers:
        misses = []
        for at, (member, values) in enumerate(zip(members, values_at(position), strict=True)):
            if (key := (at, *values.values())) not in known:
                known[key] = _misses(member, values, left_out)
            misses += known[key]
        return np.concatenate([misses, PULL_TO_START * (position - 1)])

    # The fit moves log(value / start) + 1. SciPy scales its steps by the starting point, so that can't be 0.
    bounds = (np.log(low / origin) + 1, np.log(high / origin) + 1)
    if near:
        pairs = zip(members, near, strict=True)
        given = {member.unknown(key): value for member, values in pairs for key, value in values.items()}
        start = np.clip(np.log([given[one] for one in ranges] / origin) + 1, *bounds)
        # Slopes cost most, and change little on so short a way.
        slopes = approx_fprime(start, residuals, _STEP).reshape(-1, len(ranges))
        fits = [_descent(residuals, start, bounds, lambda _: slopes.copy())]
    else:
        # A parameter that bounds no layer has no slope, so a second descent sets out from the ranges' middle.
        starts = (np.ones(len(ranges)), (bounds[0] + bounds[1]) / 2)
        fits = [_descent(residuals, start, bounds, "2-point") for start in starts]
    best = values_at(min(fits, key=lambda fit: fit[0])[1])
    return [
        {key: _rounded(value, member.ranges[key]) for key, value in values.items()}
        for member, values in zip(members, best, strict=True)
    ]


def _descent(
    residuals: Callable[[_Numbers], _Numbers],
    start: _Numbers,
    bounds: tuple[_Numbers, _Numbers],
    slopes: Callable[[_Numbers], _Numbers] | Literal["2-point"],
) -> tuple[float, _Numbers]:
    """The loss that it reaches, and where."""
    fit = least_squares(
        residuals,
        start,
        jac=slopes,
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


def relative_misses(measurements: Sequence[Measurement], predictions_ms: Iterable[float]) -> list[float]:
    """A network's layers, each weighted by its time, together weigh as much as its total."""
    layers_ms = sum(one.latency_ms for one in measurements if one.layer)
    return [
        (predicted_ms - one.latency_ms) / sqrt(one.latency_ms * layers_ms)
        if one.layer
        else log(predicted_ms / one.latency_ms)
        for one, predicted_ms in zip(measurements, predictions_ms, strict=True)
    ]


def _misses(member: Member, values: Mapping[str, float], left_out: Collection[str]) -> list[float]:
    costs = CostModel(member.device.with_values(values))
    return [
        miss
        for network in member.networks
        if network.name not in left_out
        for trial in network.trials
        for miss in relative_misses(trial.measurements, trial.quick_predictions_ms(costs))
    ]


def _rounded(value: float, limits: Range) -> float:
    return min(max(float(f"{value:.{_DIGITS}g}"), limits.low), limits.high)
