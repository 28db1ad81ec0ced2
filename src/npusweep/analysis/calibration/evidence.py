"""Turn a device's errors on networks that were left out of its fit into its `Evidence`.

An error here is log(measured ÷ predicted), so that twice too fast and twice too slow count equally. The range
is centred on the middle of the errors, and covers four in five of them. It is computed from quantiles, so the
few extreme errors that every chip has don't affect it. The fewer networks there are, the more it is widened.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from math import ceil, log
from statistics import fmean, median
from typing import NamedTuple, get_args

from npusweep.analysis.ranges.spread import COVERAGE, NETWORKS_PER_FAMILY, Spread
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.device import Device
from npusweep.devices.evidence import CheckedOn, ClassFeature, ClassRange, Evidence, EvidenceKind, Feature
from npusweep.devices.seal import seal_of
from npusweep.ir.precision import Precision

# A class of network needs at least this many measured networks to get its own range.
FEWEST_IN_CLASS = 4
# The centre of the errors is shrunk towards zero, as if this many more networks had no error.
_PRIOR_NETWORKS = 2
# The centre of the errors lies halfway between this quantile and the opposite one (15%). Unlike the median,
# that point moves towards the longer tail when the errors are skewed.
_CENTRE_QUANTILE = 0.85
# Classes get their own ranges only if, for some class, an end of its range differs from the overall range by
# more than this share of the overall range's width.
_CLEAR_DIFFERENCE = 0.2


@dataclass(frozen=True)
class HeldOutResult:
    """A measurement, with the latency predicted by a device that was fitted without that network.

    A network may have several results, for different precisions or layers. Together they count as one
    network.
    """

    network: str
    family: str | None
    measured_ms: float
    predicted_ms: float
    evidence: EvidenceKind
    # The traits of the whole network's simulation, even if the measurement is of one layer.
    traits: Traits

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measured_ms - 1)


class _ErrorBand(NamedTuple):
    """The centre of a set of log errors, and the distance from it within which four in five of them lie."""

    centre: float
    reach: float


def evidence_from(
    results: Sequence[HeldOutResult], device: Device, *, errors_percent: Sequence[float] | None = None
) -> Evidence:
    """Return the evidence that these results give for `device`.

    The device must have its final parameters, because the evidence stores their hash. The mean, median and
    worst error are computed from `errors_percent` if that is given, and otherwise from `results`.
    """
    if not results:
        return Evidence()
    sizes = [abs(one) for one in errors_percent or [result.error_percent for result in results]]
    count = _independent_count(results)
    errors = _error_band(results, prior_networks=_PRIOR_NETWORKS)
    low_factor, high_factor = _spread(errors, count).factors(digits=3)
    return Evidence(
        kind="measured" if all(one.evidence == "measured" for one in results) else "vendor-estimate",
        mean_error_percent=round(fmean(sizes), 1),
        median_error_percent=round(median(sizes), 1),
        worst_error_percent=round(max(sizes), 1),
        networks=len({one.network for one in results}),
        families=len({one.family for one in results if one.family}) or None,
        low_factor=low_factor,
        high_factor=high_factor,
        classes=_class_ranges(results, errors, count),
        checked_on=_checked_on([one.traits for one in results]),
        seal=seal_of(device),
    )


def _independent_count(results: Sequence[HeldOutResult]) -> int:
    """Return the number of networks, counting at most `NETWORKS_PER_FAMILY` from each family."""
    families = Counter({one.network: one.family for one in results}.values())
    return families.pop(None, 0) + sum(min(count, NETWORKS_PER_FAMILY) for count in families.values())


def _error_band(results: Sequence[HeldOutResult], *, prior_networks: int) -> _ErrorBand:
    per_network = Counter(one.network for one in results)
    weights = [1 / per_network[one.network] for one in results]
    # The error is capped at a factor of 1,000, so that a layer predicted to take no time has a finite error.
    errors = [log(one.measured_ms / max(one.predicted_ms, one.measured_ms * 1e-3)) for one in results]
    count = len(per_network)
    # With few networks the quantile is lowered, so that the extreme error on each side is still excluded.
    quantile = max(0.5, min(_CENTRE_QUANTILE, 1 - 1 / count))
    middle = (
        _quantile(errors, weights, quantile) - _quantile([-one for one in errors], weights, quantile)
    ) / 2
    centre = middle * count / (count + prior_networks)
    reach = _quantile([abs(one - centre) for one in errors], weights, COVERAGE)
    # A small sample's quantile covers fewer new errors than it does of the sample's own, so it is widened.
    return _ErrorBand(centre, reach * (1 + 2 / (count + 1)))


def _quantile(values: Sequence[float], weights: Sequence[float], share: float) -> float:
    """Return the weighted quantile: the smallest value with `share` of the total weight at or below it."""
    ordered, their_weights = zip(*sorted(zip(values, weights, strict=True)), strict=True)
    needed = share * sum(weights) - 1e-9
    pairs = zip(ordered, accumulate(their_weights), strict=True)
    return float(next(value for value, weight in pairs if weight >= needed))


def _spread(errors: _ErrorBand, count: int) -> Spread:
    return Spread.around(errors.centre, errors.reach, networks=count)


def _class_ranges(
    results: Sequence[HeldOutResult], overall: _ErrorBand, count: int
) -> tuple[ClassRange, ...]:
    """Return a range for each class of network, or nothing if no class clearly differs from the whole."""
    classes: dict[tuple[ClassFeature, ...], list[HeldOutResult]] = defaultdict(list)
    for one in results:
        classes[one.traits.class_features].append(one)
    if len(classes) < 2:
        return ()
    whole, ranges, differs = _spread(overall, count), [], False
    for features, members in sorted(classes.items()):
        networks = len({one.network for one in members})
        if networks >= FEWEST_IN_CLASS:
            spread = _spread(_error_band(members, prior_networks=0), count)
        elif "transformer" in features:
            # Errors on convolutional networks say nothing about transformers, so transformers get their own
            # range however few were measured.
            spread = _spread(
                _error_band(members, prior_networks=_PRIOR_NETWORKS), _independent_count(members)
            )
        else:
            continue
        shift = max(abs(spread.down - whole.down), abs(spread.up - whole.up))
        differs |= shift > _CLEAR_DIFFERENCE * (whole.down + whole.up)
        low, high = spread.factors(digits=3)
        share = _max_host_share([one.traits for one in members])
        ranges.append(
            ClassRange(
                features=features, low_factor=low, high_factor=high, networks=networks, max_host_share=share
            )
        )
    return tuple(ranges) if differs else ()


def _checked_on(traits: Sequence[Traits]) -> CheckedOn:
    return CheckedOn(
        precisions=tuple(
            name for name in get_args(Precision) if any(one.precision == name for one in traits)
        ),
        features=tuple(name for name in get_args(Feature) if any(name in one.features for one in traits)),
        max_host_share=_max_host_share(traits),
        macs=_span(one.macs for one in traits),
        weight_bytes=_span(one.weight_bytes for one in traits),
        batch=_span(one.batch for one in traits),
    )


def _max_host_share(traits: Sequence[Traits]) -> float:
    return min(1, ceil(100 * max(one.host_share for one in traits)) / 100)


def _span(values: Iterable[int]) -> tuple[int, int]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]
