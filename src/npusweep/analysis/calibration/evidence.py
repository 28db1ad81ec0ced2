"""Turn a device's errors on networks left out of its fit into its accuracy record.

An error here is log(measured ÷ predicted), so that twice too fast and twice too slow weigh alike. The range
lies around the middle of the errors and reaches four in five of them. Quantiles keep it clear of the few
wild errors that every chip has, and a doubt that shrinks with the count of networks widens it for a few.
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

# A class needs this many networks for a range of its own.
FEWEST_IN_CLASS = 4
# The middle of all errors is pulled towards no error, with the weight of this many networks.
_PULL_NETWORKS = 2
# The middle lies halfway between this quantile and its mirror. Unlike the median, it leans as the errors do.
_BULK = 0.85
# Classes are told apart if an end of one's range moves by this share of the whole range's width.
_CLEAR_DIFFERENCE = 0.2


@dataclass(frozen=True)
class Check:
    """A measurement, beside what a device that was fitted without it gives.

    A network may have several, for its precisions or its layers. Together they count as one.
    """

    network: str
    family: str | None
    measured_ms: float
    predicted_ms: float
    evidence: EvidenceKind
    # Those of the whole network's simulation.
    traits: Traits

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measured_ms - 1)


class _Errors(NamedTuple):
    """Where errors lie, and how far from there four in five of them reach."""

    centre: float
    reach: float


def accuracy_from(
    checks: Sequence[Check], device: Device, *, errors_percent: Sequence[float] | None = None
) -> Evidence:
    """The record for `device`, which must have its final values, since the record is sealed to them.

    The mean, median and worst error are those of `errors_percent` if it is given, and else the checks'.
    """
    if not checks:
        return Evidence()
    sizes = [abs(one) for one in errors_percent or [check.error_percent for check in checks]]
    count = _independent_count(checks)
    errors = _errors(checks, pull=_PULL_NETWORKS)
    low_factor, high_factor = _spread(errors, count).factors(digits=3)
    return Evidence(
        kind="measured" if all(one.evidence == "measured" for one in checks) else "vendor-estimate",
        mean_error_percent=round(fmean(sizes), 1),
        median_error_percent=round(median(sizes), 1),
        worst_error_percent=round(max(sizes), 1),
        networks=len({one.network for one in checks}),
        families=len({one.family for one in checks if one.family}) or None,
        low_factor=low_factor,
        high_factor=high_factor,
        classes=_class_ranges(checks, errors, count),
        checked_on=_checked_on([one.traits for one in checks]),
        seal=seal_of(device),
    )


def _independent_count(checks: Sequence[Check]) -> int:
    families = Counter({one.network: one.family for one in checks}.values())
    return families.pop(None, 0) + sum(min(count, NETWORKS_PER_FAMILY) for count in families.values())


def _errors(checks: Sequence[Check], *, pull: int) -> _Errors:
    per_network = Counter(one.network for one in checks)
    weights = [1 / per_network[one.network] for one in checks]
    # A layer that is predicted to take no time is as wrong as an error can be.
    errors = [log(one.measured_ms / max(one.predicted_ms, one.measured_ms * 1e-3)) for one in checks]
    count = len(per_network)
    # However few there are, the furthest on each side has no say.
    bulk = max(0.5, min(_BULK, 1 - 1 / count))
    middle = (_quantile(errors, weights, bulk) - _quantile([-one for one in errors], weights, bulk)) / 2
    centre = middle * count / (count + pull)
    reach = _quantile([abs(one - centre) for one in errors], weights, COVERAGE)
    # A new error falls outside a sample's quantile more often than the sample's own do.
    return _Errors(centre, reach * (1 + 2 / (count + 1)))


def _quantile(values: Sequence[float], weights: Sequence[float], share: float) -> float:
    """The least value that has this share of the weight at or below it."""
    ordered, their_weights = zip(*sorted(zip(values, weights, strict=True)), strict=True)
    needed = share * sum(weights) - 1e-9
    pairs = zip(ordered, accumulate(their_weights), strict=True)
    return float(next(value for value, weight in pairs if weight >= needed))


def _spread(errors: _Errors, count: int) -> Spread:
    return Spread.around(errors.centre, errors.reach, networks=count)


def _class_ranges(checks: Sequence[Check], overall: _Errors, count: int) -> tuple[ClassRange, ...]:
    """Empty unless some class is clearly unlike the whole."""
    classes: dict[tuple[ClassFeature, ...], list[Check]] = defaultdict(list)
    for one in checks:
        classes[one.traits.class_features].append(one)
    if len(classes) < 2:
        return ()
    whole, ranges, differs = _spread(overall, count), [], False
    for features, members in sorted(classes.items()):
        networks = len({one.network for one in members})
        if networks >= FEWEST_IN_CLASS:
            spread = _spread(_errors(members, pull=0), count)
        elif "transformer" in features:
            # Errors on convolutions say nothing of a transformer, so its few checks stand alone.
            spread = _spread(_errors(members, pull=_PULL_NETWORKS), _independent_count(members))
        else:
            continue
        shift = max(abs(spread.down - whole.down), abs(spread.up - whole.up))
        differs |= shift > _CLEAR_DIFFERENCE * (whole.down + whole.up)
        low, high = spread.factors(digits=3)
        share = _most_on_host([one.traits for one in members])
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
        max_host_share=_most_on_host(traits),
        macs=_span(one.macs for one in traits),
        weight_bytes=_span(one.weight_bytes for one in traits),
        batch=_span(one.batch for one in traits),
    )


def _most_on_host(traits: Sequence[Traits]) -> float:
    return min(1, ceil(100 * max(one.host_share for one in traits)) / 100)


def _span(values: Iterable[int]) -> tuple[int, int]:
    ordered = sorted(values)
    return ordered[0], ordered[-1]
