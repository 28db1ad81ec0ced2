"""Cross-validate a fit: predict each network from a fit that left out the network or its whole family."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npusweep.analysis.calibration.evidence import HeldOutResult, evidence_from
from npusweep.analysis.calibration.joint_fit import FitMember, FittedValues, fit_jointly
from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.networks import Network
from npusweep.analysis.ranges.traits import Traits
from npusweep.analysis.simulate import simulate
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device
from npusweep.devices.evidence import Evidence

# With more networks than this, each fold leaves out several, so that the work grows only linearly.
MAX_FOLDS = 12
# Families are left out only if there are at least this many. With fewer, a fit that lacks one family says too
# little about the fit to all of them.
FEWEST_FAMILIES = 3

# The names of networks that are left out together.
Fold = frozenset[str]


@dataclass(frozen=True)
class Prediction:
    """A measurement, with the latency predicted by a device that was not fitted to its network."""

    network: str
    family: str | None
    measurement: Measurement
    predicted_ms: float
    # The network's traits on the device that made the prediction, and on the device fitted to all networks.
    traits: Traits
    final_traits: Traits
    # The network's operator types, which are used to find what poorly predicted networks have in common.
    operators: frozenset[str]

    @property
    def label(self) -> str:
        one = self.measurement
        batch = f"batch {one.batch}" if one.batch and one.batch > 1 and not one.layer else None
        return " ".join(filter(None, (self.network, one.layer, one.precision, batch)))

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measurement.latency_ms - 1)


def network_folds(members: Sequence[FitMember]) -> list[Fold]:
    """Split the networks into folds.

    Networks are assigned round-robin in name order, so that the sizes of one design fall into different
    folds.
    """
    names = _names(members)
    return [frozenset(names[at::MAX_FOLDS]) for at in range(min(len(names), MAX_FOLDS))]


def _names(members: Sequence[FitMember]) -> list[str]:
    return sorted({network.name for member in members for network in member.networks})


def family_folds(members: Sequence[FitMember]) -> list[Fold]:
    """Split the networks into folds of whole families. Return no folds if too few families are named.

    A network without a family counts as a family of its own.
    """
    families: dict[tuple[str, str], set[str]] = defaultdict(set)
    for member in members:
        for network in member.networks:
            families[network.family or "", "" if network.family else network.name].add(network.name)
    if len(families) < FEWEST_FAMILIES or all(len(names) == 1 for names in families.values()):
        return []
    ordered = [families[key] for key in sorted(families)]
    count = min(len(ordered), 2 * MAX_FOLDS)
    return [frozenset().union(*ordered[at::count]) for at in range(count)]


def predict_left_out(members: Sequence[FitMember], fold: Fold, whole: FittedValues) -> list[list[Prediction]]:
    """Fit without the networks of `fold`, and return each member's predictions for those networks.

    `whole` is the result of the fit to all networks.
    """
    # With many networks, leaving out one fold changes the fit little. The fit then starts from the fit to all
    # networks, which is ten times faster than starting afresh.
    near = whole if len(_names(members)) > MAX_FOLDS else None
    return [
        [
            prediction
            for network in member.networks
            if network.name in fold
            for prediction in predictions_of(
                network, member.device.with_values(values), member.device.with_values(final)
            )
        ]
        for member, values, final in zip(members, fit_jointly(members, fold, near), whole, strict=True)
    ]


def predictions_of(network: Network, device: Device, final: Device) -> list[Prediction]:
    """Return the predictions for the network's measured totals, or for its layers if it has no total."""
    found = list(_predictions(network, device, final))
    return [one for one in found if not one.measurement.layer] or found


def _predictions(network: Network, device: Device, final: Device) -> Iterator[Prediction]:
    for measured in network.graphs:
        traits, final_traits = (simulate(measured.graph, one).traits for one in (device, final))
        operators = frozenset(
            node.op for node in measured.graph.nodes if node.kind.category not in (None, "view")
        )
        for one, predicted_ms in zip(measured.measurements, measured.predictions_ms(device), strict=True):
            yield Prediction(network.name, network.family, one, predicted_ms, traits, final_traits, operators)


def evidence_of(
    device: Device, by_network: Sequence[Prediction], by_family: Sequence[Prediction]
) -> Evidence:
    """Return the device's evidence from its cross-validated predictions.

    The error figures come from leaving out single networks. The range comes from leaving out whole families,
    if that was done.
    """
    results = [
        HeldOutResult(
            one.network,
            one.family,
            one.measurement.latency_ms,
            one.predicted_ms,
            one.measurement.evidence,
            one.final_traits,
        )
        for one in by_family or by_network
    ]
    record = evidence_from(results, device, errors_percent=[one.error_percent for one in by_network])
    if (
        timing_model(device).OVERLAPS_FRAMES
        and record.checked_on
        and all(one.measurement.is_rate for one in by_network)
    ):
        return record.with_values({"checked_on.throughput_only": True})
    return record
