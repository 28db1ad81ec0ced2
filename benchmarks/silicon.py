"""Fit and cross-validate the catalogue's measured devices. A vendor's devices are fitted together."""

import multiprocessing
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd
import roofline
import vela
from catalogue_files import owners_of, record_evidence, record_value
from hailo_contexts import Case, cases_of, searched_capacities

from npusweep.analysis.calibration.evidence import RangeScale, evidence_from, range_scale
from npusweep.analysis.calibration.fit import FEWEST_NETWORKS
from npusweep.analysis.calibration.key_fit import FitMember
from npusweep.analysis.calibration.left_out import (
    Fold,
    Prediction,
    fit_members,
    folds_of,
    predict_left_out,
    predictions_of,
)
from npusweep.analysis.calibration.measurements import read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import load_networks
from npusweep.analysis.calibration.rate_fit import RatedDevice
from npusweep.analysis.ranges.trust import trust_in
from npusweep.compiler.timing.model import timing_model
from npusweep.devices.catalogue import catalogue_names, load_device
from npusweep.devices.device import Device

REFERENCE = Path(__file__).resolve().parents[1] / "reference"
LATENCIES = REFERENCE / "latencies.csv"
# The devices that are fitted together, by the prefixes of their names.
GROUPS = {
    "Qualcomm": ("qcs", "snapdragon"),
    "Rockchip": ("rk",),
    "Hailo": ("hailo",),
    "Jetson": ("orin", "agx-orin"),
    "Raspberry Pi": ("rpi",),
    "Intel": ("intel",),
    "Apple": ("apple",),
    "Axelera": ("metis",),
    "DEEPX": ("dx-",),
    "Axera": ("ax6",),
    "D-Robotics": ("rdk",),
    "RZ/V2H": ("rzv",),
    "Sophgo": ("bm1",),
    "STM32N6": ("stm32n6",),
    "AMD DPUs": ("dpu",),
    "Edge TPU": ("edge-tpu",),
    "RA8P1": ("ra8p1",),
    "i.MX 93": ("imx93",),
    "Eyeriss": ("eyeriss",),
}
# Each of these groups is one design, which differs in its published cores, clock and bandwidth.
ONE_DESIGN = (*GROUPS["Jetson"], *GROUPS["Raspberry Pi"])
# The roofline has four parameters.
FEWEST_FOR_ROOFLINE = 4
# An Ethos-U board's times already match Vela's estimates, so it takes more networks to give it work rates.
FEWEST_TO_OVERRULE_VELA = 6

Row = dict[str, object]
# Forked workers read the members and Hailo's cases from this global, because plans are slow to pickle.
_work: tuple[Sequence[FitMember], dict[str, list[Case]]]


def devices_of(group: str) -> list[str]:
    return [name for name in catalogue_names() if name.startswith(GROUPS[group])]


def refit(names: Sequence[str], files: ModelFiles) -> Iterator[Row]:
    """Fit the devices together, and write their values and their evidence into the catalogue.

    Yield a row for each measurement, with its predictions.
    """
    global _work
    devices = [load_device(name).with_values({"work_rates": {}}) for name in names]
    cases = {
        one.name: cases_of(one, read_measurements(LATENCIES, one.name), files)
        for one in devices
        if timing_model(one).IS_PIPELINE
    }
    members = [_member_of(device, files) for device in _with_capacities(devices, cases)]
    _work = members, cases
    folds = folds_of(members)
    with multiprocessing.get_context("fork").Pool() as pool:
        results = pool.map(_predict, folds, chunksize=1)
    left_out = [
        sorted((one for result in results for one in result[at] if _is_scored(one, device)), key=_label)
        for at, device in enumerate(devices)
    ]
    everything = [one for own in left_out for one in own]
    scales = {fold: _scale_without(fold, everything) for fold in folds}
    overall_scale = range_scale(everything)
    origin = f"fitted: to {len({one.network for one in everything})} networks in latencies.csv"
    origin += f", on {len(members)} devices at once" if len(members) > 1 else ""
    for member, rated, own in zip(members, fit_members(members), left_out, strict=True):
        name, device = member.device.name, rated.device
        for key in member.ranges:
            record_value(
                name,
                key,
                device.value_of(key),
                f"fitted: to {len(member.networks)} networks in latencies.csv",
            )
        if member.fits_rates:
            record_value(name, "work_rates", device.hardware.work_rates, origin)
        for key in ("pipeline.controllers", "sram_kib") if cases else ():
            record_value(name, key, device.value_of(key), "fitted: to the networks that gain from a batch")
        record_evidence(name, evidence_from(own, rated, overall_scale))
        yield from _rows(member, rated, own, scales)


def _with_capacities(
    devices: Sequence[Device], cases: dict[str, list[Case]], fold: Fold = frozenset()
) -> list[Device]:
    if not cases:
        return list(devices)
    capacities = searched_capacities(devices, cases, fold)
    return [device.with_values(keys) for device, keys in zip(devices, capacities, strict=True)]


def _member_of(device: Device, files: ModelFiles) -> FitMember:
    # Real Ethos-U boards keep the values that were fitted to Vela.
    owners = owners_of(device.name)
    ranges = {key: limits for key, limits in (device.calibration or {}).items() if owners[key] != vela.FAMILY}
    start = device.with_values({key: limits.start for key, limits in ranges.items()})
    networks = load_networks(read_measurements(LATENCIES, device.name), files, start)
    fits_rates = not ranges and len(networks) >= (FEWEST_TO_OVERRULE_VELA if owners else FEWEST_NETWORKS)
    return FitMember(
        device, networks, ranges, fits_rates=fits_rates, is_alike=device.name.startswith(ONE_DESIGN)
    )


def _predict(fold: Fold) -> list[list[Prediction]]:
    members, cases = _work
    devices = _with_capacities([member.device for member in members], cases, fold)
    return predict_left_out(
        [replace(one, device=device) for one, device in zip(members, devices, strict=True)], fold
    )


def _is_scored(prediction: Prediction, device: Device) -> bool:
    """Return false for a dataflow chip's measurements at larger batches, which only take part in the fit."""
    return not timing_model(device).IS_PIPELINE or (prediction.measurement.batch or 1) == 1


def _label(prediction: Prediction) -> tuple[str, bool]:
    return prediction.label, prediction.measurement.is_rate


def _scale_without(fold: Fold, predictions: Sequence[Prediction]) -> RangeScale | None:
    others = [one for one in predictions if one.network not in fold]
    return range_scale(others) if others else None


def _rows(
    member: FitMember, rated: RatedDevice, left_out: list[Prediction], scales: dict[Fold, RangeScale | None]
) -> Iterator[Row]:
    device, baseline_ms = rated.device, _baseline_ms(member)
    fitted = {_label(one): one for network in member.networks for one in predictions_of(network, rated)}
    members, cases = _work
    at = members.index(member)
    for fold, scale in scales.items():
        others = [one for one in left_out if one.network not in fold]
        sized = _with_capacities([one.device for one in members], cases, fold)[at]
        is_counted = {one.network: one.fits(sized) == one.is_one for one in cases.get(device.name, ())}
        for one in (one for one in left_out if one.network in fold):
            # This is the range that a user would have seen if the fold had never been measured.
            evidence = evidence_from(others, RatedDevice(device, dict(one.work)), scale)
            trust = trust_in(one.predicted_ms, one.traits, evidence)
            yield {
                "device": device.name,
                "network": one.network,
                "layer": one.measurement.layer,
                "precision": one.traits.precision,
                "family": one.family,
                "metric": "fps" if one.measurement.is_rate else "latency_ms",
                "measured_ms": one.measurement.latency_ms,
                "catalogue_ms": fitted[_label(one)].predicted_ms - fitted[_label(one)].harness_ms,
                "harness_ms": fitted[_label(one)].harness_ms or None,
                "left_out_ms": one.predicted_ms,
                "low_ms": trust.low_ms,
                "high_ms": trust.high_ms,
                "warned": bool(trust.outside_evidence),
                "contexts_right": is_counted.get(one.network),
                "contexts_in_doubt": bool(one.traits.rival) if cases else None,
                "baseline_ms": baseline_ms.get((one.network, one.traits.precision))
                if one.measurement.is_rate or not one.measurement.rate_ms
                else None,
            }


def _baseline_ms(member: FitMember) -> dict[tuple[str, str], float]:
    if member.fits_rates:
        rows = pd.read_csv(REFERENCE / "baseline.csv").query("device == @member.device.name")
        return dict(zip(zip(rows.network, rows.precision, strict=True), rows.left_out_ms, strict=True))
    if len(member.networks) < FEWEST_FOR_ROOFLINE:
        return {}
    times_ms = roofline.left_out_predictions_ms(member.networks, folds_of([member]), member.device)
    return {(name, member.device.hardware.precision): time_ms for name, time_ms in times_ms.items()}
