"""Calibrate every catalogue device that has reference figures, and write docs/accuracy.md and its plot.

The fitted values go back into configs/devices.
"""

import csv
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import fsum
from pathlib import Path
from statistics import fmean, median

import jinja2
from catalogue_files import record_fit
from matplotlib.figure import Figure
from roofline import left_out_predictions_ms
from scipy.stats import spearmanr
from vela import VelaCheck, check_family

from npusweep.calibration.fit import Calibration, calibrate
from npusweep.devices.catalogue import load_device
from npusweep.report.figures import number
from npusweep.simulation.simulate import simulate

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "reference"
TARGETS_PERCENT = {"dpu-b4096-kv260": 5, "dpu-b1600-ultra96": 7, "edge-tpu": 15, "eyeriss": 15}
OTHER_TARGETS_PERCENT = 10
TOO_FEW_TO_FIT = {"eyeriss", "rk3588"}
VELA_MEAN_PERCENT, VELA_WORST_PERCENT, LEAST_SRAM_PERCENT, DISAGREEING_PERCENT = 6, 25, 10, 5


@dataclass(frozen=True)
class Score:
    mean_percent: float
    worst_percent: float
    rank_correlation: float

    @classmethod
    def of(cls, measured_ms: list[float], predicted_ms: list[float]) -> "Score":
        errors = [100 * abs(got / wanted - 1) for wanted, got in zip(measured_ms, predicted_ms, strict=True)]
        return cls(fmean(errors), max(errors), float(spearmanr(measured_ms, predicted_ms).statistic))


@dataclass(frozen=True)
class Checked:
    calibration: Calibration
    ours: Score | None = None
    roofline: Score | None = None


def check(name: str) -> Checked:
    result = calibrate(
        load_device(name), REFERENCE / "latencies.csv", REFERENCE / "networks", fit=name not in TOO_FEW_TO_FIT
    )
    record_fit(name, result.values, result.device.provenance, result.device.accuracy)
    if not result.predictions:
        return Checked(result)
    measured_ms = [one.measurement.latency_ms for one in result.predictions]
    ours = Score.of(measured_ms, [one.predicted_ms for one in result.predictions])
    if not result.values:
        return Checked(result, ours)
    return Checked(
        result, ours, Score.of(measured_ms, left_out_predictions_ms(result.networks, result.device))
    )


def eyeriss_rows(result: Calibration) -> list[dict[str, str]]:
    """Latency, traffic and power of the layers that the paper reports, simulated and published."""
    with (REFERENCE / "eyeriss_traffic_and_power.csv").open(encoding="utf-8") as file:
        published = {
            (row["network"], row["layer"], row["metric"]): float(row["value"]) for row in csv.DictReader(file)
        }
    layers = {
        network.name: simulate(network.trials[0].graph, result.device).layers for network in result.networks
    }
    rows = []
    for one in result.predictions:
        pattern = one.measurement.layer or "*"
        own = [layer for layer in layers[one.network] if fnmatchcase(layer.layer, pattern)]
        pairs = {
            "latency": (one.predicted_ms, one.measurement.latency_ms),
            "dram": (
                sum(layer.dram_bytes for layer in own) / 1e6,
                published[one.network, pattern, "dram_mb"],
            ),
            "power": (
                1e3 * fsum(layer.energy_mj or 0 for layer in own) / one.predicted_ms,
                published[one.network, pattern, "power_mw"],
            ),
        }
        cells = {
            key: f"{number(got)} / {number(wanted)} ({got / wanted - 1:+.0%})"
            for key, (got, wanted) in pairs.items()
        }
        rows.append({"label": one.label, **cells})
    return rows


def plot(checks: dict[str, Checked], vela: VelaCheck, path: Path) -> None:
    panels = {
        "Measured on silicon": {
            name: [(one.measurement.latency_ms, one.predicted_ms) for one in checked.calibration.predictions]
            for name, checked in checks.items()
            if checked.ours
        },
        "Arm Vela's estimates": {
            f"{name}, {limit_kib} KiB": [(row.latency_ms, row.ours.latency_ms) for row in rows]
            for (name, limit_kib), rows in vela.timed.items()
        },
    }
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, (title, series) in zip(figure.subplots(1, 2), panels.items(), strict=True):
        for marker, (name, points) in zip("os^vDPX*<>", series.items(), strict=False):
            axes.loglog(*zip(*points, strict=True), marker, label=name, alpha=0.8, linestyle="")
        axes.axline((1, 1), (2, 2), color="grey", linewidth=0.8, zorder=0)
        axes.set(
            title=title, xlabel="Reference (ms)", ylabel="Predicted, left out of the fit (ms)", aspect="equal"
        )
        axes.legend(fontsize="small")
    figure.savefig(path, dpi=90, metadata={"Software": None})


def main() -> int:
    with (REFERENCE / "latencies.csv").open(encoding="utf-8") as file:
        names = sorted({row["device"] for row in csv.DictReader(file)})
    ethos_names = [name for name in names if name.startswith("ethos-u")]
    checks = {name: check(name) for name in names if name not in ethos_names}
    vela = check_family(ethos_names)
    vela_rows = [row for rows in vela.timed.values() for row in rows]
    vela_scores = {
        key: Score.of([row.latency_ms for row in rows], [row.ours.latency_ms for row in rows])
        for key, rows in vela.timed.items()
    }
    least_percent = median(abs(row.error_percent) for row in vela.least)
    agreeing = sum(row.agrees for row in vela_rows)
    eyeriss = checks["eyeriss"].calibration
    single = checks["rk3588"].calibration.networks[0].trials[0]
    text = jinja2.Template(
        (Path(__file__).parent / "accuracy.md.jinja").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    ).render(
        checks=checks,
        vela=vela,
        vela_scores=vela_scores,
        worst_rows={
            key: max(rows, key=lambda row: abs(row.error_percent)) for key, rows in vela.timed.items()
        },
        least_percent=least_percent,
        agreeing=agreeing,
        vela_row_count=len(vela_rows),
        eyeriss_rows=eyeriss_rows(eyeriss),
        alexnet_percent=fmean(
            abs(one.error_percent) for one in eyeriss.predictions if one.network == "alexnet_227"
        ),
        rk3588_ms=(
            simulate(single.graph, checks["rk3588"].calibration.device).latency_ms,
            single.measurements[0].latency_ms,
        ),
    )
    (ROOT / "docs/accuracy.md").write_text(text, encoding="utf-8")
    plot(checks, vela, ROOT / "docs/accuracy.png")
    figures = [
        (name, one.ours.mean_percent, TARGETS_PERCENT.get(name, OTHER_TARGETS_PERCENT))
        for name, one in checks.items()
        if one.ours
    ]
    figures += [(" at ".join(key), one.mean_percent, VELA_MEAN_PERCENT) for key, one in vela_scores.items()]
    figures += [
        ("Ethos-U, worst", max(one.worst_percent for one in vela_scores.values()), VELA_WORST_PERCENT),
        ("least SRAM", least_percent, LEAST_SRAM_PERCENT),
        ("fit or placement differs", 100 * (1 - agreeing / len(vela_rows)), DISAGREEING_PERCENT),
    ]
    for label, percent, target in figures:
        print(f"{label:26} {percent:5.1f}%  (target {target}%)")
    return int(any(percent > target for _, percent, target in figures))


if __name__ == "__main__":
    sys.exit(main())
