"""Write the accuracy page and its plot, from the cross-validated predictions and the comparison with Vela."""

from itertools import cycle
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import eyeriss
import jinja2
import pandas as pd
import silicon
from accuracy_targets import TARGETS, TEST_FAMILIES, THINLY_MEASURED, errors_percent, scores, with_groups
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, NullFormatter
from vela import Row, VelaCheck

PAGE_FOLDER = Path(__file__).resolve().parents[1] / "docs/how-it-works"
# The groups that get a plot of their own. All other devices share one.
PLOTTED = (*TARGETS, *(name for name in THINLY_MEASURED if name != "i.MX 93"), "Others")


class VelaScore(NamedTuple):
    mean_percent: float
    worst: Row


def vela_scores(check: VelaCheck) -> dict[tuple[str, str], VelaScore]:
    return {
        key: VelaScore(
            fmean(abs(row.error_percent) for row in rows), max(rows, key=lambda row: abs(row.error_percent))
        )
        for key, rows in check.timed.items()
    }


def write_page(table: pd.DataFrame, check: VelaCheck) -> None:
    table = with_groups(table)
    order = [*TARGETS, *(name for name in silicon.GROUPS if name not in TARGETS)]
    tested = table[table.family.isin(TEST_FAMILIES) & table.group.isin(TARGETS)]
    counted = table.dropna(subset="contexts_right").astype({"contexts_right": bool})
    template = jinja2.Template(
        (Path(__file__).parent / "accuracy.md.jinja").read_text(encoding="utf-8"),
        trim_blocks=True,
        keep_trailing_newline=True,
        undefined=jinja2.StrictUndefined,
    )
    text = template.render(
        cell=lambda value, form="%.1f%%": "–" if pd.isna(value) else form % value,
        groups=scores(table, "group").loc[order],
        harnesses=_harness_cells(table),
        tested=scores(tested, "group"),
        test_families=TEST_FAMILIES,
        devices=scores(table, "device"),
        families=_family_cells(table),
        counted=len(counted),
        miscounted=counted[~counted.contexts_right],
        vela=check,
        vela_scores=vela_scores(check),
        eyeriss_rows=eyeriss.layer_rows(),
    )
    (PAGE_FOLDER / "accuracy.md").write_text(text, encoding="utf-8")
    _plot(table, PAGE_FOLDER / "accuracy.png")


def _family_cells(table: pd.DataFrame) -> dict[str, list[str]]:
    """Return each group's families as text, with their median errors and sizes, the worst first."""
    rows = table.assign(error=errors_percent(table)).groupby(["group", "family"])
    families = rows.agg(error=("error", "median"), count=("network", "nunique"))
    return {
        group: [
            f"{family} {error:.0f}% ({count})"
            for family, error, count in pd.DataFrame(families.loc[group])
            .sort_values("error", ascending=False)
            .itertuples()
        ]
        for group in (*TARGETS, *THINLY_MEASURED)
    }


def _harness_cells(table: pd.DataFrame) -> list[str]:
    """Return the fitted fixed costs of each group's harnesses as text."""
    costs = table.dropna(subset="harness_ms").groupby("group").harness_ms.unique()
    return [
        f"{group} {' and '.join(f'{one:.1f}' for one in sorted(times))} ms" for group, times in costs.items()
    ]


def _plot(table: pd.DataFrame, path: Path) -> None:
    panels = table.group.where(table.group.isin(PLOTTED), "Others")
    figure = Figure(figsize=(13, 13), layout="constrained")
    for axes, title in zip(figure.subplots(4, 4).flat, PLOTTED, strict=True):
        for marker, (name, rows) in zip(
            cycle("os^vDP"), table[panels == title].groupby("device"), strict=False
        ):
            axes.loglog(rows.measured_ms, rows.left_out_ms, marker, label=name, alpha=0.7, markersize=4)
        low, high = min(axes.get_xlim()[0], axes.get_ylim()[0]), max(axes.get_xlim()[1], axes.get_ylim()[1])
        axes.plot((low, high), (low, high), color="grey", linewidth=0.8, zorder=0)
        axes.set(title=title, xlim=(low, high), ylim=(low, high), aspect="equal")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
            axis.set_minor_formatter(NullFormatter())
        axes.legend(fontsize="small")
    figure.supxlabel("Measured (ms)")
    figure.supylabel("Predicted, with the family left out (ms)")
    figure.savefig(path, dpi=80, metadata={"Software": None})
