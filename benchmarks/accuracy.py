"""Calibrate every catalogue device that has reference figures, and write docs/accuracy.md and its plot.

The fitted values go back into configs/devices, exactly as `npusweep calibrate` writes them.
"""

import csv
import sys
from dataclasses import dataclass
from fnmatch import fnmatchcase
from math import fsum
from pathlib import Path
from statistics import fmean

import jinja2
from matplotlib.figure import Figure
from roofline import left_out_predictions_ms
from scipy.stats import spearmanr

from npusweep.calibration.fit import Calibration, calibrate
from npusweep.devices.catalogue import load_device, save_device
from npusweep.report.figures import number
from npusweep.simulation.simulate import simulate

ROOT = Path(__file__).resolve().parents[1]
REFERENCE = ROOT / "reference"
TARGETS_PERCENT = {"dpu-b4096-kv260": 5, "dpu-b1600-ultra96": 7, "edge-tpu": 15, "eyeriss": 15}
OTHER_TARGETS_PERCENT = 10
TOO_FEW_TO_FIT = {"eyeriss", "rk3588"}
TITLES = {"measured": "Measured on silicon", "vendor-estimate": "Arm Vela's estimates"}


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
    path = ROOT / "configs/devices" / f"{name}.yaml"
    result = calibrate(
        load_device(path), REFERENCE / "latencies.csv", REFERENCE / "networks", fit=name not in TOO_FEW_TO_FIT
    )
    save_device(result.device, path)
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


def plot(checks: dict[str, Checked], path: Path) -> None:
    figure = Figure(figsize=(10, 5), layout="constrained")
    for axes, (evidence, title) in zip(figure.subplots(1, 2), TITLES.items(), strict=True):
        shown = {
            name: one.calibration
            for name, one in checks.items()
            if one.calibration.device.accuracy.evidence == evidence
        }
        for marker, (name, result) in zip("os^vDPX*<>", shown.items(), strict=False):
            points = [(one.measurement.latency_ms, one.predicted_ms) for one in result.predictions]
            axes.loglog(*zip(*points, strict=True), marker, label=name, alpha=0.8, linestyle="")
        axes.axline((1, 1), (2, 2), color="grey", linewidth=0.8, zorder=0)
        axes.set(
            title=title, xlabel="Reference (ms)", ylabel="Predicted, left out of the fit (ms)", aspect="equal"
        )
        axes.legend()
    figure.savefig(path, dpi=90, metadata={"Software": None})


def main() -> int:
    with (REFERENCE / "latencies.csv").open(encoding="utf-8") as file:
        names = sorted({row["device"] for row in csv.DictReader(file)})
    checks = {name: check(name) for name in names}
    eyeriss = checks["eyeriss"].calibration
    single = checks["rk3588"].calibration.networks[0].trials[0]
    text = jinja2.Template(
        (Path(__file__).parent / "accuracy.md.jinja").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    ).render(
        checks=checks,
        titles=TITLES,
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
    plot(checks, ROOT / "docs/accuracy.png")
    missed = False
    for name, one in checks.items():
        if one.ours:
            target = TARGETS_PERCENT.get(name, OTHER_TARGETS_PERCENT)
            missed |= one.ours.mean_percent > target
            print(f"{name:20} {one.ours.mean_percent:5.1f}%  (target {target}%)")
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
