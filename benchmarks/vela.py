"""Fit the Ethos-U devices' shared parameters to Vela on four tiny networks, and check on full-size ones."""

import csv
from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from statistics import median

from catalogue_files import record_evidence, record_value

from npusweep import ComputeGraph, freeze, load, lower
from npusweep.analysis.calibration.evidence import evidence_from
from npusweep.analysis.calibration.key_fit import FitMember, fit_keys
from npusweep.analysis.calibration.left_out import predictions_of
from npusweep.analysis.calibration.measurements import Measurement, read_measurements
from npusweep.analysis.calibration.model_files import ModelFiles
from npusweep.analysis.calibration.networks import MeasuredGraph, Network, load_networks
from npusweep.analysis.calibration.parameters import ranges_of
from npusweep.analysis.calibration.rate_fit import MeasuredDevice, fit_rates
from npusweep.analysis.result import Estimate
from npusweep.analysis.simulate import estimate
from npusweep.devices.catalogue import load_device
from npusweep.devices.device import Device
from npusweep.devices.evidence import Evidence
from npusweep.formats.csv_table import CsvRow

REFERENCE = Path(__file__).resolve().parents[1] / "reference"
# The share of zeros in the Gaussian weights that Vela was given.
ZERO_WEIGHTS = 0.013
LEAST = "least"
FAMILY = "families/ethos-u"


@dataclass(frozen=True)
class Row:
    """One of Vela's runs, with our simulation of the same network and device."""

    device: str
    network: str
    limit_kib: str
    latency_ms: float
    sram_kib: float
    cpu_ops: int
    ours: Estimate

    @property
    def error_percent(self) -> float:
        """Return our error in the minimum SRAM if this run minimised SRAM, and otherwise in latency."""
        if self.limit_kib == LEAST:
            return 100 * ((self.ours.min_sram_bytes or 0) / 1024 / self.sram_kib - 1)
        return 100 * (self.ours.latency_ms / self.latency_ms - 1)

    @property
    def agrees(self) -> bool:
        """Return whether we agree with Vela that the network fits or not, and has CPU fallbacks or not."""
        fits = self.sram_kib <= float(self.limit_kib)
        return (self.ours.fits, bool(self.ours.fallback_ops)) == (fits, bool(self.cpu_ops))


@dataclass(frozen=True)
class VelaCheck:
    values: dict[str, float]
    # `timed` has the runs with an SRAM limit, by device and limit. `least` has the runs that minimised SRAM.
    timed: dict[tuple[str, str], list[Row]]
    least: list[Row]

    @property
    def rows(self) -> list[Row]:
        return [row for rows in self.timed.values() for row in rows]

    @property
    def agreeing(self) -> int:
        return sum(row.agrees for row in self.rows)

    @property
    def least_sram_percent(self) -> float:
        return median(abs(row.error_percent) for row in self.least)


def check_family(names: list[str]) -> VelaCheck:
    """Fit and check the devices, and write the fitted values and each device's errors into the catalogue."""
    devices, values = _fitted([load_device(name) for name in names])
    origin = "fitted: to the tiny networks in latencies.csv, on all six devices at once"
    for key, value in values.items():
        record_value(FAMILY, key, value, origin)
    with (REFERENCE / "vela_networks.csv").open(encoding="utf-8") as file:
        rows = [_row(cells, devices[cells["device"]]) for cells in csv.DictReader(file)]
    timed = defaultdict(list)
    for row in rows:
        if row.limit_kib != LEAST:
            timed[row.device, row.limit_kib].append(row)
    for name in names:
        own = [row for row in rows if row.device == name and row.limit_kib != LEAST]
        record_evidence(name, _accuracy(own, devices[name]))
    return VelaCheck(values, dict(timed), [row for row in rows if row.limit_kib == LEAST])


def _fitted(devices: list[Device]) -> tuple[dict[str, Device], dict[str, float]]:
    ranges = ranges_of(devices[0])
    starts = [one.with_values({key: limits.start for key, limits in ranges.items()}) for one in devices]
    files, owners = ModelFiles(REFERENCE / "networks"), dict.fromkeys(ranges, FAMILY)
    networks = (
        load_networks(read_measurements(REFERENCE / "latencies.csv", one.name), files, one) for one in starts
    )
    values, *_ = fit_keys([FitMember(*pair, ranges, owners) for pair in zip(starts, networks, strict=True)])
    return {one.name: one.with_values(values) for one in starts}, values


@cache
def _graph(model: str) -> ComputeGraph:
    graph = lower(freeze(load(REFERENCE / "networks" / model), verify=False))
    return replace(graph.with_zero_weights(ZERO_WEIGHTS), free_io_layouts=True)


def _row(cells: dict[str, str], device: Device) -> Row:
    limit_kib = cells["sram_limit_kib"]
    if limit_kib != LEAST:
        device = device.with_values({"sram_kib": float(limit_kib)})
    return Row(
        device.name,
        Path(cells["model"]).stem,
        limit_kib,
        float(cells["latency_ms"]),
        float(cells["sram_kib"]),
        int(cells["cpu_ops"]),
        estimate(_graph(cells["model"]), device),
    )


def _accuracy(rows: list[Row], device: Device) -> Evidence:
    """Return the evidence of Vela's runs with the device's own SRAM, and with any other sizes."""
    members = []
    for limit_kib in dict.fromkeys(row.limit_kib for row in rows):
        sized = device.with_values({"sram_kib": float(limit_kib)})
        networks = [_network(row, sized) for row in rows if row.limit_kib == limit_kib]
        members.append(MeasuredDevice(sized, networks))
    checked = fit_rates(members, fit=False)
    predictions = [
        one
        for member, rated in zip(members, checked, strict=True)
        for network in member.networks
        for one in predictions_of(network, rated)
    ]
    return evidence_from(predictions, checked[0]._replace(device=device))


def _network(row: Row, device: Device) -> Network:
    source = CsvRow(REFERENCE / "vela_networks.csv", 0, {})
    measurement = Measurement(row.network, row.latency_ms, None, None, None, True, "vendor-estimate", source)
    return Network(row.network, (MeasuredGraph(_graph(f"{row.network}.onnx"), [measurement], device),))
