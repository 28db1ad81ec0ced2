"""Cross-validate a fit: predict each network from a fit that left out the network's whole family."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from npusweep.analysis.calibration.key_fit import FitMember, fit_keys
from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.networks import Network
from npusweep.analysis.calibration.rate_fit import MeasuredDevice, RatedDevice, fit_rates
from npusweep.analysis.ranges.traits import Traits
from npusweep.devices.evidence import CheckedWork
from npusweep.devices.work_kinds import WorkKind

# With more families than this, or more networks without families, each fold leaves out several.
_MOST_FAMILY_FOLDS, _MOST_NETWORK_FOLDS = 24, 12
# Families are left out only if there are at least this many. With fewer, a fit that lacks one family says too
# little about the fit to all of them.
_FEWEST_FAMILIES = 3

# The names of networks that are left out together.
Fold = frozenset[str]


@dataclass(frozen=True)
class Prediction:
    """A measurement, with the latency predicted by a device that was not fitted to its network."""

    network: str
    family: str | None
    measurement: Measurement
    predicted_ms: float
    # The traits of the whole network, even if the measurement is of one layer.
    traits: Traits
    # What the fit that made the prediction knew about each kind of work.
    work: Mapping[WorkKind, CheckedWork]
    # The network's operator types, which are used to find what poorly predicted networks have in common.
    operators: frozenset[str] = frozenset()
    # The part of `predicted_ms` that is the fixed cost of the measurement's harness.
    harness_ms: float = 0

    @property
    def label(self) -> str:
        one = self.measurement
        batch = f"batch {one.batch}" if one.batch and one.batch > 1 and not one.layer else None
        return " ".join(filter(None, (self.network, one.layer, one.precision, batch)))

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measurement.latency_ms - 1)


def fit_members(members: Sequence[FitMember], left_out: Collection[str] = ()) -> list[RatedDevice]:
    """Fit each member's keys, and then the work rates of all together, without the networks in `left_out`.

    Nothing carries over from any other fit.
    """
    kept = [replace(one, networks=[n for n in one.networks if n.name not in left_out]) for one in members]
    keyed = [
        MeasuredDevice(member.device.with_values(*fit_keys([member])), member.networks) for member in kept
    ]
    fit = any(member.fits_rates for member in members)
    graphs = (graph for member in members for network in member.networks for graph in network.graphs)
    harnesses = {total.harness for graph in graphs for total in graph.totals if total.harness and fit}
    return fit_rates(keyed, fit=fit, harnesses=sorted(harnesses), alike=all(one.is_alike for one in members))


def leaves_out_families(members: Sequence[FitMember]) -> bool:
    families = _families(members)
    return len(families) >= _FEWEST_FAMILIES and any(len(names) > 1 for names in families)


def folds_of(members: Sequence[FitMember]) -> list[Fold]:
    """Split the networks into folds of whole families or, if too few are named, of single networks.

    They are dealt out in name order, so that the sizes of one design fall into different folds.
    """
    groups, most = _families(members), _MOST_FAMILY_FOLDS
    if not leaves_out_families(members):
        groups, most = [{name} for name in sorted(set().union(*groups))], _MOST_NETWORK_FOLDS
    return [frozenset().union(*groups[at::most]) for at in range(min(len(groups), most))]


def _families(members: Sequence[FitMember]) -> list[set[str]]:
    """Return the names of each family's networks. A network without a family is a family of its own.

    Probes are in no family, and so in no fold. They are there to fix the rates, and not to be predicted.
    """
    families: dict[tuple[str, str], set[str]] = defaultdict(set)
    for member in members:
        for network in (one for one in member.networks if not one.is_probe):
            families[network.family or "", "" if network.family else network.name].add(network.name)
    return [families[key] for key in sorted(families)]


def predict_left_out(members: Sequence[FitMember], fold: Fold) -> list[list[Prediction]]:
    """Fit without the networks of `fold`, and return each member's predictions for those networks."""
    return [
        [one for network in member.networks if network.name in fold for one in predictions_of(network, rated)]
        for member, rated in zip(members, fit_members(members, fold), strict=True)
    ]


def predictions_of(network: Network, rated: RatedDevice) -> list[Prediction]:
    """Return the predictions for the network's measured totals, or for its layers if it has no total."""
    found = list(_predictions(network, rated))
    return [one for one in found if not one.measurement.layer] or found


def _predictions(network: Network, rated: RatedDevice) -> Iterator[Prediction]:
    for measured in network.graphs:
        predictions_ms, traits = measured.predictions_ms(rated.device)
        operators = frozenset(
            node.op for node in measured.graph.nodes if node.kind.category not in (None, "view")
        )
        for one, predicted_ms in zip(measured.measurements, predictions_ms, strict=True):
            harness_ms = 0 if one.layer else rated.harness_ms.get(one.harness or "", 0)
            total_ms = predicted_ms + harness_ms
            yield Prediction(
                network.name, network.family, one, total_ms, traits, rated.work, operators, harness_ms
            )
