"""Predict each network from a fit that it had no part in: alone, or with its whole family."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from npusweep.analysis.calibration.evidence import Check, accuracy_from
from npusweep.analysis.calibration.joint_fit import Member, Values, fit_jointly
from npusweep.analysis.calibration.measurements import Measurement
from npusweep.analysis.calibration.networks import Network
from npusweep.analysis.ranges.traits import Traits
from npusweep.analysis.simulate import simulate
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.device import Device
from npusweep.devices.evidence import Evidence

# Past this many networks, several are left out at a time, so that the work grows no faster than they do.
MAX_FOLDS = 12
# With fewer, a fit without one of them says too little about the fit with all.
FEWEST_FAMILIES = 3

# The names of networks that are left out together.
Fold = frozenset[str]


@dataclass(frozen=True)
class Prediction:
    """A measurement, beside what a device that was not fitted to its network gives."""

    network: str
    family: str | None
    measurement: Measurement
    predicted_ms: float
    # On the device that made the prediction, and on the one that is fitted to all networks.
    traits: Traits
    final_traits: Traits
    # The types of its layers, for telling what networks have in common.
    operators: frozenset[str]

    @property
    def label(self) -> str:
        one = self.measurement
        batch = f"batch {one.batch}" if one.batch and one.batch > 1 and not one.layer else None
        return " ".join(filter(None, (self.network, one.layer, one.precision, batch)))

    @property
    def error_percent(self) -> float:
        return 100 * (self.predicted_ms / self.measurement.latency_ms - 1)


def network_folds(members: Sequence[Member]) -> list[Fold]:
    """Dealt out in the order of their names, so that sizes of one design fall into different folds."""
    names = _names(members)
    return [frozenset(names[at::MAX_FOLDS]) for at in range(min(len(names), MAX_FOLDS))]


def _names(members: Sequence[Member]) -> list[str]:
    return sorted({network.name for member in members for network in member.networks})


def family_folds(members: Sequence[Member]) -> list[Fold]:
    """Empty where too few families are named. A network without one is a family by itself."""
    families: dict[tuple[str, str], set[str]] = defaultdict(set)
    for member in members:
        for network in member.networks:
            families[network.family or "", "" if network.family else network.name].add(network.name)
    if len(families) < FEWEST_FAMILIES or all(len(names) == 1 for names in families.values()):
        return []
    ordered = [families[key] for key in sorted(families)]
    count = min(len(ordered), 2 * MAX_FOLDS)
    return [frozenset().union(*ordered[at::count]) for at in range(count)]


def predict_left_out(members: Sequence[Member], fold: Fold, whole: Values) -> list[list[Prediction]]:
    """For each member, its networks of this fold. `whole` is the fit to all networks."""
    # One fold of many moves a fit little, and a fresh one takes ten times as long.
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
    """Of the whole network; of its layers only where it has no total."""
    found = list(_predictions(network, device, final))
    return [one for one in found if not one.measurement.layer] or found


def _predictions(network: Network, device: Device, final: Device) -> Iterator[Prediction]:
    for trial in network.trials:
        traits, final_traits = (simulate(trial.graph, one).traits for one in (device, final))
        operators = frozenset(
            node.op for node in trial.graph.nodes if node.kind.category not in (None, "view")
        )
        for one, predicted_ms in zip(trial.measurements, trial.predictions_ms(device), strict=True):
            yield Prediction(network.name, network.family, one, predicted_ms, traits, final_traits, operators)


def accuracy_of(
    device: Device, by_network: Sequence[Prediction], by_family: Sequence[Prediction]
) -> Evidence:
    """The errors are those of single networks. The range is that of families, if they were left out."""
    checks = [
        Check(
            one.network,
            one.family,
            one.measurement.latency_ms,
            one.predicted_ms,
            one.measurement.evidence,
            one.final_traits,
        )
        for one in by_family or by_network
    ]
    record = accuracy_from(checks, device, errors_percent=[one.error_percent for one in by_network])
    if (
        timing_model(device).OVERLAPS_FRAMES
        and record.checked_on
        and all(one.measurement.is_rate for one in by_network)
    ):
        return record.with_values({"checked_on.throughput_only": True})
    return record
