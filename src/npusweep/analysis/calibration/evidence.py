"""Turn a device's errors on networks that were left out of its fit into its `Evidence`.

Each left-out network has a range that follows from the rates under its time. One scale stretches all those
ranges, until four in five of them hold their measurement.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from statistics import fmean, median
from typing import NamedTuple, get_args

import numpy as np

from npusweep.analysis.calibration.left_out import Prediction
from npusweep.analysis.calibration.rate_fit import RatedDevice
from npusweep.analysis.ranges.spread import COVERAGE, NETWORKS_PER_FAMILY, Spread, thin_evidence_spread
from npusweep.analysis.ranges.trust import pair_spread, warnings_on_work
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.boards import board_of
from npusweep.devices.evidence import CheckedOn, Evidence
from npusweep.devices.seal import seal_of
from npusweep.ir.precision import Precision

# The deviation of the errors that no kind of work accounts for, such as a toolchain's choice of plan.
_UNEXPLAINED_DEVIATION = 0.15
# The scales that are tried, in steps of 2%.
_SCALES = [float(f"{one:.3g}") for one in np.geomspace(0.05, 50, 350)]


class RangeScale(NamedTuple):
    """The number of deviations that holds four in five errors, and the networks that it was found on."""

    deviations: float
    networks: int


def evidence_from(
    predictions: Sequence[Prediction], rated: RatedDevice, scale: RangeScale | None = None
) -> Evidence:
    """Return the evidence that left-out predictions give for a device that was fitted to all networks.

    `scale` may come from the predictions of the device's siblings too. By default it comes from these.
    """
    if not predictions:
        return Evidence()
    deviations, networks = scale or range_scale(predictions)
    sizes = [abs(one.error_percent) for one in predictions]
    common = _common_spread(deviations).widened(thin_evidence_spread(networks))
    spreads = [pair_spread(one.traits, common, rated.work, deviations) for one in predictions]
    low_factor, high_factor = common.factors(digits=3)
    is_measured = all(one.measurement.evidence == "measured" for one in predictions)
    return Evidence(
        kind="measured" if is_measured else "vendor-estimate",
        mean_error_percent=round(fmean(sizes), 1),
        median_error_percent=round(median(sizes), 1),
        worst_error_percent=round(max(sizes), 1),
        networks=len({one.network for one in predictions}),
        families=len({one.family for one in predictions if one.family}) or None,
        low_factor=low_factor,
        high_factor=high_factor,
        typical_range=Spread(*map(median, zip(*spreads, strict=True))).factors(digits=3),
        work_scale=deviations,
        work=rated.work,
        checked_on=_checked_on(predictions, timing_model(rated.device).overlaps_frames),
        board=board_of(rated.device),
        seal=seal_of(rated.device),
    )


def range_scale(predictions: Sequence[Prediction]) -> RangeScale:
    """Return the least scale at which four in five ranges hold, also among the pairs without a warning."""
    unwarned = [one for one in predictions if not any(warnings_on_work(one.traits, one.work))]
    deviations = max(_covering_scale(group) for group in (predictions, unwarned) if group)
    return RangeScale(deviations, _independent_count(predictions))


def _covering_scale(predictions: Sequence[Prediction]) -> float:
    # A sample's quantile covers fewer new errors than it does of its own, so the share is raised as in
    # conformal prediction.
    share = min(1, COVERAGE * (1 + 1 / _independent_count(predictions)))
    return float(np.quantile(list(map(_holding_scale, predictions)), share, method="inverted_cdf"))


def _holding_scale(one: Prediction) -> float:
    """Return the least scale at which the prediction's range holds its measurement."""
    measured_ms = one.measurement.latency_ms
    # The error is capped at a factor of 1,000, so that a layer predicted to take no time has a finite error.
    error = log(measured_ms / max(one.predicted_ms, measured_ms * 1e-3))

    def holds(scale: float) -> bool:
        down, up = pair_spread(one.traits, _common_spread(scale), one.work, scale)
        return -down <= error <= up

    return _SCALES[bisect_left(_SCALES, True, hi=len(_SCALES) - 1, key=holds)]


def _common_spread(scale: float) -> Spread:
    return Spread.leaning(scale * _UNEXPLAINED_DEVIATION)


def _independent_count(predictions: Sequence[Prediction]) -> int:
    """Return the number of networks, counting at most `NETWORKS_PER_FAMILY` from each family."""
    families = Counter({one.network: one.family for one in predictions}.values())
    return families.pop(None, 0) + sum(min(count, NETWORKS_PER_FAMILY) for count in families.values())


def _checked_on(predictions: Sequence[Prediction], overlaps_frames: bool) -> CheckedOn:
    traits = [one.traits for one in predictions]
    return CheckedOn(
        precisions=tuple(
            name for name in get_args(Precision) if any(one.precision == name for one in traits)
        ),
        macs=_span(one.macs for one in traits),
        weight_bytes=_span(one.weight_bytes for one in traits),
        batch=_span(one.batch for one in traits),
        throughput_only=overlaps_frames and all(one.measurement.is_rate for one in predictions),
    )


def _span(values: Iterable[int]) -> tuple[int, int]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]
