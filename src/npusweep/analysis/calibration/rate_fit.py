"""Fit the work rates of one device, or of several siblings at once, and find how well each rate is known."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from npusweep.analysis.calibration.networks import Network
from npusweep.analysis.calibration.rate_priors import HARNESS_MS, Numbers, RatePriors, Setting
from npusweep.analysis.calibration.rate_problem import Observation, RateProblem
from npusweep.compiler.timing.cost_model import CostModel
from npusweep.devices.device import Device
from npusweep.devices.evidence import CheckedWork
from npusweep.devices.work_kinds import WORK_KINDS, WorkKind, WorkRates

# New rates can change which work bounds a layer, so the networks are timed again after each step. The steps
# end when that changes no time by more than this share.
_MOST_STEPS, _SETTLED = 4, 0.02
# The first step starts far from the measurements, so it tolerates errors that are this many times as large.
_FIRST_TOLERANCE = 2
# Work that takes less than this share of every measured time is recorded as never checked.
_LEAST_SHARE = 0.005


class MeasuredDevice(NamedTuple):
    device: Device
    networks: Sequence[Network]


class RatedDevice(NamedTuple):
    """A device with its fitted rates, and what the measurements say about each kind of work on it."""

    device: Device
    work: dict[WorkKind, CheckedWork]
    # The fixed cost of each harness that measured the devices. It is no part of a device's latency.
    harness_ms: Mapping[str, float] = {}


def fit_rates(
    members: Sequence[MeasuredDevice],
    *,
    fit: bool = True,
    harnesses: Sequence[str] = (),
    alike: bool = False,
    bounded: bool = True,
) -> list[RatedDevice]:
    """Fit the rates, starting from each device's own. If `fit` is false, the devices keep their rates.

    Each of the `harnesses` gets a fixed cost too, which stays at its prior if it timed none of the networks.
    The rates of devices that are `alike` differ only by a factor on their cores. Unless the fit is
    `bounded`, a rate may pass its device's peak.
    """
    devices = [member.device for member in members]
    observations = [
        Observation(
            Setting(at, graph.precision),
            network.name,
            total.variant,
            total.measured_ms,
            total.graph,
            total.harness,
        )
        for at, member in enumerate(members)
        for network in member.networks
        for graph in network.graphs
        for total in graph.totals
    ]
    if not observations:
        return [RatedDevice(device, {}) for device in devices]
    priors = RatePriors(devices, harnesses, alike=alike)
    if not bounded:
        priors.ceilings[:] = np.inf
    settings, problem = priors.settings, RateProblem(priors, observations)

    is_by_harness = np.array([[one.harness == name for name in harnesses] for one in observations])

    def harness_ms() -> Numbers:
        return np.asarray(HARNESS_MS * np.exp(-problem.log_rates[0, len(WORK_KINDS) :]))

    def work_ms() -> Numbers:
        on_chip_ms = [
            [times.get(kind, 0) for kind in WORK_KINDS]
            for device, member in zip(devices, members, strict=True)
            for costs in [CostModel(device)]
            for network in member.networks
            for graph in network.graphs
            for times in graph.quick_totals_ms(costs)
        ]
        return np.hstack([on_chip_ms, is_by_harness * harness_ms()])

    times = work_ms()
    for step in range(_MOST_STEPS if fit else 0):
        if step == 0:
            times = problem.improve(times, _FIRST_TOLERANCE)
        expected = problem.improve(times)
        log_rates = problem.log_rates[:, : len(WORK_KINDS)]
        devices = [_with_rates(one, at, settings, log_rates, bounded) for at, one in enumerate(devices)]
        times = work_ms()
        if np.allclose(times.sum(axis=1), expected.sum(axis=1), rtol=_SETTLED, atol=0):
            break
    deviations, times = (one[:, : len(WORK_KINDS)] for one in (problem.deviations(times), times))
    max_shares = (times / times.sum(axis=1, keepdims=True)).max(axis=0)
    costs_ms = dict(zip(harnesses, harness_ms().tolist(), strict=True))
    measured = {one.setting for one in observations}
    return [
        RatedDevice(device, _checked_work(deviations[_rows_of(at, settings, measured)], max_shares), costs_ms)
        for at, device in enumerate(devices)
    ]


def _rows_of(device: int, settings: Sequence[Setting], measured: set[Setting]) -> list[int]:
    """Return the positions of a device's measured settings, or of all its settings if it has none."""
    own = [at for at, one in enumerate(settings) if one.device == device]
    return [at for at in own if settings[at] in measured] or own


def _checked_work(deviations: Numbers, max_shares: Numbers) -> dict[WorkKind, CheckedWork]:
    return {
        kind: CheckedWork(deviation=round(float(deviation), 2), max_share=round(float(share), 2))
        for kind, deviation, share in zip(WORK_KINDS, deviations.mean(axis=0), max_shares, strict=True)
        if share >= _LEAST_SHARE
    }


def _with_rates(
    device: Device, at: int, settings: Sequence[Setting], log_rates: Numbers, bounded: bool
) -> Device:
    rates: WorkRates = {}
    for kind, column in zip(WORK_KINDS, np.exp(log_rates).T.tolist(), strict=True):
        ceiling = device.hardware.highest_work_rate(kind) if bounded else np.inf
        by_precision = {
            one.precision: _rounded(rate, ceiling)
            for one, rate in zip(settings, column, strict=True)
            if one.device == at
        }
        distinct = set(by_precision.values())
        if distinct != {1} and kind not in device.hardware.ABSENT_WORK:
            rates[kind] = by_precision if len(distinct) > 1 else distinct.pop()
    return device.with_values({"work_rates": rates})


def _rounded(rate: float, ceiling: float) -> float:
    """Round a rate to three digits, without passing its ceiling."""
    rounded = float(f"{rate:.3g}")
    return rounded if rounded <= ceiling else float(f"{0.995 * ceiling:.3g}")
