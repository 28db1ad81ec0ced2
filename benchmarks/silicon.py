"""Fit and cross-validate the catalogue's measured devices.

Devices that share parameters are fitted jointly.
"""

import csv
import multiprocessing
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from pathlib import Path

import regression
import roofline
import vela
from catalogue_files import owners_of, record_evidence, record_value

from npusweep.analysis.calibration.fit import fitted_origin
from npusweep.analysis.calibration.joint_fit import FitMember, FittedValues, fit_jointly
from npusweep.analysis.calibration.left_out import (
    Fold,
    Prediction,
    evidence_of,
    family_folds,
    network_folds,
    predict_left_out,
    predictions_of,
)
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.analysis.ranges.trust import trust_in
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device

REFERENCE = Path(__file__).resolve().parents[1] / "reference"
LATENCIES = REFERENCE / "latencies.csv"
# The fewest networks that each baseline needs. The regression has seven parameters, and the roofline has
# four.
FEWEST_FOR_REGRESSION, FEWEST_FOR_ROOFLINE = 13, 4

Row = dict[str, object]
# Forked workers read the members from this global, because their compiled plans are slow to pickle.
_work: tuple[Sequence[FitMember], FittedValues]


def groups() -> list[list[str]]:
    """Return the measured devices in groups, such that devices which share a parameter are in one group."""
    with LATENCIES.open(encoding="utf-8") as file:
        names = sorted({row["device"] for row in csv.DictReader(file) if row["evidence"] == "measured"})
    found: list[list[str]] = []
    for name in names:
        files = set(fitted_keys(name).values())
        group = next((one for one in found if files & set(fitted_keys(one[0]).values())), None)
        if group is None:
            found.append(group := [])
        group.append(name)
    return found


def fitted_keys(name: str) -> dict[str, str]:
    """Map each parameter that is fitted for the device to the file that holds it.

    Real Ethos-U boards use the family's values that were fitted to Vela, so those parameters are left out.
    """
    return {key: owner for key, owner in owners_of(name).items() if owner != vela.FAMILY}


def member_of(name: str, files: ModelFiles) -> FitMember:
    device, owners = load_device(name), fitted_keys(name)
    ranges = {str(key): limits for key, limits in (device.calibration or {}).items() if key in owners}
    start = device.with_values({key: limits.start for key, limits in ranges.items()})
    return FitMember(device, load_networks(read_measurements(LATENCIES, name), files, start), ranges, owners)


def refit(names: Sequence[str], files: ModelFiles) -> Iterator[Row]:
    """Fit the devices jointly, and write their values and accuracy records into the catalogue.

    Yield a row for each measurement, with its predictions.
    """
    global _work
    members = [member_of(name, files) for name in names]
    _work = members, (values := fit_jointly(members))
    by_network = _left_out(network_folds(members))
    by_family = _left_out(family_folds(members))
    for member, own, alone, family_left_out in zip(members, values, by_network, by_family, strict=True):
        for key, value in own.items():
            sharing = [
                one for one in members if key in one.ranges and one.unknown(key) == member.unknown(key)
            ]
            count = len({network.name for one in sharing for network in one.networks})
            devices = f", on {len(sharing)} devices at once" if len(sharing) > 1 else ""
            origin = fitted_origin(member.device, key, f"to {count} networks in latencies.csv{devices}")
            record_value(member.owners[key], key, value, origin)
        device = member.device.with_values(own)
        record_evidence(device.name, evidence_of(device, alone, family_left_out))
        yield from _rows(replace(member, device=device), alone, family_left_out)


def _left_out(folds: Sequence[Fold]) -> list[list[Prediction]]:
    """Return each member's cross-validated predictions.

    A dataflow chip's measurements at larger batches are used in the fit, but only those at batch 1 are
    scored.
    """
    with multiprocessing.get_context("fork").Pool() as pool:
        results = pool.map(_predict, folds, chunksize=1)
    return [
        sorted(
            (
                one
                for result in results
                for one in result[at]
                if not timing_model(member.device).OVERLAPS_FRAMES or (one.measurement.batch or 1) == 1
            ),
            key=lambda one: one.label,
        )
        for at, member in enumerate(_work[0])
    ]


def _predict(fold: Fold) -> list[list[Prediction]]:
    return predict_left_out(_work[0], fold, _work[1])


def _rows(member: FitMember, by_network: list[Prediction], by_family: list[Prediction]) -> Iterator[Row]:
    device, baseline_ms = member.device, _baseline_ms(member)
    fitted_ms = {
        one.label: one.predicted_ms
        for network in member.networks
        for one in predictions_of(network, device, device)
    }
    for one, family_left_out in zip_longest(by_network, by_family):
        others = [other for other in by_family or by_network if other.network != one.network]
        other_families = [other for other in others if not one.family or other.family != one.family]
        yield {
            "device": device.name,
            "network": one.network,
            "layer": one.measurement.layer,
            "precision": one.traits.precision,
            "family": one.family,
            "measured_ms": one.measurement.latency_ms,
            "catalogue_ms": fitted_ms[one.label],
            "left_out_ms": one.predicted_ms,
            **_range("left_out", one, others, device),
            "family_left_out_ms": family_left_out and family_left_out.predicted_ms,
            **_range("family_left_out", family_left_out, other_families, device),
            "baseline_ms": baseline_ms.get((one.network, one.measurement.precision)),
        }


def _range(column: str, one: Prediction | None, others: list[Prediction], device: Device) -> Row:
    """Return the range that a user would have seen if the device had been checked only on `others`."""
    trust = one and others and trust_in(one.predicted_ms, one.traits, evidence_of(device, others, ()))
    return {
        f"{column}_low_ms": trust.low_ms if trust else None,
        f"{column}_high_ms": trust.high_ms if trust else None,
    }


def _baseline_ms(member: FitMember) -> dict[tuple[str, str | None], float]:
    networks = member.networks
    if len(networks) >= FEWEST_FOR_REGRESSION or any(one.graphs[0].graph.precision for one in networks):
        return regression.left_out_predictions_ms(networks)
    if len(networks) < FEWEST_FOR_ROOFLINE:
        return {}
    predictions_ms = roofline.left_out_predictions_ms(networks, member.device)
    return {(one.name, None): time_ms for one, time_ms in zip(networks, predictions_ms, strict=True)}
