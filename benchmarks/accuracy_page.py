"""Write the accuracy page and its plot, from the cross-validated predictions and the comparison with Vela."""

from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import eyeriss
import jinja2
import pandas as pd
import silicon
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from vela import Row, VelaCheck

PAGE_FOLDER = Path(__file__).resolve().parents[1] / "docs/how-it-works"
# Each vendor, with the prefixes of its devices' names.
VENDORS = {
    "Rockchip": ("rk",),
    "Qualcomm": ("qcs", "snapdragon"),
    "Hailo": ("hailo",),
    "STM32N6": ("stm32n6",),
    "DPU": ("dpu",),
    "Others": ("edge-tpu", "eyeriss", "imx93", "ra8p1"),
}


class RangeScore(NamedTuple):
    measurements: int
    held_percent: float
    # The median ratio of a range's high end to its low end.
    width: float


class VelaScore(NamedTuple):
    mean_percent: float
    worst: Row


def errors_percent(table: pd.DataFrame, column: str) -> pd.Series:
    return 100 * (table[column] / table.measured_ms - 1).abs()


def range_scores(table: pd.DataFrame, column: str) -> RangeScore:
    rows = table.dropna(subset=f"{column}_low_ms")
    low, high = rows[f"{column}_low_ms"], rows[f"{column}_high_ms"]
    return RangeScore(len(rows), 100 * rows.measured_ms.between(low, high).mean(), (high / low).median())


def device_scores(table: pd.DataFrame, by: str | list[str] = "device") -> pd.DataFrame:
    def scored(rows: pd.DataFrame) -> pd.Series:
        errors, ranges = errors_percent(rows, "left_out_ms"), range_scores(rows, "left_out")
        return pd.Series(
            {
                "networks": rows.network.nunique(),
                "median": errors.median(),
                "mean": errors.mean(),
                "worst": errors.max(),
                "family": errors_percent(rows, "family_left_out_ms").dropna().median(),
                "baseline": errors_percent(rows, "baseline_ms").dropna().median(),
                "held": ranges.held_percent,
                "width": ranges.width,
            }
        )

    return pd.DataFrame(table.groupby(by).apply(scored))


def vela_scores(check: VelaCheck) -> dict[tuple[str, str], VelaScore]:
    return {
        key: VelaScore(
            fmean(abs(row.error_percent) for row in rows), max(rows, key=lambda row: abs(row.error_percent))
        )
        for key, rows in check.timed.items()
    }


def write_page(table: pd.DataFrame, check: VelaCheck) -> None:
    vendor = table.device.map(
        lambda name: next(key for key, start in VENDORS.items() if name.startswith(start))
    )
    table = table.assign(vendor=vendor)
    template = jinja2.Template(
        (Path(__file__).parent / "accuracy.md.jinja").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    text = template.render(
        cell=lambda value, form="%.1f%%": "–" if pd.isna(value) else form % value,
        devices=device_scores(table),
        fitted={name: _fitted_counts(name) for name in table.device.unique()},
        precisions=device_scores(table[vendor == "Qualcomm"], "precision"),
        families=_family_cells(table),
        ranges={column: range_scores(table, column) for column in ("left_out", "family_left_out")},
        vela=check,
        vela_scores=vela_scores(check),
        eyeriss_rows=eyeriss.layer_rows(),
    )
    (PAGE_FOLDER / "accuracy.md").write_text(text, encoding="utf-8")
    _plot(table, PAGE_FOLDER / "accuracy.png")


def _fitted_counts(name: str) -> str:
    owners = list(silicon.fitted_keys(name).values())
    own = owners.count(name)
    return f"{own} + {len(owners) - own}" if len(owners) > own else str(own)


def _family_cells(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return each vendor's families as text, with their median errors and sizes, the worst first."""
    rows = table.dropna(subset=["family", "family_left_out_ms"])
    rows = rows.assign(error=errors_percent(rows, "family_left_out_ms"))
    scores = rows.groupby(["vendor", "family"]).agg(error=("error", "median"), count=("network", "nunique"))
    return {
        vendor: [
            f"{family} {error:.0f}% ({count})"
            for family, error, count in pd.DataFrame(scores.loc[vendor])
            .sort_values("error", ascending=False)
            .itertuples()
        ]
        for vendor in VENDORS
    }


def _plot(table: pd.DataFrame, path: Path) -> None:
    figure = Figure(figsize=(11, 7.4), layout="constrained")
    for axes, vendor in zip(figure.subplots(2, 3).flat, VENDORS, strict=True):
        for marker, (name, rows) in zip(
            "os^vDP", table[table.vendor == vendor].groupby("device"), strict=False
        ):
            axes.loglog(rows.measured_ms, rows.left_out_ms, marker, label=name, alpha=0.7, markersize=4)
        low, high = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
        axes.plot((low, high), (low, high), color="grey", linewidth=0.8, zorder=0)
        axes.set(title=vendor, xlim=(low, high), ylim=(low, high), aspect="equal")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        axes.legend(fontsize="small")
    figure.supxlabel("Measured (ms)")
    figure.supylabel("Predicted, left out of the fit (ms)")
    figure.savefig(path, dpi=90, metadata={"Software": None})
